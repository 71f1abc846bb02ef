//! Decides which cues sound, and how loudly in which ear. It makes no sound itself, and reads no clock.

use std::collections::BTreeMap;

use bytes::Bytes;
use emberline_proto::{AssetHash, v1};
use glam::{DVec3, Vec3};

use crate::scene::Camera;

/// The most sounds at once.
const VOICES_MAX: usize = 32;

/// The most files that are kept. The one that has been unused for longest makes room.
const FILES_MAX: usize = 256;

/// A cue whose file takes longer than this to come is not played, since its moment has passed.
const LATE_SECONDS_MAX: f64 = 0.5;

/// A sound has its full volume within this distance, and half of it at twice the distance.
const FULL_VOLUME_METRES: f32 = 8.0;

/// A sound fades to nothing over this share of its range, at the far end.
const FADE_SHARE: f32 = 0.2;

/// A sound that is nearer than this moves towards the middle, so that it does not leap from ear to ear.
const HEAD_METRES: f32 = 1.0;

/// Even a sound that is straight to one side reaches the other ear.
const PAN_MAX: f32 = 0.8;

/// How one sound reaches the listener.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mix {
    /// What multiplies its samples in each ear, when it is in the middle.
    pub gain: f32,
    /// From −1 for the left to 1 for the right.
    pub pan: f32,
}

impl Mix {
    fn of(cue: &v1::Cue, listener: &Camera) -> Self {
        let offset = (DVec3::from(cue.position.unwrap_or_default()) - listener.position).as_vec3();
        let distance = offset.length();
        let fade = ((1.0 - distance / cue.range) / FADE_SHARE).clamp(0.0, 1.0);
        let gain = cue.volume * fade * FULL_VOLUME_METRES / distance.max(FULL_VOLUME_METRES);
        let pan = PAN_MAX * offset.dot(listener.rotation * Vec3::X) / distance.max(HEAD_METRES);
        // A cue's numbers come from the network, and are checked only here.
        if gain > 0.0 && pan.is_finite() {
            Self { gain: gain.min(Self::GAIN_MAX), pan }
        } else {
            Self { gain: 0.0, pan: 0.0 }
        }
    }

    const GAIN_MAX: f32 = 4.0;
}

/// Something for whatever makes the sound to do.
#[derive(Clone, Debug, PartialEq)]
pub enum SoundCommand {
    /// Decodes and keeps an Ogg or WAV file.
    Load(AssetHash, Bytes),
    /// Forgets a file. What is playing it goes on.
    Unload(AssetHash),
    /// Plays a file that has been loaded, from its start.
    Start {
        /// The number by which later commands name this playing of it.
        voice: u32,
        /// The file.
        sound: AssetHash,
        /// How it is heard at first.
        mix: Mix,
    },
    /// Changes how a voice is heard.
    Adjust(u32, Mix),
    /// Ends a voice, whether or not its sound is over.
    Stop(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FileState {
    Wanted,
    Requested,
    Loaded,
    Unusable,
}

#[derive(Debug)]
struct File {
    state: FileState,
    /// When a cue or a preload last named it.
    used_seconds: f64,
}

/// A cue that is sounding, or that waits for its file.
#[derive(Debug)]
struct Voice {
    number: u32,
    cue: v1::Cue,
    sound: AssetHash,
    /// When it began to sound or, until then, when it was cued.
    since_seconds: f64,
    /// How it was last said to be heard; `None` until it has started.
    mix: Option<Mix>,
}

/// The sounds of one view.
#[derive(Debug, Default)]
pub struct Soundscape {
    files: BTreeMap<AssetHash, File>,
    voices: Vec<Voice>,
    last_voice: u32,
    commands: Vec<SoundCommand>,
}

impl Soundscape {
    /// Takes a cue at a time of the caller's clock. One that names no file is not for this viewer.
    pub fn add_cue(&mut self, cue: v1::Cue, seconds: f64) {
        let Some(sound) = AssetHash::from_bytes(&cue.asset) else { return };
        self.want(sound, seconds);
        self.last_voice = self.last_voice.wrapping_add(1);
        self.voices.push(Voice { number: self.last_voice, cue, sound, since_seconds: seconds, mix: None });
    }

    /// Has a file fetched before any cue needs it, if there is room.
    pub fn preload(&mut self, sound: AssetHash, seconds: f64) {
        if self.files.len() < FILES_MAX {
            self.want(sound, seconds);
        }
    }

    fn want(&mut self, sound: AssetHash, seconds: f64) {
        self.files.entry(sound).or_insert(File { state: FileState::Wanted, used_seconds: seconds }).used_seconds =
            seconds;
        if self.files.len() > FILES_MAX
            && let Some((&unused, _)) =
                self.files.iter().min_by(|(_, file), (_, other)| file.used_seconds.total_cmp(&other.used_seconds))
        {
            self.files.remove(&unused);
            self.commands.push(SoundCommand::Unload(unused));
        }
    }

    /// Returns up to `limit` files that are to be fetched. Each is returned once.
    pub fn take_requests(&mut self, limit: usize) -> Vec<AssetHash> {
        let mut requests = Vec::new();
        for (&sound, file) in self.files.iter_mut().filter(|(_, file)| file.state == FileState::Wanted).take(limit) {
            file.state = FileState::Requested;
            requests.push(sound);
        }
        requests
    }

    /// Whether it has asked for this asset, and has had no answer.
    pub fn awaits(&self, sound: AssetHash) -> bool {
        self.files.get(&sound).is_some_and(|file| file.state == FileState::Requested)
    }

    /// Takes the answer to a request: the file, or `None` if there is none to be had.
    pub fn supply(&mut self, sound: AssetHash, content: Option<Bytes>) {
        let Some(file) = self.files.get_mut(&sound) else { return };
        file.state = if content.is_some() { FileState::Loaded } else { FileState::Unusable };
        self.commands.extend(content.map(|content| SoundCommand::Load(sound, content)));
    }

    /// Has the files that could not be had asked for again, as a new connection should.
    pub fn forget_failures(&mut self) {
        self.files.retain(|_, file| file.state != FileState::Unusable);
    }

    /// Ends every sound, as a pause or a mute does.
    pub fn silence(&mut self) {
        self.end_voices(|_, _| true);
    }

    /// Starts, ends and places the sounds for a listener at a time of the caller's clock.
    pub fn advance(&mut self, listener: &Camera, seconds: f64) {
        self.end_voices(|_, voice| {
            let seconds_max = if voice.mix.is_some() { voice.cue.seconds.into() } else { LATE_SECONDS_MAX };
            !(..=seconds_max).contains(&(seconds - voice.since_seconds))
        });
        if self.voices.len() > VOICES_MAX {
            // The highest priority stays, then the loudest, and then the newest.
            let gain = |voice: &Voice| Mix::of(&voice.cue, listener).gain;
            self.voices.sort_by(|first, second| {
                let by_priority = second.cue.priority.total_cmp(&first.cue.priority);
                by_priority.then(gain(second).total_cmp(&gain(first))).then(second.number.cmp(&first.number))
            });
            self.end_voices(|rank, _| rank >= VOICES_MAX);
        }

        for voice in &mut self.voices {
            let mix = Mix::of(&voice.cue, listener);
            let is_loaded = || self.files.get(&voice.sound).is_some_and(|file| file.state == FileState::Loaded);
            match voice.mix {
                Some(before) if before == mix => {}
                Some(_) => self.commands.push(SoundCommand::Adjust(voice.number, mix)),
                None if is_loaded() => {
                    voice.since_seconds = seconds;
                    self.commands.push(SoundCommand::Start { voice: voice.number, sound: voice.sound, mix });
                }
                None => continue,
            }
            voice.mix = Some(mix);
        }
    }

    /// `ends` takes each voice with its place in the list.
    fn end_voices(&mut self, ends: impl Fn(usize, &Voice) -> bool) {
        for (place, voice) in std::mem::take(&mut self.voices).into_iter().enumerate() {
            if !ends(place, &voice) {
                self.voices.push(voice);
            } else if voice.mix.is_some() {
                self.commands.push(SoundCommand::Stop(voice.number));
            }
        }
    }

    /// Takes what is to be done, in order.
    pub fn take_commands(&mut self) -> Vec<SoundCommand> {
        std::mem::take(&mut self.commands)
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::scene::Orbit;

    fn listener() -> Camera {
        Camera { position: DVec3::ZERO, rotation: Quat::IDENTITY, ..Orbit::default().camera() }
    }

    fn cue(position: [f64; 3], priority: f32) -> v1::Cue {
        let asset = AssetHash::of(b"boom").to_bytes();
        let position = Some(DVec3::from(position).into());
        v1::Cue { asset, position, priority, volume: 1.0, seconds: 1.0, range: 100.0, ..v1::Cue::default() }
    }

    fn supply_all(soundscape: &mut Soundscape) {
        for sound in soundscape.take_requests(usize::MAX) {
            soundscape.supply(sound, Some(Bytes::new()));
        }
    }

    fn started(soundscape: &mut Soundscape) -> Vec<u32> {
        let voice_of = |command| if let SoundCommand::Start { voice, .. } = command { Some(voice) } else { None };
        soundscape.take_commands().into_iter().filter_map(voice_of).collect()
    }

    #[test]
    fn a_sound_is_heard_on_its_own_side_and_more_softly_from_afar() {
        let mix_at = |position| Mix::of(&cue(position, 0.0), &listener());

        assert_eq!(mix_at([0.0, 0.0, -4.0]), Mix { gain: 1.0, pan: 0.0 });
        assert_eq!(mix_at([16.0, 0.0, 0.0]), Mix { gain: 0.5, pan: 0.8 });
        assert_eq!(mix_at([-32.0, 0.0, 0.0]), Mix { gain: 0.25, pan: -0.8 });
        assert_eq!(mix_at([0.0, 0.0, -100.0]).gain, 0.0);
        assert_eq!(mix_at([f64::NAN; 3]), Mix { gain: 0.0, pan: 0.0 });
    }

    #[test]
    fn a_cue_waits_half_a_second_for_its_file() {
        let mut soundscape = Soundscape::default();
        soundscape.add_cue(cue([0.0; 3], 0.0), 0.0);
        soundscape.add_cue(cue([0.0; 3], 0.0), 0.3);
        soundscape.advance(&listener(), 0.3);
        assert!(started(&mut soundscape).is_empty());

        supply_all(&mut soundscape);
        soundscape.advance(&listener(), 0.7);
        assert_eq!(started(&mut soundscape), [2]);
    }

    #[test]
    fn of_too_many_sounds_those_of_the_highest_priority_play() {
        let mut soundscape = Soundscape::default();
        soundscape.add_cue(cue([50.0, 0.0, 0.0], 1.0), 0.0);
        for _ in 0..100 {
            soundscape.add_cue(cue([0.0; 3], 0.0), 0.0);
        }
        supply_all(&mut soundscape);
        soundscape.advance(&listener(), 0.0);

        let voices = started(&mut soundscape);
        assert_eq!(voices.len(), 32);
        assert!(voices.contains(&1));
    }
}

//! Carries out a soundscape's commands with kira.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use emberline_proto::AssetHash;
use emberline_sounds::Sound;
use kira::backend::{Backend, Renderer};
use kira::effect::compressor::CompressorBuilder;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Decibels, Frame, Panning, Tween};

use super::soundscape::{Mix, SoundCommand};

/// The most samples that all loaded sounds hold together, which take 512 MiB and last for over twenty minutes.
const SAMPLES_MAX: usize = 1 << 26;

/// Many sounds at once are turned down from this level on, so that their sum is not cut off.
const LIMITER_DECIBELS: f64 = -3.0;
const LIMITER_RATIO: f64 = 20.0;

/// Mixes voices for some back end of kira's.
pub(super) struct Mixer<B: Backend> {
    manager: AudioManager<B>,
    sounds: HashMap<AssetHash, StaticSoundData>,
    voices: HashMap<u32, StaticSoundHandle>,
}

impl<B: Backend<Settings: Default>> Mixer<B> {
    pub(super) fn new() -> Result<Self, B::Error> {
        let limiter = CompressorBuilder::new()
            .threshold(LIMITER_DECIBELS)
            .ratio(LIMITER_RATIO)
            .attack_duration(Duration::from_millis(1));
        let main_track_builder = MainTrackBuilder::new().with_effect(limiter);
        let manager = AudioManager::new(AudioManagerSettings { main_track_builder, ..Default::default() })?;
        Ok(Self { manager, sounds: HashMap::new(), voices: HashMap::new() })
    }

    pub(super) fn run(&mut self, command: SoundCommand) {
        match command {
            SoundCommand::Load(hash, file) => {
                if let Err(cause) = self.load(hash, &file) {
                    tracing::warn!("the sound {hash} is silent: {cause}");
                }
            }
            SoundCommand::Unload(hash) => _ = self.sounds.remove(&hash),
            SoundCommand::Start { voice, sound, mix } => {
                // Playing fails only past kira's own limit of voices, which is four times a soundscape's.
                if let Some(data) = self.sounds.get(&sound)
                    && let Ok(handle) = self.manager.play(data.volume(decibels(mix)).panning(Panning(mix.pan)))
                {
                    self.voices.insert(voice, handle);
                }
            }
            SoundCommand::Adjust(voice, mix) => {
                if let Some(handle) = self.voices.get_mut(&voice) {
                    handle.set_volume(decibels(mix), Tween::default());
                    handle.set_panning(Panning(mix.pan), Tween::default());
                }
            }
            SoundCommand::Stop(voice) => {
                if let Some(mut handle) = self.voices.remove(&voice) {
                    handle.stop(Tween::default());
                }
            }
        }
    }

    fn load(&mut self, hash: AssetHash, file: &[u8]) -> Result<(), String> {
        let Sound { sample_rate, samples } = Sound::decode(file)?;
        let held: usize = self.sounds.values().map(|sound| sound.frames.len()).sum();
        if held + samples.len() > SAMPLES_MAX {
            return Err(format!("the viewer is at its limit of {SAMPLES_MAX} samples"));
        }
        let frames = samples.into_iter().map(Frame::from_mono).collect();
        self.sounds.insert(hash, StaticSoundData { sample_rate, frames, settings: Default::default(), slice: None });
        Ok(())
    }
}

fn decibels(mix: Mix) -> Decibels {
    Decibels((20.0 * mix.gain.log10()).max(Decibels::SILENCE.0))
}

/// A back end whose samples are made when they are asked for.
#[derive(Default)]
pub(super) struct Pulled(Option<Renderer>);

impl Backend for Pulled {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _buffer_size: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self::default(), OfflineMixer::SAMPLE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

impl Mixer<Pulled> {
    /// Makes a mixer, and what makes its samples, which may go to another thread.
    pub(super) fn with_output() -> (Self, Output) {
        let Ok(mut mixer) = Self::new();
        let renderer = mixer.manager.backend_mut().0.take().expect("a new manager has started its back end");
        (mixer, Output(renderer))
    }
}

/// Makes the samples of a [`Mixer`].
pub(super) struct Output(Renderer);

impl Output {
    /// Returns the next moments as little-endian `f32`s, with the left and the right channel side by side.
    pub(super) fn render(&mut self, moments: usize) -> Vec<u8> {
        let mut samples = vec![0.0; moments * usize::from(OfflineMixer::CHANNELS)];
        self.0.on_start_processing();
        self.0.process(&mut samples, OfflineMixer::CHANNELS);
        samples.into_iter().flat_map(f32::to_le_bytes).collect()
    }
}

/// Mixes sound with no device and no clock, as for a video.
pub struct OfflineMixer {
    mixer: Mixer<Pulled>,
    output: Output,
    rendered_moments: u64,
}

impl Default for OfflineMixer {
    fn default() -> Self {
        let (mixer, output) = Mixer::with_output();
        Self { mixer, output, rendered_moments: 0 }
    }
}

impl OfflineMixer {
    /// The moments in a second.
    pub const SAMPLE_RATE: u32 = 48_000;
    /// The samples in a moment: left, and then right.
    pub const CHANNELS: u16 = 2;

    /// Carries out a command, at the time that has been rendered up to.
    pub fn run(&mut self, command: SoundCommand) {
        self.mixer.run(command);
    }

    /// Returns the samples from the latest call up to a time from the start, as little-endian `f32`s.
    pub fn render_until(&mut self, seconds: f64) -> Vec<u8> {
        let moments = ((seconds * f64::from(Self::SAMPLE_RATE)).round() as u64).saturating_sub(self.rendered_moments);
        self.rendered_moments += moments;
        self.output.render(moments as usize)
    }
}

//! What a player does with its view's cues.

use std::time::Duration;

use web_time::Instant;

use super::{Player, TimedNotice};
use crate::sound::{SoundCommand, Soundscape};

/// After so long with no update, as in a hidden tab, the cues that have piled up are of moments that have passed.
const GAP_MAX: Duration = Duration::from_millis(500);

impl Player {
    /// Says whether anything carries out [`Player::take_sound_commands`]. Until then no sound is fetched.
    pub fn set_has_speakers(&mut self, has_speakers: bool) {
        if has_speakers != self.soundscape.is_some() {
            self.soundscape = has_speakers.then(Soundscape::default);
        }
    }

    /// Takes what the speakers are to do, in order.
    pub fn take_sound_commands(&mut self) -> Vec<SoundCommand> {
        self.soundscape.as_mut().map(Soundscape::take_commands).unwrap_or_default()
    }

    /// Turns sound off or on, and says which.
    pub(in crate::ui) fn toggle_mute(&mut self) {
        self.settings.is_muted = !self.settings.is_muted;
        let text = if self.settings.is_muted { "sound is off" } else { "sound is on" };
        self.latest_notice = Some(TimedNotice { text: text.into(), raised: Instant::now() });
    }

    /// Counts and plays the cues that have come due, at a time that is `gap` after the update before.
    pub(super) fn hear(&mut self, seconds: f64, gap: Duration) {
        let camera = self.camera();
        let controls = &self.subscription.controls;
        let is_silent = self.settings.is_muted || controls.options().paused || controls.is_seeking();
        let cues: Vec<_> = self.subscription.replica().take_cues().collect();
        for cue in &cues {
            tracing::debug!(sound = ?cue.sound, owner = cue.owner, "a cue");
        }
        self.summary.cues += cues.len() as u64;

        let Some(soundscape) = &mut self.soundscape else { return };
        if is_silent {
            return soundscape.silence();
        }
        for cue in cues.into_iter().filter(|_| gap <= GAP_MAX) {
            soundscape.add_cue(cue, seconds);
        }
        for sound in self.subscription.replica().preloaded_sounds() {
            soundscape.preload(sound, seconds);
        }
        soundscape.advance(&camera, seconds);
        self.subscription.request(soundscape.take_requests(self.subscription.request_room()));
    }
}

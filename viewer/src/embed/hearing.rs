//! The cues of a host's frames, and the sounds that it has asked to be given for them.

use emberline_proto::v1;

use crate::playback::{AssetAnswer, Subscription};
use crate::scene::Camera;
use crate::sound::{SoundCommand, Soundscape};

/// After so long with no frame, as in a hidden tab, the cues that have piled up are of moments that have passed.
const GAP_SECONDS_MAX: f64 = 0.5;

#[derive(Debug, Default)]
pub(super) struct Hearing {
    /// The cues that came due in the last frame.
    pub(super) cues: Vec<v1::Cue>,
    /// The sounds, if the host plays them.
    soundscape: Option<Soundscape>,
    /// When the last frame was, on the subscription's clock.
    last_seconds: f64,
}

impl Hearing {
    pub(super) fn set_has_speakers(&mut self, has_speakers: bool) {
        if has_speakers != self.soundscape.is_some() {
            self.soundscape = has_speakers.then(Soundscape::default);
        }
    }

    pub(super) fn take_commands(&mut self) -> Vec<SoundCommand> {
        self.soundscape.as_mut().map(Soundscape::take_commands).unwrap_or_default()
    }

    pub(super) fn forget_failures(&mut self) {
        if let Some(soundscape) = &mut self.soundscape {
            soundscape.forget_failures();
        }
    }

    /// Takes the answer to a request for a sound, and returns any other.
    pub(super) fn claim(&mut self, answer: AssetAnswer) -> Option<AssetAnswer> {
        let Some(soundscape) = self.soundscape.as_mut().filter(|soundscape| soundscape.awaits(answer.hash)) else {
            return Some(answer);
        };
        let asset = answer.asset.inspect_err(|cause| tracing::warn!("the sound {} is silent: {cause}", answer.hash));
        soundscape.supply(answer.hash, asset.ok().and_then(|asset| asset.sound));
        None
    }

    /// Takes the cues that have come due, and plays them for a listener.
    pub(super) fn advance(&mut self, subscription: &mut Subscription, listener: &Camera) {
        self.cues.clear();
        self.cues.extend(subscription.replica().take_cues());
        let seconds = subscription.seconds(web_time::Instant::now());
        let gap_seconds = seconds - std::mem::replace(&mut self.last_seconds, seconds);

        let Some(soundscape) = &mut self.soundscape else { return };
        if gap_seconds <= GAP_SECONDS_MAX {
            for cue in &self.cues {
                soundscape.add_cue(cue.clone(), seconds);
            }
        }
        for sound in subscription.replica().preloaded_sounds() {
            soundscape.preload(sound, seconds);
        }
        soundscape.advance(listener, seconds);
        subscription.request(soundscape.take_requests(subscription.request_room()));
    }
}

//! The sound of an exported video, mixed picture by picture as a viewer at the camera would hear it.

use std::io::{BufWriter, Write};

use anyhow::Result;
use emberline_proto::v1::Cue;
use emberline_recording::Recording;
use emberline_viewer::{Camera, OfflineMixer, SoundCommand, Soundscape};
use tempfile::NamedTempFile;

/// Raw samples on their way into a temporary file. A long recording's would not fit in memory.
pub(super) struct SoundTrack<'a> {
    recording: &'a Recording,
    soundscape: Soundscape,
    mixer: OfflineMixer,
    samples: BufWriter<NamedTempFile>,
    has_sounded: bool,
}

impl<'a> SoundTrack<'a> {
    pub(super) fn new(recording: &'a Recording) -> Result<Self> {
        Ok(Self {
            recording,
            soundscape: Soundscape::default(),
            mixer: OfflineMixer::default(),
            samples: BufWriter::new(NamedTempFile::new()?),
            has_sounded: false,
        })
    }

    /// Starts a picture's cues at its time in the video, and places every sound for its camera.
    pub(super) fn hear(&mut self, cues: Vec<Cue>, camera: &Camera, seconds: f64) -> Result<()> {
        self.samples.write_all(&self.mixer.render_until(seconds))?;
        for cue in cues {
            self.soundscape.add_cue(cue, seconds);
        }
        for sound in self.soundscape.take_requests(usize::MAX) {
            self.soundscape.supply(sound, self.recording.asset(sound));
        }
        self.soundscape.advance(camera, seconds);
        for command in self.soundscape.take_commands() {
            self.has_sounded |= matches!(command, SoundCommand::Start { .. });
            self.mixer.run(command);
        }
        Ok(())
    }

    /// Returns the file of samples for a video of this length, or `None` if nothing sounded in it.
    pub(super) fn finish(mut self, seconds: f64) -> Result<Option<NamedTempFile>> {
        self.samples.write_all(&self.mixer.render_until(seconds))?;
        let file = self.samples.into_inner()?;
        Ok(self.has_sounded.then_some(file))
    }
}

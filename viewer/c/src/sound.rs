//! A frame's cues, and what its speakers are to do.

use std::ffi::c_char;

use emberline_viewer::embed::{AssetHash, DVec3, v1};
use emberline_viewer::{Mix, SoundCommand};

use crate::texts::Texts;

/// A sound that has come due, for the engine's own mixer.
#[repr(C)]
pub struct EmberlineViewerCue {
    /// The sound's name.
    pub name: *const c_char,
    /// The hash of its file, or zeros if the library has none.
    pub asset: [u8; 32],
    /// Where it sounds, in the world.
    pub position: [f64; 3],
    /// What multiplies its samples.
    pub volume: f32,
    /// Of too many sounds, those with the highest priority are to be kept.
    pub priority: f32,
    /// The distance at which it has faded to nothing, which may be infinite.
    pub range: f32,
    /// The game's id for the instance that makes it, or 0 for none.
    pub owner: u64,
}

impl EmberlineViewerCue {
    pub(crate) fn new(cue: &v1::Cue, texts: &mut Texts) -> Self {
        Self {
            name: texts.lend(&cue.sound),
            asset: hash_bytes(&cue.asset),
            position: DVec3::from(cue.position.unwrap_or_default()).into(),
            volume: cue.volume,
            priority: cue.priority,
            range: cue.range,
            owner: cue.owner,
        }
    }
}

fn hash_bytes(hash: &[u8]) -> [u8; 32] {
    hash.try_into().unwrap_or_default()
}

/// What the speakers are to do.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum EmberlineViewerSoundKind {
    /// Decode and keep `file` under the name `asset`.
    Load = 0,
    /// Forget the file `asset`. What is playing it goes on.
    Unload = 1,
    /// Play the file `asset` from its start, as `voice`, with `gain` and `pan`.
    Start = 2,
    /// Give `voice` another `gain` and `pan`.
    Adjust = 3,
    /// End `voice`, whether or not its sound is over.
    Stop = 4,
}

/// One command for the speakers. The fields that its kind does not name are zeros.
#[repr(C)]
pub struct EmberlineViewerSound {
    /// What the speakers are to do.
    pub kind: EmberlineViewerSoundKind,
    /// The number of one playing of a file.
    pub voice: u32,
    /// The hash of the file.
    pub asset: [u8; 32],
    /// An Ogg Vorbis or WAV file.
    pub file: *const u8,
    /// The file's size.
    pub file_bytes: u32,
    /// What multiplies the samples.
    pub gain: f32,
    /// From -1 for the left to 1 for the right.
    pub pan: f32,
}

impl EmberlineViewerSound {
    fn new(kind: EmberlineViewerSoundKind) -> Self {
        Self { kind, voice: 0, asset: [0; 32], file: std::ptr::null(), file_bytes: 0, gain: 0.0, pan: 0.0 }
    }
}

impl From<&SoundCommand> for EmberlineViewerSound {
    fn from(command: &SoundCommand) -> Self {
        use EmberlineViewerSoundKind::{Adjust, Load, Start, Stop, Unload};
        let bytes_of = |hash: AssetHash| hash_bytes(&hash.to_bytes());
        match *command {
            SoundCommand::Load(hash, ref file) => {
                Self { asset: bytes_of(hash), file: file.as_ptr(), file_bytes: file.len() as u32, ..Self::new(Load) }
            }
            SoundCommand::Unload(hash) => Self { asset: bytes_of(hash), ..Self::new(Unload) },
            SoundCommand::Start { voice, sound, mix: Mix { gain, pan } } => {
                Self { voice, asset: bytes_of(sound), gain, pan, ..Self::new(Start) }
            }
            SoundCommand::Adjust(voice, Mix { gain, pan }) => Self { voice, gain, pan, ..Self::new(Adjust) },
            SoundCommand::Stop(voice) => Self { voice, ..Self::new(Stop) },
        }
    }
}

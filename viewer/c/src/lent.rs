//! Keeps what a frame's pointers lead to, until the next frame.

use emberline_viewer::embed::{Change, DrawList, Vertices};
use emberline_viewer::{Picture, SoundCommand};

use crate::batch::{EmberlineViewerBatch, EmberlineViewerBinding};
use crate::change::{EmberlineViewerChange, EmberlineViewerChangeKind, EmberlineViewerLevel};
use crate::frame::{EmberlineViewerFrame, EmberlineViewerLight, EmberlineViewerNotice};
use crate::sound::{EmberlineViewerCue, EmberlineViewerSound};
use crate::texts::Texts;

/// The last frame's lists, in C's form. Its vertices, texels and uniforms are not copied, and stay in the `Vertices`.
#[derive(Default)]
pub(crate) struct Lent {
    texts: Texts,
    changes: Vec<EmberlineViewerChange>,
    /// The levels of each texture that is added.
    levels: Vec<Vec<EmberlineViewerLevel>>,
    batches: Vec<EmberlineViewerBatch>,
    bindings: Vec<EmberlineViewerBinding>,
    lights: Vec<EmberlineViewerLight>,
    cues: Vec<EmberlineViewerCue>,
    /// These hold the files that `sounds` point to.
    sound_commands: Vec<SoundCommand>,
    sounds: Vec<EmberlineViewerSound>,
    notices: Vec<EmberlineViewerNotice>,
}

/// Replaces a list's items, and keeps its memory.
fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

impl Lent {
    /// Starts a frame with all that is drawn.
    pub(crate) fn lend_picture(&mut self, list: &DrawList<'_>) -> EmberlineViewerFrame {
        self.texts = Texts::default();
        self.levels.clear();
        self.changes.clear();
        for change in list.changes {
            let change = self.lend_change(change);
            self.changes.push(change);
        }
        refill(&mut self.bindings, list.textures.iter().map(Into::into));
        let batches = list.batches.iter().map(|batch| EmberlineViewerBatch::new(batch, list, &self.bindings));
        refill(&mut self.batches, batches);
        refill(&mut self.lights, list.lights.iter().map(Into::into));

        EmberlineViewerFrame {
            changes: self.changes.as_ptr(),
            change_count: self.changes.len() as u32,
            plain_vertices: list.plain_vertices.as_ptr().cast(),
            plain_vertex_count: list.plain_vertices.len() as u32,
            detailed_vertices: list.detailed_vertices.as_ptr().cast(),
            detailed_vertex_count: list.detailed_vertices.len() as u32,
            indices: list.indices.as_ptr(),
            index_count: list.indices.len() as u32,
            batches: self.batches.as_ptr(),
            batch_count: self.batches.len() as u32,
            uniforms: list.frame_uniforms.as_ptr().cast(),
            uniform_vectors: list.frame_uniforms.len() as u32,
            lights: self.lights.as_ptr(),
            light_count: self.lights.len() as u32,
            ..EmberlineViewerFrame::default()
        }
    }

    /// Completes a frame with its sounds, its notices and the state of its connection.
    pub(crate) fn lend_news(&mut self, vertices: &mut Vertices, picture: EmberlineViewerFrame) -> EmberlineViewerFrame {
        let texts = &mut self.texts;
        refill(&mut self.cues, vertices.sounds().iter().map(|cue| EmberlineViewerCue::new(cue, texts)));
        self.sound_commands = vertices.take_sound_commands();
        refill(&mut self.sounds, self.sound_commands.iter().map(Into::into));
        let notices = vertices.take_notices().into_iter().map(|notice| EmberlineViewerNotice {
            name: texts.lend(notice.name()),
            message: texts.lend(&notice.to_string()),
        });
        refill(&mut self.notices, notices);

        EmberlineViewerFrame {
            cues: self.cues.as_ptr(),
            cue_count: self.cues.len() as u32,
            sounds: self.sounds.as_ptr(),
            sound_count: self.sounds.len() as u32,
            notices: self.notices.as_ptr(),
            notice_count: self.notices.len() as u32,
            trouble: vertices.trouble().map_or(std::ptr::null(), |trouble| texts.lend(trouble)),
            is_ready: vertices.is_ready(),
            ..picture
        }
    }

    fn lend_change(&mut self, change: &Change) -> EmberlineViewerChange {
        use EmberlineViewerChangeKind::{AddProgram, AddTexture, RemoveProgram, RemoveTexture};
        match change {
            Change::AddTexture(id, picture) => EmberlineViewerChange {
                levels: self.lend_levels(picture),
                level_count: picture.levels().len() as u32,
                ..EmberlineViewerChange::new(AddTexture, id.0)
            },
            Change::AddProgram(id, program) => {
                let glsl = program.glsl();
                EmberlineViewerChange {
                    vertex_glsl: self.texts.lend(&glsl.vertex),
                    fragment_glsl: self.texts.lend(&glsl.fragment),
                    ..EmberlineViewerChange::new(AddProgram, id.0)
                }
            }
            Change::RemoveTexture(id) => EmberlineViewerChange::new(RemoveTexture, id.0),
            Change::RemoveProgram(id) => EmberlineViewerChange::new(RemoveProgram, id.0),
        }
    }

    fn lend_levels(&mut self, picture: &Picture) -> *const EmberlineViewerLevel {
        let levels = picture.levels().iter().map(|level| EmberlineViewerLevel {
            width: level.width(),
            height: level.height(),
            texels: level.as_ptr(),
        });
        self.levels.push(levels.collect());
        self.levels[self.levels.len() - 1].as_ptr()
    }
}

//! What comes from files.

use std::path::PathBuf;

use emberline_effects::format::Emitter;
use emberline_effects::pack::Pack;
use emberline_effects::{Effect, Library};
use emberline_pose::{Model, Pose};
use emberline_proto::v1::Spawn;
use emberline_recording::{Cursor, Recording};
use emberline_sim::{Loopback, Options, Sender, Stage};

use crate::{samples, wire};

pub(crate) const ANIMATED: &str = "version = 1
[[emitter]]
emit.steps.every = 0.02
shape.arc = { radius = [1, 2], places = 4 }
animate = { rotation.y.speed = [1, 9], size = { start = 0.1, end = 2 }, fields = [{ type = 'vortex', strength = 1 }] }
draw = { texture = 'solid', head = 'fixed', ring.outer.speed = 2 }
[[emitter.child]]
emit.rate = 90
animate = { window.x.speed = 1, inherit.position = 'birth' }
draw = { texture = 'solid', strip.widths = [0, 1, 2] }";

thread_local! {
    static FOLDER: tempfile::TempDir = tempfile::tempdir().inspect(|folder| _ = samples::fill(folder.path())).expect("there is a temporary folder");
}

fn saved(name: &str, content: &[u8]) -> PathBuf {
    FOLDER.with(|folder| {
        samples::write(folder.path(), name, content);
        folder.path().join(name)
    })
}

/// An effect may fairly ask for millions of particles, which would only be slow. The stage bounds one that sets no cap.
fn is_small(emitters: &[Emitter]) -> bool {
    let uncapped = emberline_effects::format::Emit::default().max_live;
    let is_modest = |cap: u32| cap <= 2048 || cap == uncapped;
    emitters
        .iter()
        .all(|emitter| is_modest(emitter.emit.max_live) && emitter.copies.len() < 4 && is_small(&emitter.children))
}

/// Whatever passes the checks must play, and decode.
fn play(effect: Effect) -> bool {
    let (is_sound, spawn, mut library) =
        (emberline_sim::check(&effect).is_ok(), Spawn::new(1, effect.name(), [0.0; 3]), Library::default());
    if is_sound && is_small(&effect.file().emitters) {
        library.insert(effect);
        let mut stream = Loopback::new(Stage::new(
            library.into(),
            Options { particles_max: 5000, emitters_max: 50, instances_max: 50, ..Options::default() },
        ));
        _ = stream.stage.apply(&Sender::default(), &spawn.into());
        (0..6).for_each(|_| _ = stream.step().expect("the daemon's own frame decodes"));
        wire::sample(stream.replica());
    }
    is_sound
}

pub(crate) fn effect(input: &[u8]) -> bool {
    Effect::from_toml("x", &String::from_utf8_lossy(input)).is_ok_and(play)
}

pub(crate) fn effect_seeds() -> Vec<Vec<u8>> {
    Library::starter_names().filter_map(Library::starter_text).chain([ANIMATED]).map(Into::into).collect()
}

pub(crate) fn foreign(name: &str, input: &[u8]) -> bool {
    Effect::read(&saved(name, input)).is_ok_and(play)
}

/// Both as the container and as the tree within it.
pub(crate) fn efkefc(input: &[u8]) -> bool {
    foreign("x.efkefc", &[b"EFKE", input].concat()) | foreign("x.efkefc", &samples::efkefc(input))
}

pub(crate) fn efkmodel(input: &[u8]) -> bool {
    saved("x.efkmodel", input);
    let project = samples::efkproj(&[samples::node(
        "DrawingValues/Type=5 DrawingValues/Model/Model=x.efkmodel GenerationLocationValues/Type=2 GenerationLocationValues/Model/Model=x.efkmodel",
        &[],
    )]);
    Effect::read(&saved("x.efkproj", project.as_bytes())).is_ok_and(|effect| effect.notes().is_empty() & play(effect))
}

pub(crate) fn texture_seeds() -> Vec<Vec<u8>> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let dds = [
        &b"DDS "[..],
        &words(&[124, 0x2_1007, 8, 4, 0, 0, 2]),
        &[0; 44],
        &words(&[32, 4]),
        b"DXT5",
        &[0; 20],
        &words(&[0x1000]),
        &[0; 16],
        &[7; 48],
    ];
    let ktx2 = [
        &b"\xabKTX 20\xbb\r\n\x1a\n"[..],
        &words(&[145, 1, 8, 4, 0, 0, 1, 1, 0, 104, 4, 0, 0, 0, 0, 0, 0, 108, 0, 32, 0, 32, 0, 4]),
        &[7; 32],
    ];
    vec![samples::png([1; 4]), dds.concat(), ktx2.concat()]
}

pub(crate) fn model(input: &[u8]) -> bool {
    _ = emberline_pose::pack(input, |_| Ok(vec![0; 64]));
    let Ok(model) = Model::from_glb(input) else { return false };
    (0..model.clips.len().min(4)).for_each(|clip| model.pose(Some((clip, 0.3)), &mut Pose::default()));
    true
}

/// Its checksums are made right first, or nothing behind them would be reached.
pub(crate) fn pack(input: &[u8]) -> bool {
    let mut file = input.to_vec();
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number: usize, &byte| number << 8 | usize::from(byte));
    if let Some((body, index)) =
        input.get(16..24).map(number).filter(|&at| at >= 64).and_then(|at| file.split_at_mut_checked(at))
    {
        for entry in index.as_chunks_mut::<24>().0 {
            let stored =
                body.get(number(&entry[8..16])..).and_then(|from| from.get(..number(&entry[16..20]) & 0x7fff_ffff));
            let crc = crc32fast::hash(&[&entry[..20], stored.unwrap_or_default()].concat());
            entry[20..].copy_from_slice(&crc.to_le_bytes());
        }
        body[56..60].copy_from_slice(&crc32fast::hash(index).to_le_bytes());
        let crc = crc32fast::hash(&body[..60]);
        body[60..64].copy_from_slice(&crc.to_le_bytes());
    }
    Pack::open(&saved("x.emberpack", &file)).is_ok_and(|pack| {
        pack.names().unwrap_or_default().iter().take(8).for_each(|name| _ = pack.effect(name));
        pack.verify().is_ok()
    })
}

pub(crate) fn recording(input: &[u8]) -> bool {
    let (Ok(recording), mut cursor) = (Recording::open(&saved("x.mcap", input)), Cursor::default()) else {
        return false;
    };
    recording.assets().take(8).for_each(|(hash, _)| _ = recording.asset(hash));
    let ticks = (0..20).take_while(|_| cursor.advance(&recording).is_ok_and(|entry| entry.is_some())).count();
    recording.span().into_iter().for_each(|(_, last)| _ = cursor.seek(&recording, last));
    ticks > 0
}

//! Baking, reading, overlaying and promoting.

use std::path::{Path, PathBuf};

use emberline_effects::pack::{Baking, Pack, Promoted, bake, confirm_pending, promote};
use emberline_effects::{Library, effect_files};

use crate::samples::{fill, png, write};

struct Bakery(tempfile::TempDir);

impl Bakery {
    fn new() -> Self {
        let bakery = Self(tempfile::tempdir().unwrap());
        write(&bakery.path("fx"), "paint.png", png([9; 4]));
        ["fire", "ice"].into_iter().for_each(|name| bakery.effect(name, 1));
        bakery
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn effect(&self, name: &str, rate: u32) {
        write(
            &self.path("fx"),
            &format!("{name}.toml"),
            format!("version = 1\n[[emitter]]\nemit.rate = {rate}\ndraw.texture = 'paint.png'"),
        );
    }

    fn bake(&self, out: &str, baking: Baking<'_>) -> Vec<u8> {
        bake(&self.path("fx"), &self.path(out), baking).unwrap();
        std::fs::read(self.path(out)).unwrap()
    }

    fn open(&self, name: &str) -> Pack {
        Pack::open(&self.path(name)).unwrap()
    }
}

fn library(pack: Pack) -> Library {
    let mut library = Library::default();
    library.mount(pack);
    library
}

fn occurrences(file: &[u8], part: &[u8]) -> Vec<usize> {
    (0..file.len()).filter(|&at| file[at..].starts_with(part)).collect()
}

#[test]
fn any_number_of_workers_bakes_the_same_bytes_and_a_shared_texture_once() {
    let bakery = Bakery::new();
    fill(&bakery.path("fx/foreign"));
    (1..300).for_each(|nth| bakery.effect(&format!("many{nth}"), nth));
    let [one, four, nine] = [1, 4, 9].map(|workers| bakery.bake("pack", Baking { workers, ..Baking::default() }));
    assert!(one == four && one == nine);
    assert_eq!(occurrences(&one, &png([9; 4])).len(), 1);
}

#[test]
fn a_pack_gives_what_its_folder_did_with_the_folder_gone() {
    let bakery = Bakery::new();
    fill(&bakery.path("fx"));
    bakery.bake("pack", Baking::default());
    let originals: Vec<_> = effect_files(&bakery.path("fx")).into_iter().map(|read| read.unwrap().1).collect();
    std::fs::remove_dir_all(bakery.path("fx")).unwrap();
    let library = library(bakery.open("pack"));
    assert_eq!(library.names().collect::<Vec<_>>(), ["a", "b", "c", "d", "e", "fire", "ice"]);
    for original in originals {
        assert!(original.textures().all(|texture| library.asset(texture.hash) == Some(&texture.file)));
        assert_eq!(**library.get(&original.name().to_uppercase()).unwrap(), original);
    }
    assert!(library.find("fier").unwrap_err().contains("did you mean \"fire\"?"));
}

#[test]
fn what_a_script_names_is_read_with_it_and_what_is_lacking_is_reported() {
    let bakery = Bakery::new();
    let script = "version = 1\nscripts.go = [{ at = 0, create.effect = 'fire' }, { at = 1, create.effect = 'gone' }]";
    write(&bakery.path("fx"), "caster.toml", script);
    assert_eq!(
        bake(&bakery.path("fx"), &bakery.path("pack"), Baking::default()).unwrap().needs,
        ["gone".to_owned()].into()
    );
    let library = library(bakery.open("pack"));
    assert_eq!(library.assets().count(), 0);
    library.get("caster").unwrap();
    assert_eq!(library.assets().map(|(_, content)| content.to_vec()).collect::<Vec<_>>(), [png([9; 4])]);
}

#[test]
fn any_flipped_byte_reads_as_corrupt_and_never_as_missing_or_as_other_content() {
    let bakery = Bakery::new();
    let (sound, path) = (bakery.bake("sound", Baking::default()), bakery.path("damaged"));
    let read = |pack: &Pack| {
        Ok::<_, String>((pack.effect("fire")?, pack.effect("ice")?, pack.names().map_err(|error| error.cause)?))
    };
    for at in 0..sound.len() {
        let mut damaged = sound.clone();
        damaged[at] ^= 0x10;
        std::fs::write(&path, damaged).unwrap();
        let outcome = Pack::open(&path)
            .map_err(|error| error.cause)
            .and_then(|pack| pack.verify().err().map(|_| read(&pack)).unwrap());
        assert!(outcome.as_ref().is_err_and(|cause| cause.contains("corrupt")), "byte {at}: {outcome:?}");
    }
    std::fs::write(&path, &sound[..sound.len() - 1]).unwrap();
    assert!(Pack::open(&path).unwrap_err().cause.contains("cut short"));
}

#[test]
fn an_overlay_replaces_adds_and_removes_and_its_damage_is_not_hidden_by_the_base() {
    let bakery = Bakery::new();
    bakery.effect("same", 1);
    bakery.bake("base", Baking::default());
    let base = bakery.open("base");
    [("fire", 777), ("new", 1)].into_iter().for_each(|(name, rate)| bakery.effect(name, rate));
    std::fs::remove_file(bakery.path("fx/ice.toml")).unwrap();
    let mut overlay = bakery.bake("overlay", Baking { base: Some(&base), ..Baking::default() });
    assert!(occurrences(&overlay, b"PNG").is_empty() && occurrences(&overlay, b"emit.rate").len() == 2);
    bakery.bake("whole", Baking::default());
    let (both, whole) = (Pack::open_over(&bakery.path("overlay"), Some(&base)).unwrap(), bakery.open("whole"));
    assert_eq!((both.names(), both.revision(), both.effect("ice")), (whole.names(), whole.revision(), Ok(None)));
    ["fire", "new", "same"].into_iter().for_each(|name| assert_eq!(both.effect(name), whole.effect(name)));

    for (base, cause) in [(None, "name its base"), (Some(&whole), "bake it again"), (Some(&both), "one overlay")] {
        assert!(Pack::open_over(&bakery.path("overlay"), base).unwrap_err().cause.contains(cause), "{cause}");
    }
    let at = occurrences(&overlay, b"777")[0];
    overlay[at] = b'6';
    std::fs::write(bakery.path("damaged"), overlay).unwrap();
    let damaged = library(Pack::open_over(&bakery.path("damaged"), Some(&base)).unwrap());
    assert!(damaged.find("fire").unwrap_err().contains("corrupt") && damaged.find("same").is_ok());
}

#[test]
fn a_failed_bake_or_promotion_leaves_the_old_pack_and_an_open_one_outlives_a_good_one() {
    let bakery = Bakery::new();
    let (old, active) = (bakery.bake("active", Baking::default()), bakery.path("active"));
    let opened = bakery.open("active");
    bakery.effect("new", 2);
    let mut new = bakery.bake("new", Baking::default());
    ["x.toml", "y.efkproj"].into_iter().for_each(|name| write(&bakery.path("fx"), name, "broken"));
    assert_eq!(bake(&bakery.path("fx"), &active, Baking::default()).unwrap_err().len(), 2);
    new[70] ^= 1;
    write(bakery.0.path(), "damaged", new);
    assert!(promote(&bakery.path("damaged"), &active).is_err());
    assert!(std::fs::read(&active).unwrap() == old && !bakery.path("active.partial").exists());
    assert!(promote(&bakery.path("new"), &bakery.path("fx/fire.toml")).unwrap_err().cause.contains("is no pack"));

    assert_eq!(promote(&bakery.path("new"), &active), Ok(Promoted::Active));
    assert!(bakery.open("active").effect("new").unwrap().is_some());
    assert!(opened.effect("new") == Ok(None) && opened.effect("ice").unwrap().is_some());
}

#[test]
fn a_pack_for_a_newer_program_stays_pending_until_one_can_read_it() {
    let bakery = Bakery::new();
    let (old, active, pending) =
        (bakery.bake("active", Baking::default()), bakery.path("active"), bakery.path("active.pending"));
    bakery.effect("new", 2);
    let readable = bakery.bake("new", Baking::default());
    let mut newer = readable.clone();
    newer[10] += 1;
    let crc = crc32fast::hash(&newer[..60]);
    newer[60..64].copy_from_slice(&crc.to_le_bytes());
    write(bakery.0.path(), "newer", newer);
    assert!(Pack::open(&bakery.path("newer")).unwrap_err().cause.contains("upgrade"));
    assert_eq!(promote(&bakery.path("newer"), &active), Ok(Promoted::Pending(pending.clone())));
    assert_eq!((confirm_pending(&active), std::fs::read(&active).unwrap(), pending.exists()), (Ok(false), old, true));
    std::fs::write(&pending, &readable).unwrap();
    assert_eq!(
        (confirm_pending(&active), std::fs::read(&active).unwrap(), pending.exists()),
        (Ok(true), readable, false)
    );
}

#[test]
fn the_kept_pack_of_format_1_opens_whole() {
    let pack = Pack::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1.emberpack")).unwrap();
    pack.verify().unwrap();
    assert_eq!(pack.names().unwrap(), ["campfire", "spark"]);
    assert_eq!(pack.effect("spark").unwrap().unwrap().textures().count(), 1);
    assert!(pack.effect("campfire").unwrap().unwrap().file().emitters.len() > 1);
}

#[test]
fn an_overlay_never_takes_the_place_of_a_complete_pack() {
    let bakery = Bakery::new();
    let complete = bakery.bake("base", Baking::default());
    bakery.bake("copy", Baking::default());
    bakery.effect("new", 2);
    let base = bakery.open("base");
    let as_overlay = Baking { base: Some(&base), ..Baking::default() };
    bakery.bake("overlay", as_overlay);

    let promoted = promote(&bakery.path("overlay"), &bakery.path("base"));
    assert!(promoted.unwrap_err().cause.contains("only an overlay"));
    let baked = bake(&bakery.path("fx"), &bakery.path("copy"), as_overlay);
    assert!(baked.unwrap_err()[0].cause.contains("only an overlay"));
    for name in ["base", "copy"] {
        assert_eq!(std::fs::read(bakery.path(name)).unwrap(), complete);
    }
    assert_eq!(promote(&bakery.path("overlay"), &bakery.path("served-overlay")), Ok(Promoted::Active));
}

#[test]
fn reading_a_pack_that_is_being_copied_over_gives_the_effect_or_an_error() {
    let bakery = Bakery::new();
    (1..200).for_each(|nth| bakery.effect(&format!("many{nth}"), nth));
    let content = bakery.bake("pack", Baking::default());
    let pack = bakery.open("pack");
    let sound = pack.effect("fire");
    std::thread::scope(|scope| {
        let copying = scope.spawn(|| (0..2000).for_each(|_| std::fs::write(bakery.path("pack"), &content).unwrap()));
        while !copying.is_finished() {
            let read = pack.effect("fire");
            assert!(read == sound || read.is_err_and(|cause| cause.contains("corrupt")));
        }
    });
    assert_eq!(pack.effect("fire"), sound);

    // Another pack of the same length is not read in its place.
    bakery.effect("fire", 2);
    let other = bakery.bake("other", Baking::default());
    assert_eq!(other.len(), content.len());
    std::fs::write(bakery.path("pack"), other).unwrap();
    assert!(pack.effect("fire").unwrap_err().contains("overwritten") && pack.has_failed());
}

//! Baking, reading, overlaying and promoting packs.

use std::fs;
use std::path::{Path, PathBuf};

use emberline_effects::pack::{BakeOptions, Baked, Pack, Promoted, bake, confirm_pending, promote};
use emberline_effects::{EffectError, Library, effect_files};

use crate::samples::{fill, png, write};

/// The colour of the texture that every effect of a [`Fixture`] uses.
const TEXTURE_COLOR: [u8; 4] = [9; 4];

// These are places in a pack's header, as `docs/packs.md` gives them.
const RECIPE_OFFSET: usize = 10;
const CHECKSUM_OFFSET: usize = 60;
const HEADER_BYTES: usize = 64;

/// A temporary folder for packs. Its subfolder `fx` starts with the effects `fire` and `ice`, which share a texture.
struct Fixture(tempfile::TempDir);

impl Fixture {
    fn new() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        fixture.write("fx/paint.png", png(TEXTURE_COLOR));
        fixture.write_effect("fire", 1);
        fixture.write_effect("ice", 1);
        fixture
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write(self.0.path(), name, content);
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn write_effect(&self, name: &str, rate: u32) {
        let text = format!("version = 1\n[[emitter]]\nemit.rate = {rate}\ndraw.texture = 'paint.png'");
        self.write(&format!("fx/{name}.toml"), text);
    }

    fn write_many_effects(&self, count: u32) {
        for number in 1..=count {
            self.write_effect(&format!("many{number}"), number);
        }
    }

    fn try_bake(&self, out: &str, baking: BakeOptions<'_>) -> Result<Baked, Vec<EffectError>> {
        bake(&self.path("fx"), &self.path(out), baking)
    }

    /// Bakes `fx` as a complete pack, and returns the pack's bytes.
    fn bake(&self, out: &str) -> Vec<u8> {
        self.try_bake(out, BakeOptions::default()).unwrap();
        self.read(out)
    }

    fn open(&self, name: &str) -> Pack {
        Pack::open(&self.path(name)).unwrap()
    }

    fn promote(&self, new: &str, active: &str) -> Result<Promoted, EffectError> {
        promote(&self.path(new), &self.path(active))
    }
}

fn overlay_of(base: &Pack) -> BakeOptions<'_> {
    BakeOptions { base: Some(base), ..BakeOptions::default() }
}

fn library_of(pack: Pack) -> Library {
    let mut library = Library::default();
    library.mount(pack);
    library
}

/// Returns each offset at which a file holds `part`.
fn offsets_of(file: &[u8], part: &[u8]) -> Vec<usize> {
    (0..file.len()).filter(|&offset| file[offset..].starts_with(part)).collect()
}

#[test]
fn any_number_of_workers_bakes_the_same_bytes_and_a_shared_texture_once() {
    let fixture = Fixture::new();
    fill(&fixture.path("fx/foreign"));
    fixture.write_many_effects(299);
    let [by_one, by_four, by_nine] = [1, 4, 9].map(|workers| {
        fixture.try_bake("pack", BakeOptions { workers, ..BakeOptions::default() }).unwrap();
        fixture.read("pack")
    });
    assert!(by_one == by_four);
    assert!(by_one == by_nine);
    assert_eq!(offsets_of(&by_one, &png(TEXTURE_COLOR)).len(), 1);
}

#[test]
fn a_pack_gives_what_its_folder_did_with_the_folder_gone() {
    let fixture = Fixture::new();
    fill(&fixture.path("fx"));
    fixture.bake("pack");
    let originals = effect_files(&fixture.path("fx"));
    fs::remove_dir_all(fixture.path("fx")).unwrap();

    let library = library_of(fixture.open("pack"));
    assert_eq!(library.names().collect::<Vec<_>>(), ["a", "b", "c", "d", "e", "fire", "ice"]);
    for result in originals {
        let (_path, original) = result.unwrap();
        assert!(original.textures().all(|texture| library.asset(texture.hash) == Some(&texture.file)));
        assert_eq!(**library.get(&original.name().to_uppercase()).unwrap(), original);
    }
    assert!(library.find("fier").unwrap_err().contains("did you mean \"fire\"?"));
}

#[test]
fn what_a_script_names_is_read_with_it_and_what_is_lacking_is_reported() {
    let fixture = Fixture::new();
    let caster = "version = 1\nscripts.go = [{ at = 0, create.effect = 'fire' }, { at = 1, create.effect = 'gone' }]";
    fixture.write("fx/caster.toml", caster);
    let baked = fixture.try_bake("pack", BakeOptions::default()).unwrap();
    assert_eq!(baked.needs, ["gone".to_owned()].into());

    let library = library_of(fixture.open("pack"));
    assert_eq!(library.assets().count(), 0);
    library.get("caster").unwrap();
    let assets_read: Vec<_> = library.assets().map(|(_, content)| content.to_vec()).collect();
    assert_eq!(assets_read, [png(TEXTURE_COLOR)]);
}

/// Opens a damaged pack of `fire` and `ice`, checks that it does not verify, and reads all that it holds.
fn read_all_of_damaged(path: &Path) -> Result<(), String> {
    let pack = Pack::open(path).map_err(|error| error.cause)?;
    assert!(pack.verify().is_err());
    pack.effect("fire")?;
    pack.effect("ice")?;
    pack.names().map_err(|error| error.cause)?;
    Ok(())
}

#[test]
fn any_flipped_byte_reads_as_corrupt_and_never_as_missing_or_as_other_content() {
    let fixture = Fixture::new();
    let sound = fixture.bake("sound");
    for offset in 0..sound.len() {
        let mut damaged = sound.clone();
        damaged[offset] ^= 0x10;
        fixture.write("damaged", damaged);
        let outcome = read_all_of_damaged(&fixture.path("damaged"));
        assert!(outcome.as_ref().is_err_and(|cause| cause.contains("corrupt")), "byte {offset}: {outcome:?}");
    }
    fixture.write("damaged", &sound[..sound.len() - 1]);
    assert!(Pack::open(&fixture.path("damaged")).unwrap_err().cause.contains("cut short"));
}

#[test]
fn an_overlay_replaces_adds_and_removes_and_its_damage_is_not_hidden_by_the_base() {
    let fixture = Fixture::new();
    fixture.write_effect("same", 1);
    fixture.bake("base");
    let base = fixture.open("base");
    fixture.write_effect("fire", 777);
    fixture.write_effect("new", 1);
    fs::remove_file(fixture.path("fx/ice.toml")).unwrap();
    fixture.try_bake("overlay", overlay_of(&base)).unwrap();
    let mut overlay = fixture.read("overlay");
    assert!(offsets_of(&overlay, b"PNG").is_empty());
    assert_eq!(offsets_of(&overlay, b"emit.rate").len(), 2);

    fixture.bake("whole");
    let whole = fixture.open("whole");
    let overlaid = Pack::open_over(&fixture.path("overlay"), Some(&base)).unwrap();
    assert_eq!(overlaid.names(), whole.names());
    assert_eq!(overlaid.revision(), whole.revision());
    assert_eq!(overlaid.effect("ice"), Ok(None));
    for name in ["fire", "new", "same"] {
        assert_eq!(overlaid.effect(name), whole.effect(name));
    }

    let wrong_bases = [(None, "name its base"), (Some(&whole), "bake it again"), (Some(&overlaid), "one overlay")];
    for (wrong_base, cause) in wrong_bases {
        assert!(Pack::open_over(&fixture.path("overlay"), wrong_base).unwrap_err().cause.contains(cause), "{cause}");
    }

    let rate_offset = offsets_of(&overlay, b"777")[0];
    overlay[rate_offset] = b'6';
    fixture.write("damaged", overlay);
    let damaged = library_of(Pack::open_over(&fixture.path("damaged"), Some(&base)).unwrap());
    assert!(damaged.find("fire").unwrap_err().contains("corrupt"));
    assert!(damaged.find("same").is_ok());
}

#[test]
fn a_failed_bake_or_promotion_leaves_the_old_pack_and_an_open_one_outlives_a_good_one() {
    let fixture = Fixture::new();
    let old = fixture.bake("active");
    let opened_before = fixture.open("active");
    fixture.write_effect("new", 2);
    let mut damaged = fixture.bake("new");

    fixture.write("fx/x.toml", "broken");
    fixture.write("fx/y.efkproj", "broken");
    assert_eq!(fixture.try_bake("active", BakeOptions::default()).unwrap_err().len(), 2);
    damaged[HEADER_BYTES + 6] ^= 1;
    fixture.write("damaged", damaged);
    assert!(fixture.promote("damaged", "active").is_err());
    assert!(fixture.read("active") == old);
    assert!(!fixture.path("active.partial").exists());
    assert!(fixture.promote("new", "fx/fire.toml").unwrap_err().cause.contains("is no pack"));

    assert_eq!(fixture.promote("new", "active"), Ok(Promoted::Active));
    assert!(fixture.open("active").effect("new").unwrap().is_some());
    assert_eq!(opened_before.effect("new"), Ok(None));
    assert!(opened_before.effect("ice").unwrap().is_some());
}

/// Returns a pack's bytes as the next version of the conversion would mark them.
fn with_newer_recipe(mut pack: Vec<u8>) -> Vec<u8> {
    pack[RECIPE_OFFSET] += 1;
    let checksum = crc32fast::hash(&pack[..CHECKSUM_OFFSET]);
    pack[CHECKSUM_OFFSET..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
    pack
}

#[test]
fn a_pack_for_a_newer_program_stays_pending_until_one_can_read_it() {
    let fixture = Fixture::new();
    let old = fixture.bake("active");
    let active = fixture.path("active");
    let pending = fixture.path("active.pending");
    fixture.write_effect("new", 2);
    let readable = fixture.bake("new");
    fixture.write("newer", with_newer_recipe(readable.clone()));

    assert!(Pack::open(&fixture.path("newer")).unwrap_err().cause.contains("upgrade"));
    assert_eq!(fixture.promote("newer", "active"), Ok(Promoted::Pending(pending.clone())));
    assert_eq!(confirm_pending(&active), Ok(false));
    assert_eq!(fixture.read("active"), old);
    assert!(pending.exists());

    // A pack that this program can read stands for the pending one as a newer program would see it.
    fs::write(&pending, &readable).unwrap();
    assert_eq!(confirm_pending(&active), Ok(true));
    assert_eq!(fixture.read("active"), readable);
    assert!(!pending.exists());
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
    let fixture = Fixture::new();
    let complete = fixture.bake("base");
    fixture.bake("copy");
    fixture.write_effect("new", 2);
    let base = fixture.open("base");
    fixture.try_bake("overlay", overlay_of(&base)).unwrap();

    assert!(fixture.promote("overlay", "base").unwrap_err().cause.contains("only an overlay"));
    assert!(fixture.try_bake("copy", overlay_of(&base)).unwrap_err()[0].cause.contains("only an overlay"));
    assert_eq!(fixture.read("base"), complete);
    assert_eq!(fixture.read("copy"), complete);
    assert_eq!(fixture.promote("overlay", "served-overlay"), Ok(Promoted::Active));
}

#[test]
fn reading_a_pack_that_is_being_copied_over_gives_the_effect_or_an_error() {
    let fixture = Fixture::new();
    fixture.write_many_effects(199);
    let content = fixture.bake("pack");
    let pack = fixture.open("pack");
    let sound = pack.effect("fire");
    std::thread::scope(|scope| {
        let copying = scope.spawn(|| {
            for _ in 0..2000 {
                fs::write(fixture.path("pack"), &content).unwrap();
            }
        });
        while !copying.is_finished() {
            let read = pack.effect("fire");
            assert!(read == sound || read.is_err_and(|cause| cause.contains("corrupt")));
        }
    });
    assert_eq!(pack.effect("fire"), sound);

    // Another pack of the same length is not read in its place.
    fixture.write_effect("fire", 2);
    let other = fixture.bake("other");
    assert_eq!(other.len(), content.len());
    fixture.write("pack", other);
    assert!(pack.effect("fire").unwrap_err().contains("overwritten"));
    assert!(pack.has_failed());
}

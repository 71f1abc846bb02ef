//! The flags of `preview` for judging a look, and its contact sheets.

use image::RgbImage;

use crate::harness::Folder;

const BACKGROUND: [u8; 3] = [0, 0, 255];
const PLAIN_PICTURE: &str = "--background 0000ff --bloom 0 --screenshot out.png";

/// One unlit square of a colour, with some more lines.
fn square(color: &str, lines: &str) -> String {
    format!(
        "version = 1\n[[emitter]]\nemit.burst = 1\nbirth = {{ life = 9, size = 0.5 }}
        draw = {{ texture = 'solid', unlit = true, color = '{color}' }}\n{lines}"
    )
}

fn preview(folder: &Folder, arguments: &str) -> RgbImage {
    folder.run_line(&format!("preview {arguments} {PLAIN_PICTURE}")).assert_succeeds();
    image::open(folder.join("out.png")).unwrap().into_rgb8()
}

/// The columns of a picture that show anything but the background.
fn covered_columns(picture: &RgbImage) -> Vec<u32> {
    let is_covered = |&x: &u32| (0..picture.height()).any(|y| picture.get_pixel(x, y).0 != BACKGROUND);
    (0..picture.width()).filter(is_covered).collect()
}

#[test]
fn the_camera_the_wind_and_the_seed_change_a_preview_as_they_say() {
    let folder = Folder::with(&[
        ("sail.toml", &square("#f00", "motion.wind = 1")),
        ("scattered.toml", &square("#f00", "shape.line.length = 6")),
    ]);
    let columns = |arguments: &str| {
        covered_columns(&preview(&folder, &format!("{arguments} --frame 60 --size 64x64 --look-at 0,0,0")))
    };

    let calm = columns("sail.toml");
    assert!(calm.contains(&32) && calm.len() < 12, "{calm:?}");
    assert!(columns("sail.toml --distance 2").len() > 3 * calm.len());
    assert!(columns("sail.toml --wind 4,0,0")[0] > 36);
    assert!(*columns("sail.toml --wind 4,0,0 --yaw 180").last().unwrap() < 28);

    assert_eq!(columns("scattered.toml --seed 7"), columns("scattered.toml --seed 7"));
    assert_ne!(columns("scattered.toml --seed 7"), columns("scattered.toml"));
}

#[test]
fn a_folder_becomes_one_sheet_with_a_tile_for_each_file_even_a_broken_one() {
    let folder = Folder::with(&[
        // This one is gone at both ends of its life, so only its middle shows it.
        (
            "fx/a.toml",
            &square("#f00", "").replace("draw = {", "draw = { material.dissolve.amount = [1, 0, 0, 1, 1, 1, 1],"),
        ),
        ("fx/broken.toml", "version = 1\n[[emitter]]\nemit.rat = 1"),
        ("fx/deep/b.toml", &square("#0f0", "")),
    ]);
    let sheet = preview(&folder, "fx --tile 100x100");
    assert_eq!(sheet.dimensions(), (304, 100));
    assert_eq!([50, 152, 254].map(|x| sheet.get_pixel(x, 50).0), [[255, 0, 0], [0, 255, 0], [0, 0, 0]]);
    let has_caption = |left: u32| {
        (left..left + 100).any(|x| (0..18).any(|y| sheet.get_pixel(x, y).0.iter().all(|&level| level > 150)))
    };
    assert!([0, 102, 204].into_iter().all(has_caption));

    std::fs::create_dir(folder.join("empty")).unwrap();
    folder.run_line("preview empty").assert_fails(1, &["holds no effect"]);
}

#[test]
fn a_wide_field_of_specks_is_shown_from_near_enough_to_see_them() {
    let drizzle = "version = 1\n[[emitter]]\nemit.burst = 4000\nshape.line.length = 100
        birth = { life = 9, size = 0.01 }\ndraw = { texture = 'solid', unlit = true, color = '#f00' }";
    let picture = preview(&Folder::with(&[("drizzle.toml", drizzle)]), "drizzle.toml --size 200x200 --height 1");
    assert!(picture.pixels().any(|pixel| pixel.0 == [255, 0, 0]));
}

#[test]
fn an_emitter_that_is_born_by_distance_is_moved_so_that_it_shows() {
    let dust = square("#f00", "").replace("emit.burst = 1", "emit.per_metre = 2");
    assert!(!covered_columns(&preview(&Folder::with(&[("dust.toml", &dust)]), "dust.toml --size 64x64")).is_empty());
}

//! What imported effects need drawn: outlines, and textures of each format.

use emberline_viewer::Category;

use super::loading::*;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn showing(shelf: Shelf, lines: &str) -> Loader {
    let mut loader = Loader::of(&shelf.effect(
        "it",
        &format!("[[emitter]]\nbirth = {{ life = 60, speed = 0, size = 4 }}\ndraw.unlit = true\n{lines}"),
    ));
    loader.spawn(1, "it", 0.0).run(5).settle();
    assert_eq!(loader.notices(), []);
    loader
}

/// BC1 blocks of 8 by 8 texels, red above and blue below, and then three smaller levels.
fn blocks() -> Vec<u8> {
    let block = |color: u16| [color.to_le_bytes(), [0; 2], [0; 2], [0; 2]].concat();
    [0xf800, 0xf800, 0x001f, 0x001f, 0xffff, 0xffff, 0xffff].map(block).concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn dds() -> Vec<u8> {
    [
        &b"DDS "[..],
        &words(&[124, 0x2_1007, 8, 8, 0, 0, 4]),
        &[0; 44],
        &words(&[32, 4]),
        b"DXT1",
        &[0; 20],
        &words(&[0x1000]),
        &[0; 16],
        &blocks(),
    ]
    .concat()
}

fn ktx2() -> Vec<u8> {
    let header = words(&[133, 1, 8, 8, 0, 0, 1, 1, 0, 104, 4, 0, 0, 0, 0, 0, 0, 108, 0, 32, 0, 32, 0, 4]);
    [&b"\xabKTX 20\xbb\r\n\x1a\n"[..], &header, &blocks()[..32]].concat()
}

#[test]
fn block_compressed_textures_keep_their_blocks_on_the_gpu_and_jpeg_draws_too() {
    for (name, file, bytes) in [("t.dds", dds(), 56), ("t.ktx2", ktx2(), 32)] {
        let loader = showing(Shelf::new().file(name, file), &format!("emit.burst = 1\ndraw.texture = '{name}'"));
        assert_eq!([loader.color(0.0, 2.0), loader.color(0.0, -2.0)], [RED, BLUE], "{name}");
        assert_eq!(loader.usage(Category::SingleTextures).bytes, bytes);
    }
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(8, 8, WHITE.into()).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    assert_eq!(
        showing(Shelf::new().file("t.jpg", jpeg.into_inner()), "emit.burst = 1\ndraw.texture = 't.jpg'")
            .color(0.0, 0.0),
        WHITE
    );
}

#[test]
fn a_cut_block_texture_is_refused() {
    for file in [dds(), ktx2()] {
        assert!((0..file.len()).all(|length| emberline_viewer::Picture::from_file(&file[..length]).is_err()));
    }
}

#[test]
fn an_animated_quad_is_upright_turns_anticlockwise_and_shows_its_window() {
    let colors = |animate: &str| {
        let loader = showing(
            Shelf::new().file("t.dds", dds()),
            &format!("emit.burst = 1\ndraw.texture = 't.dds'\ndraw.head = 'fixed'\nanimate = {{ {animate} }}"),
        );
        [loader.color(2.0, 2.0), loader.color(-2.0, -2.0)]
    };
    assert_eq!(colors(""), [RED, BLUE]);
    assert_eq!(colors("rotation.z = '90deg'"), [BLUE, RED]);
    assert_eq!(colors("window = { y = 0.6, height = 0.4 }"), [BLUE, BLUE]);
}

#[test]
fn a_ring_covers_its_arc_between_its_circles_and_a_strip_joins_its_particles() {
    let ring = showing(Shelf::new(), "emit.burst = 1\nanimate = {}\ndraw.texture = 'solid'\ndraw.ring.end = '180deg'");
    assert_eq!([-9.0, -6.0, -2.0, 6.0].map(|x| ring.color(x, 0.0)), [BLACK, WHITE, BLACK, BLACK]);
    let line = "emit.burst = 2\nshape.segment = { start = [0, -8, 0], end = [0, 8, 0], places = 2, order = 'forward' }\nanimate = {}\ndraw.texture = 'solid'";
    for strip in ["edges = [-0.5, 0.5]", "widths = [0.5, 0.5, 0.5]"] {
        let strip = showing(Shelf::new(), &format!("{line}\ndraw.strip.{strip}"));
        assert_eq!([(1.0, 0.0), (3.0, 0.0), (0.0, 9.0)].map(|(x, y)| strip.color(x, y)), [WHITE, BLACK, BLACK]);
    }
}

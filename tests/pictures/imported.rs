//! What imported effects need drawn: outlines, and textures of each format.

use emberline_viewer::{Category, Picture};

use crate::fixture::{BLACK, BLUE, LibraryFolder, PacedViewer, RED, WHITE};

/// Plays an unlit emitter of still particles 8 m across, with these further lines, until all has loaded.
fn show_emitter(folder: LibraryFolder, lines: &str) -> PacedViewer {
    let effect = format!(
        "[[emitter]]
        birth = {{ life = 60, speed = 0, size = 4 }}
        draw.unlit = true
        {lines}"
    );
    let mut viewer = PacedViewer::of(&folder.with_effect("test", &effect));
    viewer.spawn(1, "test", 0.0);
    viewer.run(5);
    viewer.settle();
    assert_eq!(viewer.take_notices(), []);
    viewer
}

/// Plays one particle with a texture.
fn show_texture(name: &str, file: Vec<u8>) -> PacedViewer {
    show_emitter(LibraryFolder::new().with_file(name, file), &format!("emit.burst = 1\ndraw.texture = '{name}'"))
}

/// The four BC1 blocks of 8 by 8 texels, red above and blue below, and then one white block for each smaller level.
fn bc1_blocks() -> Vec<u8> {
    const RED_565: u16 = 0xf800;
    const BLUE_565: u16 = 0x001f;
    const WHITE_565: u16 = 0xffff;
    let mut blocks = Vec::new();
    for color in [RED_565, RED_565, BLUE_565, BLUE_565, WHITE_565, WHITE_565, WHITE_565] {
        // A block is two colours and sixteen 2-bit indices. An index of 0 picks the first colour.
        blocks.extend(color.to_le_bytes());
        blocks.extend([0; 6]);
    }
    blocks
}

fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A DDS file with all four levels of [`bc1_blocks`].
fn dds_file() -> Vec<u8> {
    let mut file = b"DDS ".to_vec();
    // The header's size, flags, height, width, pitch, depth and number of levels, and eleven reserved words.
    file.extend(little_endian(&[124, 0x2_1007, 8, 8, 0, 0, 4]));
    file.extend([0; 44]);
    // The pixel format's size, its flag for a four-character code, that code, and five unused words.
    file.extend(little_endian(&[32, 4]));
    file.extend(b"DXT1");
    file.extend([0; 20]);
    // The capability of a plain texture, and four unused words.
    file.extend(little_endian(&[0x1000]));
    file.extend([0; 16]);
    file.extend(bc1_blocks());
    file
}

/// A KTX2 file with the first level of [`bc1_blocks`].
fn ktx2_file() -> Vec<u8> {
    let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    // Vulkan's number for BC1, the type's size, width, height, depth, layers, faces, levels and supercompression.
    file.extend(little_endian(&[133, 1, 8, 8, 0, 0, 1, 1, 0]));
    // The offset and length of the format descriptor, and no other sections.
    file.extend(little_endian(&[104, 4, 0, 0, 0, 0, 0, 0]));
    // The level's offset, stored length and full length, in 64 bits each.
    file.extend(little_endian(&[108, 0, 32, 0, 32, 0]));
    // The format descriptor, which holds only its own length.
    file.extend(little_endian(&[4]));
    file.extend(&bc1_blocks()[..32]);
    file
}

#[test]
fn block_compressed_textures_keep_their_blocks_on_the_gpu_and_jpeg_draws_too() {
    // A block is 8 bytes. The DDS file has seven, and the KTX2 file four.
    for (name, file, gpu_bytes) in [("t.dds", dds_file(), 56), ("t.ktx2", ktx2_file(), 32)] {
        let viewer = show_texture(name, file);
        assert_eq!(viewer.color(0.0, 2.0), RED, "{name}");
        assert_eq!(viewer.color(0.0, -2.0), BLUE, "{name}");
        assert_eq!(viewer.usage(Category::SingleTextures).bytes, gpu_bytes);
    }

    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(8, 8, WHITE.into()).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let viewer = show_texture("t.jpg", jpeg.into_inner());
    assert_eq!(viewer.color(0.0, 0.0), WHITE);
}

#[test]
fn a_cut_block_texture_is_refused() {
    for file in [dds_file(), ktx2_file()] {
        for length in 0..file.len() {
            assert!(Picture::from_file(&file[..length]).is_err(), "cut at {length}");
        }
    }
}

#[test]
fn an_animated_quad_is_upright_turns_anticlockwise_and_shows_its_window() {
    // The texture is red above and blue below.
    let top_right_and_bottom_left = |animate: &str| {
        let lines = format!("emit.burst = 1\ndraw.texture = 't.dds'\ndraw.head = 'fixed'\nanimate = {{ {animate} }}");
        let viewer = show_emitter(LibraryFolder::new().with_file("t.dds", dds_file()), &lines);
        [viewer.color(2.0, 2.0), viewer.color(-2.0, -2.0)]
    };

    assert_eq!(top_right_and_bottom_left(""), [RED, BLUE]);
    assert_eq!(top_right_and_bottom_left("rotation.z = '90deg'"), [BLUE, RED]);
    assert_eq!(top_right_and_bottom_left("window = { y = 0.6, height = 0.4 }"), [BLUE, BLUE]);
}

#[test]
fn a_ring_covers_its_arc_between_its_circles_and_a_strip_joins_its_particles() {
    let half_ring = "emit.burst = 1\nanimate = {}\ndraw.texture = 'solid'\ndraw.ring.end = '180deg'";
    let ring = show_emitter(LibraryFolder::new(), half_ring);
    assert_eq!(ring.color(-9.0, 0.0), BLACK, "outside the outer circle");
    assert_eq!(ring.color(-6.0, 0.0), WHITE, "on the arc");
    assert_eq!(ring.color(-2.0, 0.0), BLACK, "inside the inner circle");
    assert_eq!(ring.color(6.0, 0.0), BLACK, "on the missing half");

    // Both kinds of strip reach half of the size, or 2 m, to each side of the line from y = −8 to y = 8.
    let two_particles = "emit.burst = 2
        shape.segment = { start = [0, -8, 0], end = [0, 8, 0], places = 2, order = 'forward' }
        animate = {}
        draw.texture = 'solid'";
    for width in ["edges = [-0.5, 0.5]", "widths = [0.5, 0.5, 0.5]"] {
        let strip = show_emitter(LibraryFolder::new(), &format!("{two_particles}\ndraw.strip.{width}"));
        assert_eq!(strip.color(1.0, 0.0), WHITE, "{width}: on it");
        assert_eq!(strip.color(3.0, 0.0), BLACK, "{width}: beside it");
        assert_eq!(strip.color(0.0, 9.0), BLACK, "{width}: past its end");
    }
}

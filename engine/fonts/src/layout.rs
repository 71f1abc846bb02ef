//! Splits a string into runs of one direction, script and font, shapes each, and places the lines.

use std::ops::Range;

use emberline_images::GlyphPage;
use emberline_proto::{AssetHash, limits};
use glam::{UVec2, Vec2};
use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use skrifa::MetadataProvider;
use skrifa::charmap::Charmap;
use unicode_bidi::ParagraphBidiInfo;
use unicode_script::{Script, UnicodeScript};

use crate::font::{Font, MISSING_GLYPH};
use crate::outline::MISSING_ADVANCE_EMS;

/// The distance from one line to the next.
const LINE_EMS: f32 = 1.2;

/// The middle of a line is this far above its baseline, which is half the height of a capital.
const MIDDLE_EMS: f32 = 0.35;

/// One glyph of a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedGlyph {
    /// The top left and the bottom right of its quad, in ems, with +Y up.
    pub corners: [Vec2; 2],
    /// The same corners on its page, in texels.
    pub texels: [UVec2; 2],
    /// The hash of its page.
    pub page: AssetHash,
}

/// Returns the glyphs of a text, whose lines lie evenly above and below the origin. Every character is only itself.
///
/// A character takes the first of `fonts`, and then of the built-in ones, that has it, and is a box if none does. The
/// origin is `pivot` of the way along each line, from 0 at its left to 1 at its right.
pub fn lay_out(text: &str, fonts: &[&Font], pivot: f32) -> Vec<PlacedGlyph> {
    let fallbacks = Font::built_in().map(|(_, font)| &**font);
    let fonts: Vec<_> = fonts.iter().copied().chain(fallbacks).collect();
    let charmaps: Vec<_> = fonts.iter().map(|font| font.tables().charmap()).collect();

    let mut glyphs = Vec::new();
    let mut baseline = (text.lines().count() as f32 - 1.0) * LINE_EMS / 2.0 - MIDDLE_EMS;
    for line in text.lines() {
        let line = line.replace(char::is_control, " ");
        let first_glyph = glyphs.len();
        let mut pen = Vec2::new(0.0, baseline);
        for run in visual_runs(&line, &charmaps) {
            shape(&line, &run, fonts[run.font], &mut pen, &mut glyphs);
        }
        for corner in glyphs[first_glyph..].iter_mut().flat_map(|glyph| &mut glyph.corners) {
            corner.x -= pivot * pen.x;
        }
        baseline -= LINE_EMS;
    }
    glyphs.truncate(limits::TEXT_GLYPHS_MAX);
    glyphs
}

/// Characters that are shaped together.
struct Run {
    /// Their bytes within their line.
    bytes: Range<usize>,
    is_right_to_left: bool,
    /// Their script, unless all are such as any script has.
    script: Option<Script>,
    /// The index of their font.
    font: usize,
}

/// Returns the runs of a line, from left to right.
fn visual_runs(line: &str, charmaps: &[Charmap<'_>]) -> Vec<Run> {
    if line.is_empty() {
        return Vec::new();
    }
    let (levels, stretches) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    let mut runs = Vec::new();
    for stretch in stretches {
        let is_right_to_left = levels[stretch.start].is_rtl();
        let mut of_stretch = split(line, stretch, is_right_to_left, charmaps);
        if is_right_to_left {
            of_stretch.reverse();
        }
        runs.append(&mut of_stretch);
    }
    runs
}

/// Splits a stretch of one direction wherever the script or the font changes, in the order of its characters.
fn split(line: &str, stretch: Range<usize>, is_right_to_left: bool, charmaps: &[Charmap<'_>]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (offset, character) in line[stretch.clone()].char_indices() {
        let start = stretch.start + offset;
        let bytes = start..start + character.len_utf8();
        let script = Some(character.script()).filter(|script| !matches!(script, Script::Common | Script::Inherited));
        let first_font = charmaps.iter().position(|charmap| charmap.map(character).is_some());

        // A mark or a joiner belongs to the character before it, whatever font that has.
        if let Some(run) = runs.last_mut() {
            let fits_script = script.is_none() || run.script.is_none() || run.script == script;
            if character.script() == Script::Inherited
                || (fits_script && first_font.is_none_or(|font| font == run.font))
            {
                run.bytes.end = bytes.end;
                run.script = run.script.or(script);
                continue;
            }
        }
        runs.push(Run { bytes, is_right_to_left, script, font: first_font.unwrap_or(0) });
    }
    runs
}

/// Adds the glyphs of a run at the pen, and moves that on.
fn shape(line: &str, run: &Run, font: &Font, pen: &mut Vec2, glyphs: &mut Vec<PlacedGlyph>) {
    let mut buffer = Buffer::new();
    buffer.set_pre_context(&line[..run.bytes.start]);
    buffer.push_str(&line[run.bytes.clone()]);
    buffer.set_post_context(&line[run.bytes.end..]);
    buffer.set_direction(if run.is_right_to_left { Direction::RightToLeft } else { Direction::LeftToRight });
    buffer.guess_segment_properties();
    if harfrust::shape(&ShaperFont::new(&font.shaping), &mut buffer, ShapeOptions::default()).is_err() {
        return place(font, MISSING_GLYPH, *pen, glyphs);
    }

    let in_ems = |x: i32, y: i32| Vec2::new(x as f32, y as f32) / font.units_per_em;
    for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()).take(limits::TEXT_GLYPHS_MAX) {
        place(font, info.glyph_id, *pen + in_ems(position.x_offset, position.y_offset), glyphs);
        let is_missing = info.glyph_id == MISSING_GLYPH;
        *pen += if is_missing { Vec2::X * MISSING_ADVANCE_EMS } else { in_ems(position.x_advance, position.y_advance) };
    }
}

/// Adds a glyph whose origin is at a point, unless it draws nothing.
fn place(font: &Font, glyph: u32, origin: Vec2, glyphs: &mut Vec<PlacedGlyph>) {
    let page = font.page_of(glyph);
    let cell = glyph % GlyphPage::GLYPHS;
    let Some(quad) = page.quads[cell as usize] else { return };
    let top_left = origin + quad.top_left;
    let first_texel = UVec2::from(GlyphPage::corner_of(cell));
    glyphs.push(PlacedGlyph {
        corners: [top_left, top_left + quad.size * Vec2::new(1.0, -1.0)],
        texels: [first_texel, first_texel + quad.texels.as_uvec2()],
        page: page.hash,
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which glyph each of a text's is, from left to right.
    fn glyphs_of(text: &str, fonts: &[&Font]) -> Vec<(AssetHash, UVec2)> {
        let mut glyphs = lay_out(text, fonts, 0.0);
        glyphs.sort_by(|left, right| left.corners[0].x.total_cmp(&right.corners[0].x));
        glyphs.iter().map(|glyph| (glyph.page, glyph.texels[0])).collect()
    }

    /// DejaVu Sans has Hebrew and Arabic. `scripts/setup --tests` installs it.
    fn dejavu() -> Font {
        let path = std::env::var("DEJAVU_SANS").unwrap_or("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf".into());
        Font::new(std::fs::read(path).expect("install DejaVu Sans, or name its file in DEJAVU_SANS").into()).unwrap()
    }

    #[test]
    fn markup_is_drawn_character_by_character() {
        let markup = "<b>&amp;{0}%s</b>";
        let one_by_one: Vec<_> = markup.chars().flat_map(|character| glyphs_of(&character.to_string(), &[])).collect();

        assert_eq!(one_by_one.len(), markup.len());
        assert_eq!(glyphs_of(markup, &[]), one_by_one);
    }

    #[test]
    fn a_character_that_a_font_lacks_takes_a_built_in_one_or_else_a_box() {
        let font = dejavu();
        let missing = (font.page_of(MISSING_GLYPH).hash, UVec2::ZERO);

        assert_eq!(glyphs_of("龍𓀀", &[&font]), [missing; 2]);
        assert_eq!(glyphs_of("🔥", &[&font]), glyphs_of("🔥", &[]));
        assert_ne!(glyphs_of("🔥", &[]), glyphs_of("龍", &[]));
    }

    #[test]
    fn hebrew_runs_from_right_to_left_within_a_latin_line() {
        let font = dejavu();
        let expected: Vec<_> = ["a", "ב", "א", "b"].iter().flat_map(|letter| glyphs_of(letter, &[&font])).collect();

        assert_eq!(glyphs_of("a אב b", &[&font]), expected);
    }

    #[test]
    fn arabic_letters_join() {
        let font = dejavu();
        // These are Unicode's own final, medial and initial forms of beh, and its ligature of lam and alef.
        let joined: Vec<_> =
            ["\u{fe90}", "\u{fe92}", "\u{fe91}"].iter().flat_map(|form| glyphs_of(form, &[&font])).collect();

        assert_eq!(glyphs_of("ببب", &[&font]), joined);
        assert_eq!(glyphs_of("لا", &[&font]), glyphs_of("\u{fefb}", &[&font]));
    }

    #[test]
    fn lines_are_centred_on_the_origin() {
        let glyphs = lay_out("H\r\nH", &[], 0.5);
        let middles: Vec<_> = glyphs.iter().map(|glyph| glyph.corners[0].midpoint(glyph.corners[1])).collect();

        assert_eq!(middles.len(), 2);
        assert!(
            middles[0].abs_diff_eq(Vec2::new(0.0, 0.6), 0.02) && middles[1].abs_diff_eq(Vec2::new(0.0, -0.6), 0.02)
        );
    }
}

//! Words in the world.

use emberline_proto::v1::refusal::Reason;
use emberline_proto::v1::{SetText, Spawn};
use emberline_sim::Sender;
use image::RgbaImage;

use crate::fixture::{AHEAD, CAMERA, SimulatedStage, bounding_box, is_lit, look_at};

/// A stage on which instance 1 says something in the `mono` font, each of whose characters is 0.6 ems wide.
fn saying(text: &str, em_metres: f32) -> SimulatedStage {
    let effect = format!("[[text]]\nfont = 'mono'\nsize = {em_metres}\noutline = 0");
    let mut stage = SimulatedStage::with_effect(&effect, [400, 400]);
    stage.send(Spawn { text: Some(text.into()), ..Spawn::new(1, "test", AHEAD) });
    stage.run(2);
    stage
}

/// How many characters wide the lit part of a picture is, at an em of 0.5 m and 40 pixels to a metre.
fn characters_across(picture: &RgbaImage) -> u32 {
    bounding_box(picture, is_lit).map_or(0, |[left, _, right, _]| (right - left).div_ceil(12))
}

#[test]
fn markup_stays_text_and_an_event_changes_it() {
    let stage = &mut saying("<b>{0}%s</b>&amp;", 0.5);
    assert_eq!(stage.pictures(CAMERA).map(|picture| characters_across(&picture)), [17; 2]);

    stage.send(SetText { id: 1, text: "WWW".into() });
    stage.run(1);
    assert_eq!(stage.pictures(CAMERA).map(|picture| characters_across(&picture)), [3; 2]);
}

#[test]
fn ten_thousand_characters_are_refused_at_a_stated_limit_and_the_old_text_stays() {
    let stage = &mut saying("WWW", 0.5);
    let long = "W".repeat(10_000);
    let spawn = Spawn { text: Some(long.clone()), ..Spawn::new(1, "test", AHEAD) };
    for event in [SetText { id: 1, text: long }.into(), spawn.into()] {
        let refused = stage.stage().apply(&Sender::default(), &event).unwrap_err();
        assert_eq!(refused.reason, Reason::Limit);
        assert!(refused.message.contains("256"), "{refused}");
    }
    stage.run(1);
    assert_eq!(stage.pictures(CAMERA).map(|picture| characters_across(&picture)), [3; 2]);
}

#[test]
fn each_character_of_a_script_that_no_font_covers_draws_the_same_fallback() {
    let [cuneiform, linear_b] =
        ["\u{12000}\u{12001}\u{12002}", "\u{10000}\u{10001}\u{10002}"].map(|text| saying(text, 0.5).pictures(CAMERA));
    assert_eq!(characters_across(&cuneiform[0]), 3);
    assert!(cuneiform == linear_b);
}

#[test]
fn text_faces_the_camera_from_any_side() {
    let stage = &mut saying("Rook", 0.5);
    let [from_front, from_behind] =
        [0.0, -10.0].map(|z| stage.draw(&crate::fixture::on_black(look_at([0.0, 0.0, z], AHEAD)), 0.0));
    from_behind.assert_agree("text");
    assert_eq!(bounding_box(&from_front.gpu.picture, is_lit), bounding_box(&from_behind.gpu.picture, is_lit));
}

#[test]
fn a_letter_that_fills_the_picture_has_edges_no_more_than_two_pixels_wide() {
    for picture in saying("I", 10.0).pictures(CAMERA) {
        let across_stem: Vec<_> = (0..400).map(|x| picture.get_pixel(x, 200)[0]).collect();
        assert!(across_stem.iter().filter(|&&level| level == 255).count() > 30);
        assert!(across_stem.iter().filter(|level| (8..248).contains(*level)).count() <= 4, "{across_stem:?}");
    }
}

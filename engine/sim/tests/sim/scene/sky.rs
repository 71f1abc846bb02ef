//! Sky objects: their windows, paths, flags and scripts.

use emberline_codec::ModelState;
use emberline_proto::v1::{Fog, Rules, SkyObject, TimeOfDay, Weather, sky_object::Flag};

use super::*;

fn moon(begin: f32, end: f32) -> SkyObject {
    SkyObject { id: 1, url: "moon".into(), begin, end, end_angle: 1.0, distance: 100.0, ..SkyObject::default() }
}

fn sky_with(object: SkyObject) -> Pair {
    let sparkle = "[[emitter]]\nemit.rate = 60\nbirth = { life = 0.1, speed = 0 }";
    let script = "scripts.shine = [{ at = 0, create = { effect = 'sparkle', slot = 1 } }]";
    let mut pair = Pair::with(&[("sparkle", sparkle), ("night", script), ("moon", "model.file = 'moon'")]);
    pair.send(object);
    pair
}

/// Its angle above the horizon at a time of day, if it shows.
fn angle_at(pair: &mut Pair, fraction: f64) -> Option<f64> {
    pair.send(TimeOfDay { fraction, day_seconds: 0.0 });
    pair.run(2);
    pair.sources("model").first().map(|source| (source.placement(0.0).anchor.y / 100.0).asin())
}

#[test]
fn an_object_shows_within_its_window_which_may_span_midnight_and_moves_evenly_through_it() {
    for (begin, end, fraction, expected) in [
        (0.3, 0.3, 0.9, Some(0.0)),
        (0.25, 0.75, 0.25, Some(0.0)),
        (0.25, 0.75, 0.5, Some(0.5)),
        (0.25, 0.75, 0.75, Some(1.0)),
        (0.25, 0.75, 0.8, None),
        (0.91, 0.19, 0.95, Some(0.04 / 0.28)),
        (0.91, 0.19, 0.1, Some(0.19 / 0.28)),
        (0.91, 0.19, 0.5, None),
    ] {
        let found = angle_at(&mut sky_with(moon(begin, end)), fraction);
        assert!(
            found.is_some() == expected.is_some() && found.zip(expected).is_none_or(|(a, b)| (a - b).abs() < 1e-3),
            "{begin}..{end} at {fraction}: {found:?}"
        );
    }
}

#[test]
fn its_heading_finish_and_unknown_flags_reach_viewers() {
    let object = SkyObject {
        transparency: 0.25,
        glow: 0.5,
        max_brightness: Some(0.75),
        scroll_u: 0.5,
        flags: 0x81,
        ..moon(0.0, 0.0)
    };
    let mut pair = sky_with(SkyObject { heading: std::f32::consts::FRAC_PI_2, ..object });
    pair.run(1);
    let source = pair.sources("model")[0];
    let finish = ModelState::of(source.rows().unwrap()).finishes[&None];
    assert_close(source.placement(0.0).anchor, [-100.0, 0.0, 0.0], 0.02);
    assert_eq!(
        ([finish.transparency, finish.glow, finish.diffuse], finish.scroll.unwrap().velocity.x),
        ([0.25, 0.5, 0.75], 0.5)
    );
    assert_eq!(source.header().audience.sky, Some(0x81));
}

#[test]
fn flags_hide_an_object_and_its_particles_in_fog_or_without_weather() {
    let (fog, rain) =
        (Event::from(Fog { end: 50.0, ..Fog::default() }), Event::from(Weather { rain: 0.2, ..Weather::default() }));
    for (flag, event, before, after) in [
        (Flag::HiddenInFog, &fog, 2, 0),
        (Flag::HiddenInFog, &rain, 2, 2),
        (Flag::Weather, &rain, 0, 2),
        (Flag::Weather, &fog, 0, 0),
    ] {
        let mut pair = sky_with(SkyObject { flags: flag as u32, script: "night:shine".into(), ..moon(0.0, 0.0) });
        let mut shown = |event: Event| {
            pair.send(event);
            pair.run(10);
            pair.stream
                .replica()
                .sources()
                .filter(|source| source.header().audience.sky == Some(flag as u32) && source.bounds().is_some())
                .count()
        };
        assert_eq!(
            [Rules { sky_scripts: Some(true), ..Rules::default() }.into(), event.clone()].map(&mut shown),
            [before, after],
            "{flag:?}"
        );
    }
}

#[test]
fn a_script_plays_only_if_the_stage_allows_it_once_for_each_opening_and_follows_its_object() {
    assert!(
        sky_with(moon(0.0, 0.0)).try_send(SkyObject { id: 2, script: "night:none".into(), ..moon(0.0, 0.0) }).is_err()
    );
    let mut pair = sky_with(SkyObject { script: "night:shine".into(), ..moon(0.25, 0.75) });
    let particles_at = |pair: &mut Pair, fraction| {
        angle_at(pair, fraction);
        pair.after(20)
    };
    assert!(particles_at(&mut pair, 0.5).is_empty());
    pair.send(Rules { sky_scripts: Some(true), ..Rules::default() });
    for (fraction, angle) in [(0.5, Some(0.5_f64)), (0.6, Some(0.7)), (0.9, None), (0.3, Some(0.1))] {
        let particles = particles_at(&mut pair, fraction);
        assert_eq!(
            (particles.len(), pair.sources("model").len()),
            if angle.is_some() { (6, 1) } else { (0, 0) },
            "at {fraction}"
        );
        particles
            .iter()
            .zip(angle)
            .for_each(|(particle, angle)| assert_near(particle.position.y, 100.0 * angle.sin(), 0.05));
    }
}

//! Sky objects: their windows, paths, flags and scripts.

use std::f32::consts::FRAC_PI_2;

use emberline_codec::ModelState;
use emberline_proto::v1::{Event, Fog, Rules, SkyObject, TimeOfDay, Weather, sky_object::Flag};

use crate::harness::{Pair, assert_close, assert_near};

const DISTANCE: f64 = 100.0;

/// Returns a moon that rises from the horizon to an angle of 1 radian through a window of the day.
fn moon(begin: f32, end: f32) -> SkyObject {
    SkyObject {
        id: 1,
        url: "moon".into(),
        begin,
        end,
        end_angle: 1.0,
        distance: DISTANCE as f32,
        ..SkyObject::default()
    }
}

/// Makes a stage with a sky object. The script `night:shine` creates an emitter that holds six still particles.
fn sky_with(object: SkyObject) -> Pair {
    let sparkle = "[[emitter]]\nemit.rate = 60\nbirth = { life = 0.1, speed = 0 }";
    let script = "scripts.shine = [{ at = 0, create = { effect = 'sparkle', slot = 1 } }]";
    let mut pair = Pair::with_effects(&[("sparkle", sparkle), ("night", script), ("moon", "model.file = 'moon'")]);
    pair.send(object);
    pair
}

fn allow_sky_scripts() -> Rules {
    Rules { sky_scripts: Some(true), ..Rules::default() }
}

/// Stops the day at a fraction, and runs until the object has got there.
fn go_to_time(pair: &mut Pair, fraction: f64) {
    pair.send(TimeOfDay { fraction, day_seconds: 0.0 });
    pair.run(2);
}

/// Returns the object's angle above the horizon, if it shows.
fn elevation(pair: &Pair) -> Option<f64> {
    let anchor = pair.sources("model").first()?.placement(0.0).anchor;
    Some((anchor.y / DISTANCE).asin())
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
        let mut pair = sky_with(moon(begin, end));
        go_to_time(&mut pair, fraction);
        let found = elevation(&pair);
        assert_eq!(found.is_some(), expected.is_some(), "{begin}..{end} at {fraction}: {found:?}");
        if let Some((found, expected)) = found.zip(expected) {
            assert!((found - expected).abs() < 1e-3, "{begin}..{end} at {fraction}: {found}");
        }
    }
}

#[test]
fn its_heading_finish_and_unknown_flags_reach_viewers() {
    let mut pair = sky_with(SkyObject {
        heading: FRAC_PI_2,
        transparency: 0.25,
        glow: 0.5,
        max_brightness: Some(0.75),
        scroll_u: 0.5,
        flags: 0x81,
        ..moon(0.0, 0.0)
    });
    pair.run(1);
    let source = pair.sources("model")[0];
    assert_close(source.placement(0.0).anchor, [-DISTANCE, 0.0, 0.0], 0.02);
    assert_eq!(source.header().audience.sky, Some(0x81));

    let finish = ModelState::of(source.rows().unwrap()).finishes[&None];
    assert_eq!(finish.transparency, 0.25);
    assert_eq!(finish.glow, 0.5);
    assert_eq!(finish.diffuse, 0.75);
    assert_eq!(finish.scroll.unwrap().velocity.x, 0.5);
}

/// Returns how many sources that hold anything have exactly this flag of the sky.
fn sources_with_flag(pair: &Pair, flag: Flag) -> usize {
    let flagged = pair.replica().sources().filter(|source| source.header().audience.sky == Some(flag as u32));
    flagged.filter(|source| source.bounds().is_some()).count()
}

#[test]
fn flags_hide_an_object_and_its_particles_in_fog_or_without_weather() {
    let fog = Event::from(Fog { end: 50.0, ..Fog::default() });
    let rain = Event::from(Weather { rain: 0.2, ..Weather::default() });
    // An object that shows has two sources: its model, and its script's particles.
    for (flag, event, before, after) in [
        (Flag::HiddenInFog, &fog, 2, 0),
        (Flag::HiddenInFog, &rain, 2, 2),
        (Flag::Weather, &rain, 0, 2),
        (Flag::Weather, &fog, 0, 0),
    ] {
        let mut pair = sky_with(SkyObject { flags: flag as u32, script: "night:shine".into(), ..moon(0.0, 0.0) });
        pair.send(allow_sky_scripts());
        pair.run(10);
        assert_eq!(sources_with_flag(&pair, flag), before, "{flag:?}");
        pair.send(event.clone());
        pair.run(10);
        assert_eq!(sources_with_flag(&pair, flag), after, "{flag:?}");
    }
}

#[test]
fn a_script_plays_only_if_the_stage_allows_it_once_for_each_opening_and_follows_its_object() {
    let with_missing_script = SkyObject { id: 2, script: "night:none".into(), ..moon(0.0, 0.0) };
    assert!(sky_with(moon(0.0, 0.0)).try_send(with_missing_script).is_err());

    let mut pair = sky_with(SkyObject { script: "night:shine".into(), ..moon(0.25, 0.75) });
    go_to_time(&mut pair, 0.5);
    assert!(pair.particles_after(20).is_empty());

    pair.send(allow_sky_scripts());
    for (fraction, angle) in [(0.5, Some(0.5_f64)), (0.6, Some(0.7)), (0.9, None), (0.3, Some(0.1))] {
        go_to_time(&mut pair, fraction);
        let particles = pair.particles_after(20);
        if let Some(angle) = angle {
            assert_eq!(particles.len(), 6, "at {fraction}");
            assert_eq!(pair.sources("model").len(), 1, "at {fraction}");
            assert_near(particles[0].position.y, DISTANCE * angle.sin(), 0.05);
        } else {
            assert!(particles.is_empty(), "at {fraction}");
            assert!(pair.sources("model").is_empty(), "at {fraction}");
        }
    }
}

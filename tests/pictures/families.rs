//! Each family changes the picture, and alike on both paths.

use emberline_proto::v1::*;
use emberline_viewer::Scene;
use emberline_viewer::agreement::{self, fraction_differing};
use glam::{DVec3, Vec3};

use crate::{Studio, looking, terrain_of};

/// Plays an effect that walks through the middle of uneven ground in daylight, and compares with the same world without it.
#[track_caller]
fn assert_shows(family: &str, effect: &str, world: &[Event], own: Option<Event>) {
    let [bare, shown] = [false, true].map(|playing| {
        let mut studio = Studio::with(effect, [240, 180]);
        let day = TimeOfDay { fraction: 0.5, day_seconds: 0.0 };
        let ground =
            [Ground::at(None).into(), terrain_of(DVec3::ZERO, |x, z| 0.1 * (x + 0.7 * z).sin()).into(), day.into()];
        ground.iter().chain(world).for_each(|event| studio.send(event.clone()));
        let walker = Spawn { velocity: Some((Vec3::X * 2.0).into()), ..Spawn::new(1, "test", [-1.5, 0.0, 0.0]) };
        playing.then(|| own.clone().unwrap_or(walker.into())).into_iter().for_each(|event| studio.send(event));
        studio.run(if family == "weather" { 600 } else { 70 });
        let live = studio.stream.replica().sources().any(|source| source.look().family == family);
        // The sky of the bare stage, so that weather counts only for its drops.
        let sky = Scene::of(&Studio::bare_at_noon(), looking([0.0, 2.2, 3.0], [0.0, 0.3, 0.0]));
        assert_eq!(live, playing, "{family}");
        [-0.5, 0.0, 1.5].map(|ticks| studio.draw(&sky, ticks).map(|(picture, _)| picture))
    });
    for (bare, [gpu, lane]) in bare.iter().zip(&shown) {
        let (changed, differing) = (fraction_differing(&bare[0], gpu), fraction_differing(gpu, lane));
        assert!(
            changed > 0.001 && differing <= agreement::FRACTION_MAX,
            "{family} changes {changed} of the pixels, and the paths differ in {differing}"
        );
    }
}

impl Studio {
    fn bare_at_noon() -> emberline_codec::Replica {
        let mut studio = Self::with("[owner]", [1, 1]);
        studio.send(Ground::at(None));
        studio.send(TimeOfDay { fraction: 0.5, day_seconds: 0.0 });
        studio.run(1);
        studio.stream.replica().clone()
    }
}

fn water() -> Event {
    Water { id: 2, position: Some((DVec3::Y * 0.4).into()), length: 9.0, width: 9.0, ..Water::default() }.into()
}

macro_rules! picture_tests {
    ($($name:ident: $family:literal, $effect:literal, $world:expr, $own:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_shows($family, $effect, &$world, $own);
        }
    )*};
}

picture_tests! {
    closed_forms_show_on_both_paths: "closed-form", "[[emitter]]\nemit.rate = 90\nclosed_form = { type = 'spinning_arc', a.vector = [1, 1, 0], c.vector = [0, 5, 0], scale.end = 2, opacity.end = 0 }", [], None;
    ribbons_show_on_both_paths: "ribbon", "[[ribbon]]\nposition = [0, 0.5, 0]\nlife = 1", [], None;
    beams_show_on_both_paths: "beam", "[[beam]]\nposition = [0, 1, 0]\ntargets = [[-2, 0.5, 0]]\npersistent = true", [], None;
    shadows_show_on_both_paths: "shadow", "[[decal]]\ntype = 'shadow'", [], None;
    rings_show_on_both_paths: "ring", "[[decal]]\ntype = 'ring'", [], None;
    still_ground_effects_show_on_both_paths: "ground-effect", "[[decal]]", [], Some(Spawn::new(1, "test", DVec3::ZERO).into());
    footprints_show_on_both_paths: "footprint", "[footprints]\nstride = 0.4", [], None;
    foam_shows_on_both_paths: "foam", "[foam]", [water()], None;
    water_shows_on_both_paths: "water", "[owner]", [], Some(water());
    rain_shows_on_both_paths: "weather", "[owner]", [], Some(Weather { rain: 1.0, ..Weather::default() }.into());
    snow_shows_on_both_paths: "weather", "[owner]", [], Some(Weather { snow: 1.0, ..Weather::default() }.into());
    batches_show_on_both_paths: "batch", "[owner]", [], Some(Batch {
        id: 1,
        positions: vec![-1.0, 0.2, 0.0, 1.0, 0.2, 0.0, 0.0, 1.0, 0.0],
        material: Some(Material { blend: material::Blend::Opaque.into(), ..Material::default() }),
        ..Batch::default()
    }.into());
}

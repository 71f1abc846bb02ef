//! Gives the lights of effects to Bevy, so that they light the game's own meshes.

use std::f32::consts::PI;

use bevy::camera::Exposure;
use bevy::prelude::*;
use emberline_viewer::embed;

use crate::pose::translation_of;
use crate::viewer::EmberlineViewer;

/// Bevy spreads lumens over the 4π steradians of a sphere, and a matt surface gives back 1/π of what falls on it.
const LUMENS_PER_STRENGTH: f32 = 4.0 * PI * PI;

/// Marks a `PointLight` that an effect gives, and holds the camera whose viewer has it.
///
/// The plug-in spawns and despawns these entities, and an entity may stand for another light in the next frame. It sets
/// each one's position, colour, intensity and range, and leaves the rest, such as shadows, to the game.
#[derive(Component, Debug)]
#[relationship(relationship_target = EffectLights)]
pub struct EffectLight(pub Entity);

/// The [`EffectLight`]s of a camera.
#[derive(Component, Debug)]
#[relationship_target(relationship = EffectLight, linked_spawn)]
pub struct EffectLights(Vec<Entity>);

/// Gives each viewer as many entities as it has lights, and sets them.
pub(crate) fn place_lights(
    mut commands: Commands,
    mut viewers: Query<(Entity, &mut EmberlineViewer, &GlobalTransform, Option<&Exposure>, Option<&EffectLights>)>,
    mut lights: Query<(&mut PointLight, &mut Transform, &mut GlobalTransform), Without<EmberlineViewer>>,
) {
    let _span = debug_span!("place_lights").entered();
    for (camera, mut viewer, eye, exposure, entities) in &mut viewers {
        let limit = viewer.lights_max;
        keep_strongest(&mut viewer.lights, eye.translation(), limit);
        let exposure = exposure.copied().unwrap_or_default();

        let mut unused = entities.into_iter().flat_map(EffectLights::iter);
        for light in &viewer.lights {
            // Transforms have been propagated already, so both are set here.
            let place = Transform::from_translation(translation_of(light.position));
            if let Some(entity) = unused.next()
                && let Ok((mut point_light, mut transform, mut global_transform)) = lights.get_mut(entity)
            {
                *point_light = shining_as(light, exposure, *point_light);
                *transform = place;
                *global_transform = place.into();
            } else {
                let point_light = shining_as(light, exposure, PointLight::default());
                commands.spawn((EffectLight(camera), point_light, place, GlobalTransform::from(place)));
            }
        }
        for entity in unused {
            commands.entity(entity).despawn();
        }
    }
}

/// Puts out the lights of a camera that stays, but has lost its viewer.
pub(crate) fn despawn_lights(
    removal: On<Remove, EmberlineViewer>,
    cameras: Query<&EffectLights>,
    mut commands: Commands,
) {
    for light in cameras.get(removal.entity).into_iter().flat_map(EffectLights::iter) {
        commands.entity(light).try_despawn();
    }
}

/// Keeps the lights that are strongest for their distance from the eye.
fn keep_strongest(lights: &mut Vec<embed::PointLight>, eye: Vec3, limit: usize) {
    if lights.len() > limit {
        let weight =
            |light: &embed::PointLight| light.strength / (1.0 + translation_of(light.position).distance_squared(eye));
        lights.sort_by(|first, second| weight(second).total_cmp(&weight(first)));
        lights.truncate(limit);
    }
}

/// An effect's strength says how bright a surface looks, so the camera's exposure is divided out of it.
fn shining_as(light: &embed::PointLight, exposure: Exposure, rest: PointLight) -> PointLight {
    PointLight {
        color: Color::srgb_from_array(light.color.to_array()),
        intensity: light.strength * LUMENS_PER_STRENGTH / exposure.exposure(),
        range: light.range,
        ..rest
    }
}

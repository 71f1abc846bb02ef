//! The changes that a test makes to the game's world.

use bevy::camera::{Hdr, RenderTarget, Viewport};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use emberline_bevy::prelude::*;
use serde::Deserialize;

/// The image that the camera draws into.
#[derive(Resource)]
pub struct Canvas(pub Handle<Image>);

/// Marks what a test has spawned, with the name that it knows it by.
#[derive(Component)]
struct Prop(String);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// Despawns all that there is, and spawns the prop `camera`.
    Begin(CameraSettings),
    /// Gives the camera a viewer of the stage at this URL.
    Connect(String),
    /// Takes the camera's viewer away.
    Disconnect,
    /// Spawns a box. Its colour is gamma-encoded, and it is transparent if its alpha is below 1.
    Cuboid {
        name: String,
        center: [f32; 3],
        size: [f32; 3],
        color: [f32; 4],
        is_lit: bool,
    },
    Owner {
        name: String,
        id: u64,
        position: [f32; 3],
    },
    Play {
        name: String,
        effect: String,
        key: u64,
        position: [f32; 3],
    },
    Move {
        name: String,
        position: [f32; 3],
    },
    Despawn(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraSettings {
    size: [u32; 2],
    position: [f32; 3],
    target: [f32; 3],
    fov_y: f32,
    background: [f32; 3],
    #[serde(default)]
    features: Vec<Feature>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Feature {
    Msaa,
    Hdr,
    Bloom,
    Orthographic,
    /// The camera draws into the bottom right quarter of the canvas.
    Inset,
}

impl Edit {
    pub fn apply(self, world: &mut World) -> Result {
        match self {
            Self::Begin(settings) => begin(world, settings),
            Self::Connect(url) => _ = prop(world, "camera")?.insert(EmberlineViewer::connect(&url)?),
            Self::Disconnect => _ = prop(world, "camera")?.remove::<EmberlineViewer>(),
            Self::Cuboid { name, center, size, color, is_lit } => {
                let mesh = world.add_asset::<Mesh>(Cuboid::from_size(size.into()));
                let color = Color::from(Srgba::from_f32_array(color));
                let material = world.add_asset(StandardMaterial { unlit: !is_lit, reflectance: 0.0, ..color.into() });
                world.spawn((Prop(name), at(center), Mesh3d(mesh), MeshMaterial3d::<StandardMaterial>(material)));
            }
            Self::Owner { name, id, position } => _ = world.spawn((Prop(name), at(position), EffectOwner(id))),
            Self::Play { name, effect, key, position } => {
                world.spawn((Prop(name), at(position), LocalEffect::new(effect, key)));
            }
            Self::Move { name, position } => _ = prop(world, &name)?.insert(at(position)),
            Self::Despawn(name) => prop(world, &name)?.despawn(),
        }
        Ok(())
    }
}

fn at(position: [f32; 3]) -> Transform {
    Transform::from_translation(position.into())
}

fn prop<'w>(world: &'w mut World, name: &str) -> Result<EntityWorldMut<'w>> {
    let found = world.query::<(Entity, &Prop)>().iter(world).find(|(_, prop)| prop.0 == name);
    let (entity, _) = found.ok_or_else(|| format!("there is no prop {name:?}"))?;
    Ok(world.entity_mut(entity))
}

fn begin(world: &mut World, settings: CameraSettings) {
    for entity in world.query_filtered::<Entity, With<Prop>>().iter(world).collect::<Vec<_>>() {
        world.despawn(entity);
    }
    let [width, height] = settings.size;
    let canvas = world.add_asset(Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None));
    world.insert_resource(Canvas(canvas.clone()));
    world.insert_resource(ClearColor(Color::srgb_from_array(settings.background)));
    world.insert_resource(GlobalAmbientLight::NONE);

    let mut camera = world.spawn((
        Prop("camera".into()),
        Camera3d::default(),
        RenderTarget::from(canvas),
        Projection::from(PerspectiveProjection { fov: settings.fov_y, ..default() }),
        at(settings.position).looking_at(settings.target.into(), Vec3::Y),
        // The native viewer has none of these.
        (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
    ));
    for feature in settings.features {
        match feature {
            Feature::Msaa => camera.insert(Msaa::Sample4),
            Feature::Hdr => camera.insert(Hdr),
            Feature::Bloom => camera.insert(Bloom::NATURAL),
            Feature::Inset => {
                let half = UVec2::from(settings.size) / 2;
                let viewport = Viewport { physical_position: half, physical_size: half, ..default() };
                camera.insert(Camera { viewport: Some(viewport), ..default() })
            }
            Feature::Orthographic => camera.insert(Projection::from(OrthographicProjection::default_3d())),
        };
    }
}

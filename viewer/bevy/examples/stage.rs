//! Shows a stage's effects behind a wall, with bloom. Owner 1's effects follow a hero who walks in a circle.
//!
//! ```sh
//! emberline serve                     # prints the URL; leave it running
//! echo '{"spawn": {"effect": "campfire"}}' | emberline send "$URL" -
//! cargo run --release --example stage -- "$URL"
//! ```

use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use emberline_bevy::prelude::*;

/// The game server's id for the hero.
const HERO: u64 = 1;
const WALK_RADIUS_METRES: f32 = 4.0;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, EmberlinePlugin))
        .add_systems(Startup, (spawn_camera, spawn_level))
        .add_systems(Update, (walk, hear))
        .run()
}

fn spawn_camera(mut commands: Commands) -> Result {
    let url = std::env::args().nth(1).ok_or("give the URL that `emberline serve` prints")?;
    commands.spawn((
        Camera3d::default(),
        Bloom::NATURAL,
        Transform::from_xyz(0.0, 7.0, 18.0).looking_at(Vec3::Y, Vec3::Y),
        EmberlineViewer::connect(&url)?,
    ));
    Ok(())
}

fn spawn_level(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let stone = MeshMaterial3d(materials.add(Color::srgb(0.3, 0.3, 0.32)));
    let ground = Mesh3d(meshes.add(Plane3d::default().mesh().size(100.0, 100.0)));
    let wall = Mesh3d(meshes.add(Cuboid::new(4.0, 3.0, 0.4)));
    let hero = Mesh3d(meshes.add(Capsule3d::new(0.3, 1.2).mesh().build().translated_by(0.9 * Vec3::Y)));
    commands.spawn((ground, stone.clone()));
    commands.spawn((wall, stone.clone(), Transform::from_xyz(-3.0, 1.5, 7.0)));
    commands.spawn((hero, stone, EffectOwner(HERO)));

    let dusk = DirectionalLight { illuminance: 1000.0, ..default() };
    commands.spawn((dusk, Transform::from_xyz(1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn walk(mut hero: Single<&mut Transform, With<EffectOwner>>, time: Res<Time>) {
    hero.translation = Quat::from_rotation_y(time.elapsed_secs()) * Vec3::X * WALK_RADIUS_METRES;
}

/// A real game would spawn an `AudioPlayer` here.
fn hear(mut cues: MessageReader<SoundCue>) {
    for cue in cues.read() {
        info!("{} sounds at {}", cue.sound, cue.position);
    }
}

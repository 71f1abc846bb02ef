//! Effects inside a game.
//!
//! | the game renders with | it uses | features | full example |
//! | --- | --- | --- | --- |
//! | wgpu | [`Effects`], which draws into the game's own frame | `gpu` and `quic` | `wgpu-host` |
//! | anything else | [`Vertices`], which gives it triangles | `quic`, which links no graphics library | `own-renderer` |
//! | anything else, over a connection of its own | [`Follower`], which is the same with no socket | none | |
//!
//! The first two connect by themselves, on a thread of their own, and again whenever the connection is lost. No call waits for the
//! network.
//!
//! # Into a wgpu frame
//! Connect once, on the game's own device. Then, in each frame, submit the game's scene and draw the effects over it.
//!
//! ```no_run
//! # #[cfg(feature = "gpu")]
//! # mod example {
//! use emberline_viewer::embed::{DVec3, Effects, Options, Quat, Shot};
//! use emberline_viewer::{Camera, Error, Gpu, HostDepth, Target};
//!
//! /// The game server's id for the player's character.
//! const HERO: u64 = 1;
//!
//! fn connect(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Result<Effects, Error> {
//!     let gpu = Gpu::adopt(adapter, device, queue);
//!     let color_format = wgpu::TextureFormat::Rgba8Unorm;
//!     Effects::connect("emberline://effects.example:4433/main", Options::default(), &gpu, color_format)
//! }
//!
//! fn draw_effects(
//!     effects: &mut Effects,
//!     target: Target<'_>,
//!     camera: Camera,
//!     hero_position: DVec3,
//!     game_time: f64,
//! ) -> Result<(), Error> {
//!     // This keeps an aura on the hero, wherever the game draws him.
//!     effects.set_owner_pose(HERO, Some((hero_position, Quat::IDENTITY)));
//!
//!     // The game's depth hides effects, so the renderer must know how the game projects it.
//!     let depth = HostDepth { near: 0.1, far: 200.0, reversed: false };
//!     effects.draw(target, depth, Shot { camera, game_time: Some(game_time) })?;
//!
//!     for notice in effects.take_notices() {
//!         eprintln!("{notice}");
//!     }
//!     Ok(())
//! }
//! # }
//! # fn main() {}
//! ```
//!
//! # With another renderer
//! [`Vertices::draw_list`] gives each frame as a [`DrawList`], which comes with its shaders in GLSL and WGSL, so that the
//! game has only to bind and draw. The packages for three.js, Bevy and C do that.
//!
//! For a game with shaders of its own, each frame is one list of vertices, one list of indices, and the draws that
//! slice it, in drawing order. The game keeps the textures, each of which comes once.
//!
//! ```no_run
//! use std::collections::HashMap;
//!
//! use emberline_viewer::Orbit;
//! use emberline_viewer::embed::{Options, Shot, Vertices};
//! # use emberline_viewer::embed::{Blend, UploadVertex};
//! # fn upload_texture(_: &image::RgbaImage) -> u32 { 0 }
//! # fn draw_triangles(_: &[UploadVertex], _: &[u32], _: u32, _: Blend) {}
//!
//! # fn main() -> Result<(), emberline_viewer::Error> {
//! let mut stage = Vertices::connect("emberline://effects.example:4433/main", Options::default())?;
//! let mut textures = HashMap::new();
//! loop {
//!     for (hash, asset) in stage.take_assets() {
//!         if let Ok(asset) = asset
//!             && let Some(image) = asset.images().next()
//!         {
//!             textures.insert(hash, upload_texture(image));
//!         }
//!     }
//!
//!     let shot = Shot { camera: Orbit::default().camera(), game_time: None };
//!     let frame = stage.expand(shot, 16.0 / 9.0)?;
//!     for (draw, range) in frame.draws() {
//!         // A draw is left out until its texture has come.
//!         let Some(&texture) = textures.get(&draw.texture) else { continue };
//!         let indices = &frame.indices[range.start as usize..range.end as usize];
//!         draw_triangles(frame.vertices, indices, texture, draw.blend);
//!     }
//! }
//! # }
//! ```

#[cfg(feature = "quic")]
mod connection;
mod draw_list;
#[cfg(all(feature = "gpu", feature = "quic"))]
mod effects;
mod fetches;
mod follower;
mod hearing;
mod options;
#[cfg(feature = "quic")]
mod vertices;
mod viewing;

pub use emberline_codec::{LocalPlay, LocalPlayError, PointLight, tinted};
pub use emberline_lane::{Blend, Draw, UploadVertex};
pub use emberline_proto::{AssetHash, v1};
pub use glam::{DQuat, DVec3, Mat4, Quat, Vec3, Vec4};

pub use self::draw_list::{
    Attribute, Batch, Change, DRAW_VECTORS_MAX, DetailedVertex, DrawList, FRAME_VECTORS, Glsl, HostView, Layout,
    Output, Program, ProgramId, Sampler, TextureBinding, TextureId, Wrap,
};
#[cfg(all(feature = "gpu", feature = "quic"))]
pub use self::effects::Effects;
pub use self::follower::Follower;
#[cfg(feature = "quic")]
pub use self::options::Options;
pub use self::options::Shot;
#[cfg(feature = "quic")]
pub use self::vertices::Vertices;
pub use crate::shading::blend::{BlendComponent, BlendFactor, BlendOperation, BlendState};

//! Rules of drawing, checked on real pixels. With no graphics adapter these tests fail; they never skip.

mod blends;
mod cost;
mod families;
mod fog;
#[path = "../../engine/pose/tests/models/file.rs"]
#[expect(dead_code, reason = "the pose crate's own tests use the rest")]
mod gltf;
mod imported;
mod loading;
mod models;
mod optics;
mod outlines;
mod particles;
mod paths;
mod post;
mod probes;
mod residency;
mod samples;
mod scenery;
mod scripted;
mod shapes;
mod weather;

use std::sync::{Arc, LazyLock};

use emberline_codec::{Moment, Replica};
use emberline_effects::{Effect, Library};
use emberline_lane::{Atmosphere, DrawBuilder, Lane, Vertex, ViewId};
use emberline_proto::v1::{Event, LaneCounters, Spawn};
use emberline_proto::{AssetHash, Tick, TickRate, framing};
use emberline_sim::{Loopback, Options, Sender, Stage};
use emberline_viewer::{Backdrop, Camera, Gpu, Offscreen, Path, Renderer, Scene};
use glam::{DVec3, Quat, Vec4};
use image::{Rgba, RgbaImage};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

/// At the origin, looking along −Z with a right angle of view: at depth `d`, the picture's edges are at ±`d`.
const CAMERA: Camera =
    Camera { position: DVec3::ZERO, rotation: Quat::IDENTITY, fov_y: std::f32::consts::FRAC_PI_2, far: 0.0 };

fn scene_on(background: Vec4) -> Scene {
    Scene {
        camera: CAMERA,
        camera_velocity: glam::Vec3::ZERO,
        atmosphere: Atmosphere::default(),
        backdrop: Backdrop::Plain(background.into()),
    }
}

fn looking(eye: impl Into<DVec3>, at: impl Into<DVec3>) -> Camera {
    let (position, at) = (eye.into(), at.into());
    let ahead = (at - position).normalize().as_vec3();
    let rotation = Quat::from_rotation_y((-ahead.x).atan2(-ahead.z)) * Quat::from_rotation_x(ahead.y.asin());
    Camera { position, rotation, fov_y: 1.0, far: 0.0 }
}

/// Soft grey ground 32 m square about a point, with a corner every metre.
fn terrain_of(centre: DVec3, height: impl Fn(f32, f32) -> f32) -> emberline_proto::v1::Terrain {
    use emberline_proto::v1::{HeightMap, Terrain, terrain::Shape};
    let heights = (0..33 * 33).map(|at| height((at % 33 - 16) as f32, (at / 33 - 16) as f32)).collect();
    let (shape, corner) = (
        Some(Shape::HeightMap(HeightMap { columns: 33, spacing: 1.0, heights })),
        centre - DVec3::new(16.0, 0.0, 16.0),
    );
    Terrain { id: 1, position: Some(corner.into()), shape, colors: vec![0.5; 3], soft: true, hidden: false }
}

/// Draws lane geometry into a small picture.
struct Easel {
    renderer: Renderer,
    offscreen: Offscreen,
}

impl Easel {
    fn new() -> Self {
        let mut renderer = Renderer::new(&GPU, Offscreen::FORMAT, Path::Lane);
        *renderer.lane() = Lane::default().strict();
        let mut easel = Self { renderer, offscreen: Offscreen::new(&GPU, [8, 8]).unwrap() };
        easel.texture([255; 4]);
        easel
    }

    /// Makes a texture of one colour resident.
    fn texture(&mut self, texel: [u8; 4]) -> AssetHash {
        let hash = AssetHash::of_texture(&texel);
        self.renderer.add_texture(hash, &RgbaImage::from_pixel(2, 2, Rgba(texel)).into()).unwrap();
        hash
    }

    /// Returns a pixel well off the picture's centre, where planar depth and distance differ.
    fn paint(&mut self, scene: &Scene, produce: impl FnOnce(&mut Lane)) -> Vec4 {
        self.renderer.begin(Tick(1));
        produce(self.renderer.lane());
        self.renderer.draw(self.offscreen.target(), scene).unwrap();
        Vec4::from(self.offscreen.read().unwrap().get_pixel(1, 2).0.map(f32::from)) / 255.0
    }
}

fn white(lane: &mut Lane) -> DrawBuilder<'_> {
    lane.begin("test", ViewId(0), AssetHash::of_texture(&[255; 4]))
}

/// Commits a quad that fills the view at `depth`.
fn wall(mut draw: DrawBuilder<'_>, depth: f32, color: Vec4) {
    let corner =
        |[x, y]: [f32; 2]| Vertex { position: [x * depth, y * depth, -depth], uv: [0.5; 2], color: color.into() };
    draw.extend([[-2.0, 2.0], [2.0, 2.0], [2.0, -2.0], [-2.0, -2.0]].map(corner));
    draw.quads();
}

#[track_caller]
fn assert_color(actual: Vec4, expected: Vec4, what: impl std::fmt::Debug) {
    let expected = expected.clamp(Vec4::ZERO, Vec4::ONE);
    assert!((actual - expected).abs().max_element() <= 1.6 / 255.0, "{what:?}: {actual} is not {expected}");
}

/// A stage drawn by both paths, each from its own replica of the stream.
struct Studio {
    library: Arc<Library>,
    stream: Loopback,
    /// The GPU path, then the lane path.
    paths: [(Renderer, Replica); 2],
    offscreen: Offscreen,
}

impl Studio {
    fn new(library: Library, size: [u32; 2]) -> Self {
        assert!(GPU.has_compute(), "{} cannot run the GPU path", GPU.name());
        let library = Arc::new(library);
        let paths = [Path::Gpu, Path::Lane].map(|path| {
            let mut renderer = Renderer::new(&GPU, Offscreen::FORMAT, path);
            *renderer.lane() = Lane::default().strict();
            (renderer, Replica::default())
        });
        Self {
            stream: Loopback::new(Stage::new(library.clone(), Options::default())),
            library,
            paths,
            offscreen: Offscreen::new(&GPU, size).unwrap(),
        }
    }

    /// Plays one effect at `position`, whose texture is `solid` unless it names `cells.png`: red, green, blue and white.
    fn playing(emitter: &str, position: impl Into<DVec3>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let cells = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
        RgbaImage::from_fn(64, 64, |x, y| Rgba(cells[(x / 32 + y / 32 * 2) as usize]))
            .save(folder.path().join("cells.png"))
            .unwrap();
        let texture = if emitter.contains("cells.png") { "" } else { "draw.texture = 'solid'" };
        std::fs::write(folder.path().join("test.toml"), format!("version = 1\n[[emitter]]\n{texture}\n{emitter}"))
            .unwrap();
        let mut library = Library::default();
        library.insert(Effect::read(&folder.path().join("test.toml")).unwrap());
        let mut studio = Self::new(library, [100, 100]);
        studio.send(Spawn::new(1, "test", position));
        studio.run(1);
        studio
    }

    /// An empty stage whose one effect, `test`, has these lines after its version.
    fn with(text: &str, size: [u32; 2]) -> Self {
        let mut library = Library::default();
        library.insert(
            Effect::from_toml("test", &format!("version = 1\n{text}")).unwrap_or_else(|error| panic!("{error}")),
        );
        Self::new(library, size)
    }

    /// The vertices that the lane path writes for a scene, draw by draw.
    fn dump(&mut self, scene: &Scene, ticks: f32) -> Vec<emberline_lane::probe::DumpedDraw> {
        self.paths[1].0.set_probes(emberline_viewer::Probes { depth_dump: true, ..Default::default() });
        self.draw(scene, ticks);
        let (renderer, replica) = &mut self.paths[1];
        renderer.findings(replica, &scene.camera).unwrap().depth_dump.unwrap()
    }

    fn send(&mut self, event: impl Into<Event>) {
        self.stream.stage.apply(&Sender::default(), &event.into()).unwrap();
    }

    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            let frame =
                framing::decode::<emberline_proto::v1::Frame>(&mut self.stream.step().unwrap().into(), usize::MAX)
                    .unwrap();
            for (_, replica) in &mut self.paths {
                frame.iter().for_each(|frame| replica.apply(frame.clone()).unwrap());
            }
        }
    }

    /// Each path's picture, `ticks` after the stage's tick, and what it cost.
    fn draw(&mut self, scene: &Scene, ticks: f32) -> [(RgbaImage, LaneCounters); 2] {
        self.paths.each_mut().map(|(renderer, replica)| {
            let moment = Moment {
                ticks: ticks + (self.stream.stage.tick().0 - replica.tick().unwrap().0) as f32,
                rate: TickRate::default(),
            };
            renderer.load_assets(replica, |hash| self.library.asset(hash)).unwrap();
            let counters = renderer.draw_replica(replica, moment, self.offscreen.target(), scene).unwrap();
            (self.offscreen.read().unwrap(), counters)
        })
    }

    /// Each path's picture on black.
    fn pictures(&mut self, camera: Camera) -> [RgbaImage; 2] {
        self.draw(&Scene { camera, ..scene_on(Vec4::W) }, 0.0).map(|(picture, _)| picture)
    }
}

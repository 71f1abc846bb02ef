//! A real-time renderer whose assets come only when a test says so, and libraries for it.

use std::time::Duration;

use emberline_proto::v1::{Kill, Model};
use emberline_viewer::{Asset, Budgets, Category, Notice, Usage};

use super::*;

pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];

/// A folder of files, read as a library.
pub struct Shelf(tempfile::TempDir);

impl Shelf {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    pub fn effect(self, name: &str, text: &str) -> Self {
        self.file(&format!("{name}.toml"), format!("version = 1\n{text}"))
    }

    /// An effect that is one steady square 2 m across, with a texture of its own of one colour.
    pub fn square(self, name: &str, [width, height]: [u32; 2], [red, green, blue]: [u8; 3]) -> Self {
        RgbaImage::from_pixel(width, height, Rgba([red, green, blue, 255]))
            .save(self.0.path().join(format!("{name}.png")))
            .unwrap();
        let draw = format!("draw = {{ texture = '{name}.png', blend = 'opaque', unlit = true }}");
        self.effect(
            name,
            &format!("[[emitter]]\nemit.burst = 1\nbirth = {{ life = 3600, speed = 0, size = 1 }}\n{draw}"),
        )
    }

    pub fn library(&self) -> Library {
        let mut library = Library::default();
        emberline_effects::effect_files(self.0.path()).into_iter().for_each(|read| library.insert(read.unwrap().1));
        library
    }
}

/// The usual budgets, with no limit on time, so that what a frame does is the same on any machine.
pub fn budgets(change: impl FnOnce(&mut Budgets)) -> Budgets {
    let mut budgets = Budgets::default();
    (budgets.pace.time, budgets.pace.waiting_time) = (Duration::MAX, Duration::MAX);
    change(&mut budgets);
    budgets
}

/// Its picture is 100 pixels square. Things stand at a depth of 10 m, where a pixel is 0.2 m.
pub struct Loader {
    pub library: Arc<Library>,
    pub stream: Loopback,
    pub replica: Replica,
    pub renderer: Renderer,
    pub offscreen: Offscreen,
    pub scene: Scene,
    pub counters: LaneCounters,
}

pub fn spot(x: f64, y: f64) -> DVec3 {
    DVec3::new(x, y, -10.0)
}

impl Loader {
    pub fn new(library: Library, budgets: Budgets) -> Self {
        let library = Arc::new(library);
        Self {
            stream: Loopback::new(Stage::new(library.clone(), Options::default())),
            library,
            replica: Replica::default(),
            renderer: Renderer::paced(&GPU, Offscreen::FORMAT, Path::Gpu, budgets),
            offscreen: Offscreen::new(&GPU, [100, 100]).unwrap(),
            scene: scene_on(Vec4::W),
            counters: LaneCounters::default(),
        }
    }

    pub fn of(shelf: &Shelf) -> Self {
        Self::new(shelf.library(), budgets(|_| {}))
    }

    pub fn send(&mut self, event: impl Into<Event>) -> &mut Self {
        self.stream.stage.apply(&Sender::default(), &event.into()).unwrap();
        self
    }

    pub fn spawn(&mut self, id: u64, effect: &str, x: f64) -> &mut Self {
        self.send(Spawn::new(id, effect, spot(x, 0.0)))
    }

    pub fn place(&mut self, id: u64, url: &str, x: f64) -> &mut Self {
        self.send(Model::at(id, url, spot(x, 0.0)))
    }

    pub fn kill(&mut self, id: u64) -> &mut Self {
        self.send(Kill { id })
    }

    /// Runs some ticks, and draws one frame.
    pub fn run(&mut self, ticks: usize) -> &mut Self {
        for _ in 0..ticks {
            let frame =
                framing::decode::<emberline_proto::v1::Frame>(&mut self.stream.step().unwrap().into(), usize::MAX);
            frame.unwrap().into_iter().for_each(|frame| self.replica.apply(frame).unwrap());
        }
        let ticks = (self.stream.stage.tick().0 - self.replica.tick().unwrap().0) as f32;
        let moment = Moment { ticks, rate: TickRate::default() };
        self.counters =
            self.renderer.draw_replica(&mut self.replica, moment, self.offscreen.target(), &self.scene).unwrap();
        GPU.finish().unwrap();
        self
    }

    pub fn requests(&mut self) -> Vec<AssetHash> {
        self.renderer.take_requests(usize::MAX)
    }

    pub fn supply(&mut self, hash: AssetHash) {
        self.renderer.supply(hash, Asset::decode(hash, self.library.asset(hash).unwrap()));
    }

    /// Runs a tick, and then draws and answers requests until nothing more is to come. Returns how many there were.
    pub fn settle(&mut self) -> usize {
        let mut asked = 0;
        self.run(1);
        for _ in 0..100_000 {
            let requests = self.requests();
            if requests.is_empty() && self.renderer.is_ready() && !self.renderer.wants_frame() {
                return asked;
            }
            asked += requests.len();
            requests.into_iter().for_each(|hash| self.supply(hash));
            self.run(0);
        }
        panic!("the renderer never came to rest");
    }

    /// What the last frame shows at a point 10 m away.
    pub fn color(&self, x: f64, y: f64) -> [u8; 3] {
        let [red, green, blue, _] =
            self.offscreen.read().unwrap().get_pixel((50.0 + 5.0 * x) as u32, (50.0 - 5.0 * y) as u32).0;
        [red, green, blue]
    }

    pub fn usage(&self, category: Category) -> Usage {
        self.renderer.memory_account().usage(category)
    }

    pub fn notices(&mut self) -> Vec<Notice> {
        self.renderer.take_notices()
    }
}

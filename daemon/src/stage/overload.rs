//! Stages that are asked for more than they may hold, in virtual time.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::{self, refusal};
use emberline_recording::{Destination, tools};
use tokio::time::{advance, sleep};

use super::tests::{send, status_of};
use super::{StageHandle, Ticker};
use crate::stages::Stages;
use crate::{Audit, BudgetLimit, Config, Health, Limits, Recording};

const MIB: usize = 1 << 20;
const TICK: Duration = Duration::from_micros(16_667);

/// The machine's speed must not decide a test, so time sets no budget here.
fn config(stage_bytes_max: usize, daemon_bytes_max: usize) -> Config {
    let spinning = "birth = { life = 30, size = 0.1 }\nanimate = { rotation.z.speed = 1, position.x = [-1, 1] }";
    let level = |depth: usize| {
        let table = ".child".repeat(depth);
        format!("[[emitter{table}]]\nemit = {{ initial = 5, max_live = 100000 }}\n{spinning}\n")
    };
    let effects = [
        ("tree", (0..20).map(level).collect()),
        ("drip", "[[emitter]]\nemit.rate = 60\nbirth = { life = 1, speed = 1 }\ndraw.texture = 'solid'".into()),
        ("pile", format!("[[emitter]]\nemit.initial = 10000\n{spinning}")),
    ];
    let mut library = Library::default();
    for (name, emitters) in effects {
        library.insert(Effect::from_toml(name, &format!("version = 1\n{emitters}")).unwrap());
    }
    let limits = Limits { stage_bytes_max, daemon_bytes_max, tick_percent_max: 0, ..Limits::default() };
    Config { limits, threads: 1, ..Config::new(Arc::new(library)) }
}

fn spawn(effect: &str) -> v1::Event {
    v1::Spawn::new(0, effect, [0.0; 3]).into()
}

#[tokio::test(start_paused = true)]
async fn plays_that_pile_up_are_shed_within_the_stages_bytes_and_closing_frees_them() {
    let stages = Arc::new(Stages::new(config(4 * MIB, 64 * MIB)).unwrap());
    let stage = stages.create_or_join("main").unwrap();
    for sequence in 1..=40 {
        let refusals = send(&stage, sequence, vec![spawn("pile")]).await.refusals;
        assert!(refusals.iter().all(|refusal| refusal.reason() == refusal::Reason::Limit), "{refusals:?}");
        sleep(TICK).await;
        assert!(status_of(&stages, "main").particle_bytes <= 4 * MIB);
    }
    let status = status_of(&stages, "main");
    assert!(status.particle_bytes > MIB && status.particles_shed > 0, "{status:?}");
    assert!(status.troubles.contains(&"shedding-emitters") && status.faults == 0, "{status:?}");

    send(&stage, 41, vec![v1::CloseStage {}.into()]).await;
    stage.ended().await;
    assert!(stages.capacity.bytes() == 0 && stages.capacity.take_freed(MIB));
}

#[tokio::test(start_paused = true)]
async fn one_spawn_of_a_tree_that_cannot_fit_is_cut_short_within_its_tick_and_the_stage_goes_on() {
    let stages = Arc::new(Stages::new(config(16 * MIB, 64 * MIB)).unwrap());
    let stage = stages.create_or_join("main").unwrap();
    // Its twenty levels ask for over a million particles at once.
    assert_eq!(send(&stage, 1, vec![spawn("drip"), spawn("tree")]).await.refusals, []);
    for _ in 0..70 {
        sleep(TICK).await;
        assert!(status_of(&stages, "main").particle_bytes <= 16 * MIB);
    }
    let status = status_of(&stages, "main");
    assert!(status.births_over_budget > 0 && status.particles_shed > 0, "{status:?}");
    assert_eq!((status.particles, status.faults, status.health), (60, 0, Health::Warning));
}

#[tokio::test(start_paused = true)]
async fn large_stages_share_the_daemons_bytes_and_a_small_one_beside_them_loses_nothing() {
    let stages = Arc::new(Stages::new(config(4 * MIB, 5 * MIB)).unwrap());
    let [small, first, second] = ["small", "first", "second"].map(|name| stages.create_or_join(name).unwrap());
    send(&small, 1, vec![spawn("drip")]).await;
    for sequence in 1..=30 {
        tokio::join!(send(&first, sequence, vec![spawn("pile")]), send(&second, sequence, vec![spawn("pile")]));
    }
    sleep(Duration::from_secs(1)).await;
    assert!(stages.capacity.bytes() <= 5 * MIB);
    for name in ["first", "second"] {
        let status = status_of(&stages, name);
        assert_eq!(status.budget_limit, BudgetLimit::DaemonBytesMax);
        assert!(status.budget_bytes > 2 * MIB && status.troubles.contains(&"short-of-memory"), "{status:?}");
    }
    let status = status_of(&stages, "small");
    assert_eq!((status.particles, status.particles_shed, status.health), (60, 0, Health::Ok));
}

#[tokio::test(start_paused = true)]
async fn a_budget_is_refused_from_a_game_server_and_the_daemons_own_is_simulated_again() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let recording = Some(Recording::new(Destination::File(file.path().into())));
    let stages = Arc::new(Stages::new(Config { recording, ..config(64 * MIB, 2 * MIB) }).unwrap());
    let stage = stages.create_or_join("main").unwrap();
    let refusals = send(&stage, 1, vec![v1::Budget { bytes_max: None }.into()]).await.refusals;
    assert_eq!(refusals[0].reason(), refusal::Reason::UnknownEvent);
    for sequence in 2..=20 {
        send(&stage, sequence, vec![spawn("pile")]).await;
    }
    sleep(TICK).await;
    assert!(status_of(&stages, "main").particles_shed > 0);
    stages.stopping.cancel();
    stages.tasks.close();
    stages.tasks.wait().await;

    let recording = emberline_recording::Recording::open(file.path()).unwrap();
    assert_eq!(recording.description().bytes_max, 64 * MIB);
    let mut audit = Audit::new(stages.config.library.clone(), recording.description());
    assert_eq!(tools::verify(&recording, |entry, state| audit.check(entry, state)).unwrap(), []);
    assert_eq!((audit.difference(), audit.ticks()), (None, recording.span().unwrap().1.0));
}

#[tokio::test(start_paused = true)]
async fn a_stage_that_is_stuck_in_a_tick_is_failing_and_a_quiet_one_beside_it_misses_none() {
    /// Its tick lasts until the sender is dropped.
    struct Stuck(mpsc::Receiver<()>);
    impl Ticker for Stuck {
        fn tick(&mut self, _: u64) -> bool {
            self.0.recv().is_ok()
        }
    }
    let stages = Arc::new(Stages::new(config(4 * MIB, 64 * MIB)).unwrap());
    let (release, held) = mpsc::channel();
    let (stuck, _commands) = StageHandle::new(&stages, "stuck".into(), None);
    stages.insert(stuck.clone());
    super::spawn(&stages, &stuck, Box::new(Stuck(held)));
    let _quiet = stages.create_or_join("quiet").unwrap();
    tokio::task::yield_now().await;

    // Virtual time stands still while a tick runs, so move it by hand. Timers round up to a millisecond.
    advance(Duration::from_millis(2)).await;
    for tick in 1..=90 {
        advance(TICK).await;
        while status_of(&stages, "quiet").tick < tick {
            tokio::task::yield_now().await;
        }
    }
    let status = status_of(&stages, "stuck");
    assert_eq!((status.health, status.troubles), (Health::Failing, vec!["stuck"]));
    let status = status_of(&stages, "quiet");
    assert_eq!((status.tick, status.ticks_slipped), (90, 0));
    drop(release);
}

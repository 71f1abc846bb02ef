//! Stages that are asked for more than they may hold, in virtual time.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::{self, refusal};
use emberline_recording::{Destination, tools};
use tokio::time::{advance, sleep};

use super::fixtures::{send, status_of, unstarted_stage};
use crate::audit::Audit;
use crate::config::{Config, Limits, Recording};
use crate::stage::runner::{self, Ticker};
use crate::stage::{StageContext, create_or_join};
use crate::telemetry::{BudgetLimit, Health};

const MIB: usize = 1 << 20;
/// The period of a tick at 60 a second, rounded up.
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
    let context = StageContext::new(config(4 * MIB, 64 * MIB), None);
    let stage = create_or_join(&context, "main").unwrap();
    for sequence in 1..=40 {
        let refusals = send(&stage, sequence, vec![spawn("pile")]).await.refusals;
        assert!(refusals.iter().all(|refusal| refusal.reason() == refusal::Reason::Limit), "{refusals:?}");
        sleep(TICK).await;
        assert!(status_of(&context, "main").simulation.bytes <= 4 * MIB);
    }
    let status = status_of(&context, "main");
    assert!(status.simulation.bytes > MIB, "{status:?}");
    assert!(status.simulation.particles_shed > 0, "{status:?}");
    assert!(status.troubles.contains(&"shedding-emitters"), "{status:?}");
    assert_eq!(status.simulation.notices, 0);

    send(&stage, 41, vec![v1::CloseStage {}.into()]).await;
    stage.ended().await;
    assert_eq!(context.capacity.bytes(), 0);
    assert!(context.capacity.take_freed(MIB));
}

#[tokio::test(start_paused = true)]
async fn one_spawn_of_a_tree_that_cannot_fit_is_cut_short_within_its_tick_and_the_stage_goes_on() {
    let context = StageContext::new(config(16 * MIB, 64 * MIB), None);
    let stage = create_or_join(&context, "main").unwrap();
    // Its twenty levels ask for over a million particles at once.
    assert_eq!(send(&stage, 1, vec![spawn("drip"), spawn("tree")]).await.refusals, []);
    for _ in 0..70 {
        sleep(TICK).await;
        assert!(status_of(&context, "main").simulation.bytes <= 16 * MIB);
    }
    let status = status_of(&context, "main");
    assert!(status.simulation.births_over_budget > 0, "{status:?}");
    assert!(status.simulation.particles_shed > 0, "{status:?}");
    assert_eq!(status.simulation.particles, 60);
    assert_eq!(status.simulation.notices, 0);
    assert_eq!(status.health, Health::Warning);
}

#[tokio::test(start_paused = true)]
async fn large_stages_share_the_daemons_bytes_and_a_small_one_beside_them_loses_nothing() {
    let context = StageContext::new(config(4 * MIB, 5 * MIB), None);
    let small = create_or_join(&context, "small").unwrap();
    let first = create_or_join(&context, "first").unwrap();
    let second = create_or_join(&context, "second").unwrap();
    send(&small, 1, vec![spawn("drip")]).await;
    for sequence in 1..=30 {
        tokio::join!(send(&first, sequence, vec![spawn("pile")]), send(&second, sequence, vec![spawn("pile")]));
    }
    sleep(Duration::from_secs(1)).await;
    assert!(context.capacity.bytes() <= 5 * MIB);
    for name in ["first", "second"] {
        let status = status_of(&context, name);
        assert_eq!(status.budget_limit, BudgetLimit::DaemonBytesMax);
        assert!(status.budget_bytes > 2 * MIB, "{status:?}");
        assert!(status.troubles.contains(&"short-of-memory"), "{status:?}");
    }
    let status = status_of(&context, "small");
    assert_eq!(status.simulation.particles, 60);
    assert_eq!(status.simulation.particles_shed, 0);
    assert_eq!(status.health, Health::Ok);
}

#[tokio::test(start_paused = true)]
async fn a_budget_is_refused_from_a_game_server_and_the_daemons_own_is_simulated_again() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let recording = Some(Recording::new(Destination::File(file.path().into())));
    let context = StageContext::new(Config { recording, ..config(64 * MIB, 2 * MIB) }, None);
    let stage = create_or_join(&context, "main").unwrap();
    let refusals = send(&stage, 1, vec![v1::Budget { bytes_max: None }.into()]).await.refusals;
    assert_eq!(refusals[0].reason(), refusal::Reason::UnknownEvent);
    for sequence in 2..=20 {
        send(&stage, sequence, vec![spawn("pile")]).await;
    }
    sleep(TICK).await;
    assert!(status_of(&context, "main").simulation.particles_shed > 0);
    context.stop().await;

    let recording = emberline_recording::Recording::open(file.path()).unwrap();
    assert_eq!(recording.description().bytes_max, 64 * MIB);
    let mut audit = Audit::new(context.config.library.clone(), recording.description());
    assert_eq!(tools::verify(&recording, |entry, state| audit.check(entry, state)).unwrap(), []);
    assert_eq!(audit.difference(), None);
    let (_, last_tick) = recording.span().unwrap();
    assert_eq!(audit.ticks(), last_tick.0);
}

#[tokio::test(start_paused = true)]
async fn a_stage_that_is_stuck_in_a_tick_is_failing_and_a_quiet_one_beside_it_misses_none() {
    /// Its tick lasts until the sender is dropped.
    struct Stuck(mpsc::Receiver<()>);
    impl Ticker for Stuck {
        fn has_new_work(&self) -> bool {
            true
        }

        fn tick(&mut self, _: u64) -> bool {
            self.0.recv().is_ok()
        }
    }
    let context = StageContext::new(config(4 * MIB, 64 * MIB), None);
    let (release, held) = mpsc::channel();
    let (stuck, _commands) = unstarted_stage(&context, "stuck");
    context.registry.insert(stuck.clone());
    runner::spawn(&context, &stuck, Box::new(Stuck(held)));
    let _quiet = create_or_join(&context, "quiet").unwrap();
    tokio::task::yield_now().await;

    // Virtual time stands still while a tick runs, so move it by hand. Timers round up to a millisecond.
    advance(Duration::from_millis(2)).await;
    for tick in 1..=90 {
        advance(TICK).await;
        while status_of(&context, "quiet").tick < tick {
            tokio::task::yield_now().await;
        }
    }
    let status = status_of(&context, "stuck");
    assert_eq!(status.health, Health::Failing);
    assert_eq!(status.troubles, ["stuck"]);
    let status = status_of(&context, "quiet");
    assert_eq!(status.tick, 90);
    assert_eq!(status.ticks_slipped, 0);
    drop(release);
}

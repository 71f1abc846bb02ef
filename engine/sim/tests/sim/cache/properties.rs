//! The stream's promises with the cache on, over random effects and histories.

use emberline_codec::{HeldVariants, Replica, VariantStore, ViewEncoder};
use emberline_proto::TickRate;
use emberline_proto::v1::{self, Event, Spawn, event::Kind};
use emberline_sim::{Engine, Loopback, Options, Stage, VariantCache, VectorUnit, Workers};
use proptest::prelude::*;

use super::fixture::{assert_same_particles, show, shown, with_variants};
use crate::harness::{Pair, View, apply_all};
use crate::random::{Case, config};

/// Returns a case whose stage is left alone in most ticks, and which casts again and again what it began with.
fn repetitive_case(seed: u64, ticks: usize) -> Case {
    let mut case = Case::new(seed, ticks);
    let opening: Vec<_> =
        case.history[0].iter().filter(|event| matches!(event.kind, Some(Kind::Spawn(_)))).cloned().collect();
    for (tick, events) in case.history.iter_mut().enumerate() {
        if tick % 40 > 8 {
            events.clear();
        }
        if tick % 20 == 10 {
            events.extend(opening.iter().cloned());
        }
    }
    case
}

fn with_seed(event: Event) -> Event {
    match event.kind {
        Some(Kind::Spawn(spawn)) => Spawn { seed: Some(5), ..spawn }.into(),
        _ => event,
    }
}

/// Returns the frame of each tick of a case.
fn stream_bytes(case: &Case, options: Options, cache: VariantCache) -> Vec<bytes::Bytes> {
    let mut stream = Loopback::new(Stage::with_cache(case.library.clone(), options, cache));
    let step = |events: &Vec<Event>| {
        apply_all(&mut stream.stage, events);
        stream.step().unwrap()
    };
    case.history.iter().map(step).collect()
}

/// Returns options under which a crowded case sheds, which keeps it quick and has plays shed too.
fn within_budget() -> Options {
    Options { particles_max: 1500, ..with_variants(2) }
}

/// Returns a view in which no source waits to enter.
fn whole_view() -> View {
    let mut view = View::of_everything();
    view.encoder = ViewEncoder::for_recording(TickRate::default(), usize::MAX);
    view
}

/// A viewer whose store holds little, and which tells the daemon what comes and goes.
struct ForgetfulViewer {
    view: View,
    store: VariantStore,
    held: HeldVariants,
}

impl ForgetfulViewer {
    fn new(store: VariantStore, held: HeldVariants) -> Self {
        let mut view = whole_view();
        view.replica = Replica::with_store(store.clone());
        view.encoder.trust(held.clone());
        Self { view, store, held }
    }

    fn follow(&mut self, stage: &Stage) {
        show(stage, &mut self.view);
        let news = self.store.take_news();
        let added = news.added.iter().map(|variant| variant.name().0).collect();
        self.held.update(&v1::HeldVariants { added, removed: news.removed.iter().map(|name| name.0).collect() });
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn every_tick_is_within_the_error_bound_of_the_same_seeds_stepped_plainly(seed: u64) {
        let case = repetitive_case(seed, 160);
        let mut pair = Pair::new(case.library, with_variants(8));
        for events in case.history {
            // Out of view a play goes on where a simulated emitter sleeps, so that rule is left off.
            for event in events.into_iter().filter(|event| !matches!(event.kind, Some(Kind::Rules(_)))) {
                // A play may outlast its simulation by a few ticks, so a late event may be taken by only one stage.
                let event = [with_seed(event)];
                apply_all(&mut pair.reference, &event);
                apply_all(&mut pair.stream.stage, &event);
            }
            pair.run(1);
        }
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn the_bytes_are_the_same_whatever_the_cache_holds_and_however_it_is_run(seed: u64) {
        let case = repetitive_case(seed, 160);
        let cache = VariantCache::default();
        let expected = stream_bytes(&case, within_budget(), cache.clone());
        prop_assert!(stream_bytes(&case, within_budget(), cache) == expected, "with a warm cache");
        prop_assert!(stream_bytes(&case, within_budget(), VariantCache::new(0)) == expected, "with all evicted at once");

        let engine = Engine::Tracks(VectorUnit::available()[0]);
        let other = Options { engine, workers: Some(Workers::new(3).unwrap()), parallel_particles_min: 0, ..within_budget() };
        prop_assert!(stream_bytes(&case, other, VariantCache::default()) == expected, "in scalar code on 3 threads");
    }

    #[test]
    fn a_viewer_that_joins_late_or_evicts_in_mid_play_shows_what_an_early_one_does(
        seed: u64,
        join_tick in 1..150_u64,
        store_bytes in 0..20_000_usize,
    ) {
        let case = repetitive_case(seed, 240);
        let mut stage = Stage::with_cache(case.library.clone(), within_budget(), VariantCache::new(store_bytes));
        let mut early = whole_view(); let mut late = whole_view();
        let mut forgetful = ForgetfulViewer::new(VariantStore::new(store_bytes), HeldVariants::default());
        for events in &case.history {
            apply_all(&mut stage, events);
            stage.step();
            show(&stage, &mut early);
            let expected = shown(&early.replica);
            if stage.tick().0 >= join_tick {
                show(&stage, &mut late);
                // Each places what a play has left behind from where it first saw the play, so they round apart.
                assert_same_particles(&shown(&late.replica), &expected, 0.001);
            }
            // Its stream restarts now and then, and from then on it depends on its store.
            if stage.tick().0.is_multiple_of(join_tick + 20) {
                forgetful = ForgetfulViewer::new(forgetful.store, forgetful.held);
            }
            forgetful.follow(&stage);
            assert_same_particles(&shown(&forgetful.view.replica), &expected, 0.001);
        }
        prop_assert_eq!(early.replica.take_variant_faults(), []);
    }
}

#[test]
fn the_random_cases_hit_miss_and_resume() {
    for is_seeded in [false, true] {
        let mut total = emberline_sim::Counters::default();
        for seed in 0..24 {
            let case = repetitive_case(seed, 160);
            let mut stage = Stage::new(case.library, within_budget());
            for events in case.history {
                let events: Vec<_> =
                    events.into_iter().map(|event| if is_seeded { with_seed(event) } else { event }).collect();
                apply_all(&mut stage, &events);
                stage.step();
            }
            total = total + stage.counters();
        }
        assert!(total.variant_hits > 20 && total.variant_misses > 10 && total.emitters_resumed > 5, "{total:?}");
    }
}

//! Owners' scripts: their order and timing, their calls, and their hooks.

use emberline_proto::v1::{Attach, Cue, Event, Kill, Owner, Play, Socket, Spawn, Stop, Trigger, refusal::Reason};
use glam::DVec3;

use crate::harness::{Pair, assert_close, assert_fills, assert_near, attached, spawn};

const FLAME: &str = "[[emitter]]\nemit.rate = 60\nbirth.life = 0.1";
/// Particles whose children outlive them.
const SMOKE: &str = "[[emitter]]
    emit.rate = 60
    birth.life = 0.05
    [[emitter.child]]
    emit = { when = 'death', burst = 1 }
    birth.life = 0.2";
/// A second owner, whose default script plays the sound `own`.
const OTHER_OWNER: &str = "default_script = 'own'
    [owner]
    [scripts]
    own = [{ at = 0, sound.name = 'own' }]
    back = [{ at = 0, call.script = 'test:a' }]";
/// An effect that the stream cannot carry.
const UNSENDABLE: &str = "tolerance = 0.0005
    [[emitter]]
    emit.burst = 1
    birth = { size = [1, 1000], spin = [0, 99], life = 3000 }";

/// Scripts that fill and empty an owner's slots.
const SLOT_SCRIPTS: &str = "
    flame = [{ at = 0, create = { effect = 'flame', slot = 1, part = 'hand', offset = [0, 0, 2] } }]
    smoke = [{ at = 0, create = { effect = 'smoke', slot = 1 } }]
    keep = [{ at = 0, blocking_create = { effect = 'flame', slot = 1 } }, { at = 0, sound.name = 'on' }]
    loose = [{ at = 0, create.effect = 'flame' }]
    stop = [{ at = 0, stop = 1 }]
    destroy = [{ at = 0, destroy = 1 }]
    nothing = [{ at = 0, stop = 0 }, { at = 0, destroy = 0 }, { at = 0, stop = 9 }, { at = 0, destroy = 9 }]";

/// Plays owner 1 at (1, 0, 0), from a file `test` with these scripts.
fn owner_with(scripts: &str) -> Pair {
    let file = format!("[owner]\nparts.hand.position = [0, 1, 0]\nsounds.pain = 'Ouch'\n[scripts]\n{scripts}");
    let mut pair = Pair::with_effects(&[
        ("test", &file),
        ("flame", FLAME),
        ("smoke", SMOKE),
        ("other", OTHER_OWNER),
        ("unsendable", UNSENDABLE),
    ]);
    pair.send(Spawn::new(1, "test", DVec3::X));
    pair
}

fn play(id: u64, script: &str) -> Play {
    Play { id, script: script.into() }
}

/// Plays a script on owner 1, and returns the effects that are alive some ticks later.
fn play_and_run(pair: &mut Pair, script: &str, ticks: usize) -> String {
    pair.send(play(1, script));
    pair.run(ticks);
    pair.live_effects()
}

#[test]
fn an_owner_plays_scripts_in_order_each_from_the_last_ones_end_and_waits_for_no_other() {
    let mut pair = owner_with(
        "a = [{ at = 0.05, sound.name = 'a' }, { at = 0.1 }]
        b = [{ at = 0, sound.name = 'b' }]",
    );
    pair.send(spawn(2));
    pair.send(play(1, "a"));
    pair.send(play(1, "A"));
    pair.send(play(1, "test:b"));
    pair.send(play(2, "b"));
    assert_eq!(pair.sounds_over(30), "b@0 a@3 a@9 b@12");
    pair.send(play(1, "a"));
    assert_eq!(pair.sounds_over(9), "a@3");
}

#[test]
fn a_missing_script_is_refused_and_queues_nothing() {
    let mut pair = owner_with("b = [{ at = 0, sound.name = 'b' }]");
    for name in ["c", "flame:b", "nothing:b"] {
        assert_eq!(pair.refusal_of(play(1, name)).reason, Reason::UnknownScript);
    }
    pair.send(play(1, "b"));
    assert_eq!(pair.sounds_over(2), "b@0");
}

#[test]
fn a_tick_fires_all_that_is_due_once_in_order_and_on_into_the_next_script() {
    let mut pair = owner_with(
        "a = [{ at = 0.001, sound.name = 'x' }, { at = 0.001, sound.name = 'y' }, { at = 0.004, sound.name = 'z' }]",
    );
    pair.send(play(1, "a"));
    pair.send(play(1, "a"));
    assert_eq!(pair.sounds_over(5), "x@1 y@1 z@1 x@1 y@1 z@1");
}

#[test]
fn an_owner_that_is_not_ready_holds_its_queue_and_then_catches_up() {
    let mut pair = owner_with(
        "a = [{ at = 0, sound.name = 'x' }, { at = 0.1, sound.name = 'y' }, { at = 0.5, sound.name = 'z' }]",
    );
    pair.send(Owner { id: 1, ready: Some(false), ..Owner::default() });
    pair.send(play(1, "a"));
    assert_eq!(pair.sounds_over(20), "");
    pair.send(Owner { id: 1, ready: Some(true), ..Owner::default() });
    assert_eq!(pair.sounds_over(20), "x@0 y@0 z@10");
}

#[test]
fn removing_an_owner_cancels_its_entries_and_delayed_calls_even_from_a_hook() {
    let scripts = "a = [{ at = 0, call = { script = 'b', pause = 0.1 } }, { at = 0.1, sound.name = 'a' }]
        b = [{ at = 0, sound.name = 'b' }]";
    for ending in [Event::from(Kill { id: 1 }), Stop { id: 1 }.into()] {
        let mut pair = owner_with(scripts);
        pair.send(play(1, "a"));
        pair.run(1);
        pair.send(ending);
        assert_eq!(pair.sounds_over(30), "");
        assert_eq!(pair.counters().instances, 0);
    }

    let mut pair = owner_with("a = [{ at = 0, create = { effect = 'other', slot = 1 } }, { at = 0.016, destroy = 1 }]");
    pair.send(play(1, "a"));
    assert_eq!(pair.sounds_over(5), "");
}

#[test]
fn an_owners_own_calls_fire_in_the_same_tick_and_what_it_queues_on_another_in_the_next() {
    // The lower id is spawned first, so both orders of age are tried.
    for (child, owner) in [(2, 3), (3, 2)] {
        let mut pair = owner_with(
            "a = [{ at = 0, default_script.part = 'hand' }, { at = 0, call.script = 'b' }]
            b = [{ at = 0, sound.name = 'b' }]",
        );
        for id in [2, 3] {
            pair.send(Spawn::new(id, if id == child { "other" } else { "test" }, DVec3::ZERO));
        }
        assert_eq!(pair.sounds_over(2), "own@0", "a default script starts with its owner");

        pair.send(Attach { id: child, to: Some(Socket::new(owner, "hand")), ..Attach::default() });
        pair.send(play(owner, "a"));
        assert_eq!(pair.sounds_over(3), "b@0 own@1");
    }
}

#[test]
fn a_call_with_a_pause_is_queued_after_a_uniform_delay_and_fires_in_that_tick() {
    let mut pair = owner_with(
        "a = [{ at = 0, call = { script = 'b', pause = 1 } }]
        b = [{ at = 0, sound.name = 'b' }]",
    );
    for id in 2..300 {
        pair.send(spawn(id));
        pair.send(play(id, "a"));
    }
    let sounds = pair.sounds_over(70);
    let ticks: Vec<f64> = sounds.split(' ').map(|sound| sound.strip_prefix("b@").unwrap().parse().unwrap()).collect();
    assert_eq!(ticks.len(), 298);
    assert_fills(ticks, 1.0, 60.0);
}

#[test]
fn a_script_may_call_itself_but_a_cycle_in_no_time_is_refused_by_name_once() {
    let mut pair = owner_with("beat = [{ at = 0, call.script = 'beat' }, { at = 0.1, sound.name = 'beat' }]");
    pair.send(play(1, "beat"));
    assert_eq!(pair.sounds_over(20), "beat@6 beat@12 beat@18");
    assert!(pair.take_notices().is_empty());

    let mut pair = owner_with("a = [{ at = 0, call.script = 'other:back' }, { at = 0, sound.name = 'a' }]");
    for new_notices in [1, 0] {
        pair.send(play(1, "a"));
        assert_eq!(pair.sounds_over(3), "a@0");
        let notices = pair.stream.stage.take_notices();
        assert_eq!(notices.len(), new_notices);
        for notice in notices {
            assert_eq!(notice.name, "script-cycle");
            assert!(notice.message.contains("test:a → other:back → test:a"), "{notice:?}");
        }
    }
    assert_eq!(pair.counters().notices, 2);
}

#[test]
fn a_script_that_multiplies_is_held_at_the_limit() {
    let mut pair = owner_with("a = [{ at = 0, call.script = 'a' }, { at = 1e-6, call.script = 'a' }]");
    pair.send(play(1, "a"));
    pair.run(5);
    assert_eq!(pair.take_notices(), ["script-queue-full test:a"]);
}

#[test]
fn create_replaces_its_slots_occupant_and_slot_zero_holds_any_number_that_nothing_addresses() {
    let pair = &mut owner_with(SLOT_SCRIPTS);
    assert_eq!(play_and_run(pair, "flame", 30), "flame", "an emitter outlives its script");
    assert_close(pair.particles()[0].position, [1.0, 1.0, 2.0], 1e-5);
    assert_eq!(play_and_run(pair, "flame", 1), "flame");
    assert_eq!(pair.particles().len(), 1);
    assert_eq!(play_and_run(pair, "smoke", 1), "smoke");

    play_and_run(pair, "destroy", 1);
    assert_eq!(play_and_run(pair, "loose", 1), "flame");
    assert_eq!(play_and_run(pair, "loose", 1), "flame flame");
    assert_eq!(play_and_run(pair, "nothing", 30), "flame flame");
    assert!(pair.take_notices().is_empty());
}

#[test]
fn stop_lets_particles_and_their_children_finish_and_blocks_the_slot_until_they_have() {
    let pair = &mut owner_with(SLOT_SCRIPTS);
    play_and_run(pair, "smoke", 30);
    assert_eq!(play_and_run(pair, "stop", 5), "smoke");
    pair.send(play(1, "keep"));
    assert_eq!(pair.sounds_over(1), "on@0");
    assert_eq!(pair.live_effects(), "smoke");

    pair.run(15);
    assert_eq!(pair.live_effects(), "");
    assert_eq!(play_and_run(pair, "keep", 5), "flame");
    assert_eq!(play_and_run(pair, "keep", 1), "flame");
    assert_eq!(pair.particles().len(), 6, "a flame is kept alight, not restarted");
    assert_eq!(play_and_run(pair, "destroy", 1), "");
}

#[test]
fn a_failed_hook_creates_nothing_is_reported_once_with_its_first_owner_and_the_script_goes_on() {
    let failing = "bad = [
        { at = 0, create = { effect = 'flmae', slot = 1 } },
        { at = 0, create = { effect = 'smoke', part = 'tail', slot = 1 } },
        { at = 0, create.effect = 'unsendable' },
        { at = 0, blocking_create.slot = 2 },
        { at = 0, sound.kind = 'joy' },
        { at = 0, sound.name = 'end' },
    ]";
    let pair = &mut owner_with(&format!("{SLOT_SCRIPTS}\n{failing}"));
    play_and_run(pair, "flame", 1);
    pair.send(spawn(2));
    for id in [1, 2, 1] {
        pair.send(play(id, "bad"));
    }
    assert_eq!(pair.sounds_over(2), "end@0 end@0 end@0");
    assert_eq!(pair.live_effects(), "flame");

    let message = &pair.reference.take_notices()[0].message;
    assert!(message.contains("did you mean \"flame\""), "{message}");
    assert!(message.contains("owner 1"), "{message}");
    let expected = [
        "unknown-definition flmae",
        "unknown-part tail",
        "unusable-definition unsendable",
        "incomplete-hook test:bad",
        "unknown-sound joy",
    ];
    assert_eq!(pair.take_notices(), expected);
}

#[test]
fn a_sound_reaches_viewers_as_a_cue_at_its_owner_with_its_probability() {
    let pair =
        &mut owner_with("a = [{ at = 0, sound = { kind = 'pain', probability = 0.25, priority = 3, volume = 0.5 } }]");
    for _ in 0..1000 {
        play_and_run(pair, "a", 1);
    }
    let cues: Vec<_> = pair.replica().clone().take_cues().collect();
    assert_near(cues.len() as f64, 250.0, 45.0);
    let expected = Cue {
        sound: "Ouch".into(),
        position: Some(DVec3::X.into()),
        volume: 0.5,
        priority: 3.0,
        owner: 1,
        range: 100.0,
        ..Cue::default()
    };
    assert_eq!(cues[0], expected);
}

#[test]
fn hide_and_transparency_apply_to_all_on_the_owner() {
    let pair = &mut owner_with(
        "fade = [{ at = 0, transparency = { start = 0.2, end = 0.8, duration = 1 } }]
        hide = [{ at = 0, hide = true }, { at = 0.1, hide = false }]",
    );
    pair.send(attached(1, "", "flame"));
    pair.send(play(1, "fade"));
    for (ticks, alpha) in [(1, 0.8), (30, 0.5), (90, 0.2)] {
        assert_near(pair.particles_after(ticks)[0].sample.color.w, alpha, 1e-4);
    }

    assert_eq!(play_and_run(pair, "hide", 6), "");
    pair.run(1);
    assert_eq!(pair.live_effects(), "flame");
}

#[test]
fn a_trigger_plays_the_first_row_whose_threshold_is_not_under_its_intensity() {
    let mut pair = owner_with(
        "a = [{ at = 0, sound.name = 'a' }]
        b = [{ at = 0, sound.name = 'b' }]
        c = [{ at = 0, sound.name = 'c' }]
        [owner.triggers]
        hit = [[0, 'a'], [0.5, 'b'], [1, 'c']]",
    );
    for (kind, intensity, expected) in [
        ("hit", 0.0, "a@0"),
        ("HIT", 0.5, "b@0"),
        ("hit", 0.6, "c@0"),
        ("hit", 1.1, ""),
        ("hit", f32::NAN, ""),
        ("miss", 0.0, ""),
    ] {
        pair.send(Trigger { id: 1, kind: kind.into(), intensity });
        assert_eq!(pair.sounds_over(1), expected, "{kind} at {intensity}");
    }
}

#[test]
fn an_effect_that_is_only_a_script_ends_with_what_it_created() {
    let only_a_script = "default_script = 'go'
        [scripts]
        go = [{ at = 0.1, create = { effect = 'flame', slot = 1 } }, { at = 0.2, stop = 1 }]";
    let mut pair = Pair::with_effects(&[("test", only_a_script), ("flame", FLAME)]);
    pair.send(spawn(1));
    for (ticks, instances) in [(3, 1), (10, 2), (10, 0)] {
        pair.run(ticks);
        assert_eq!(pair.counters().instances, instances);
    }
}

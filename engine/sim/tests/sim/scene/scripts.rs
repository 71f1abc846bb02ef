use emberline_proto::v1::{Event, Kill, Owner, Play, Spawn, Stop, Trigger, refusal::Reason};
use glam::DVec3;

use crate::attachment::on;
use crate::{Pair, assert_close, assert_fills, assert_near};

const FLAME: &str = "[[emitter]]\nemit.rate = 60\nbirth.life = 0.1";
const SMOKE: &str = "[[emitter]]\nemit.rate = 60\nbirth.life = 0.05\n[[emitter.child]]\nemit = { when = 'death', burst = 1 }\nbirth.life = 0.2";

/// Owner 1 of a file with these scripts. `say(NAME)` is short for a hook that plays the sound NAME.
fn owner_with(scripts: &str) -> Pair {
    let scripts = scripts.replace("say(", "sound.name = '").replace(")", "'");
    let file = format!("[owner]\nparts.hand.position = [0, 1, 0]\nsounds.pain = 'Ouch'\n[scripts]\n{scripts}");
    let other = "default_script = 'own'\n[owner]\n[scripts]\nown = [{ at = 0, sound.name = 'own' }]\nback = [{ at = 0, call.script = 'test:a' }]";
    let unsendable =
        "tolerance = 0.0005\n[[emitter]]\nemit.burst = 1\nbirth = { size = [1, 1000], spin = [0, 99], life = 3000 }";
    let mut pair = Pair::with(&[
        ("test", &file),
        ("flame", FLAME),
        ("smoke", SMOKE),
        ("other", other),
        ("unsendable", unsendable),
    ]);
    pair.send(Spawn::new(1, "test", DVec3::X));
    pair
}

fn play(id: u64, script: &str) -> Event {
    Play { id, script: script.into() }.into()
}

/// Each sound of some ticks as `NAME@TICK`, counting them from 0.
fn heard(pair: &mut Pair, ticks: usize) -> String {
    let mut sounds = Vec::new();
    for tick in 0..ticks {
        pair.run(1);
        sounds.extend(pair.stream.stage.snapshot().cues.iter().map(|(_, cue)| format!("{}@{tick}", cue.sound)));
    }
    sounds.join(" ")
}

#[test]
fn an_owner_plays_scripts_in_turn_each_from_the_last_ones_end_and_waits_for_no_other() {
    let mut pair = owner_with("a = [{ at = 0.05, say(a) }, { at = 0.1 }]\nb = [{ at = 0, say(b) }]");
    pair.send(Spawn::new(2, "test", DVec3::ZERO));
    [play(1, "a"), play(1, "A"), play(1, "test:b"), play(2, "b")].into_iter().for_each(|event| pair.send(event));
    assert_eq!(heard(&mut pair, 30), "b@0 a@3 a@9 b@12");
    pair.send(play(1, "a"));
    assert_eq!(heard(&mut pair, 9), "a@3");
}

#[test]
fn a_missing_script_is_refused_and_queues_nothing() {
    let mut pair = owner_with("b = [{ at = 0, say(b) }]");
    for name in ["c", "flame:b", "nothing:b"] {
        assert_eq!(pair.try_send(play(1, name)).unwrap_err().reason, Reason::UnknownScript);
    }
    pair.send(play(1, "b"));
    assert_eq!(heard(&mut pair, 2), "b@0");
}

#[test]
fn a_tick_fires_all_that_is_due_once_in_order_and_on_into_the_next_script() {
    let mut pair = owner_with("a = [{ at = 0.001, say(x) }, { at = 0.001, say(y) }, { at = 0.004, say(z) }]");
    (0..2).for_each(|_| pair.send(play(1, "a")));
    assert_eq!(heard(&mut pair, 5), "x@1 y@1 z@1 x@1 y@1 z@1");
}

#[test]
fn an_owner_that_is_not_ready_holds_its_queue_and_then_catches_up() {
    let mut pair = owner_with("a = [{ at = 0, say(x) }, { at = 0.1, say(y) }, { at = 0.5, say(z) }]");
    let ready = |ready| Owner { id: 1, ready: Some(ready), ..Owner::default() };
    pair.send(ready(false));
    pair.send(play(1, "a"));
    assert_eq!(heard(&mut pair, 20), "");
    pair.send(ready(true));
    assert_eq!(heard(&mut pair, 20), "x@0 y@0 z@10");
}

#[test]
fn removing_an_owner_cancels_its_entries_and_delayed_calls_even_from_a_hook() {
    let scripts =
        "a = [{ at = 0, call = { script = 'b', pause = 0.1 } }, { at = 0.1, say(a) }]\nb = [{ at = 0, say(b) }]";
    for ending in [Event::from(Kill { id: 1 }), Stop { id: 1 }.into()] {
        let mut pair = owner_with(scripts);
        pair.send(play(1, "a"));
        pair.run(1);
        pair.send(ending);
        assert_eq!((heard(&mut pair, 30), pair.reference.counters().instances), ("".into(), 0));
    }
    let mut pair = owner_with("a = [{ at = 0, create = { effect = 'other', slot = 1 } }, { at = 0.016, destroy = 1 }]");
    pair.send(play(1, "a"));
    assert_eq!(heard(&mut pair, 5), "");
}

#[test]
fn an_owners_own_calls_fire_in_the_same_tick_and_what_it_queues_on_another_in_the_next() {
    for child_is_older in [true, false] {
        let mut pair = owner_with(
            "a = [{ at = 0, default_script.part = 'hand' }, { at = 0, call.script = 'b' }]\nb = [{ at = 0, say(b) }]",
        );
        let (child, owner) = if child_is_older { (2, 3) } else { (3, 2) };
        (2..4).for_each(|id| pair.send(Spawn::new(id, if id == child { "other" } else { "test" }, DVec3::ZERO)));
        assert_eq!(heard(&mut pair, 2), "own@0", "a default script starts with its owner");
        pair.send(emberline_proto::v1::Attach {
            id: child,
            to: Some(emberline_proto::v1::Socket::new(owner, "hand")),
            ..Default::default()
        });
        pair.send(play(owner, "a"));
        assert_eq!(heard(&mut pair, 3), "b@0 own@1");
    }
}

#[test]
fn a_call_with_a_pause_is_queued_after_a_uniform_delay_and_fires_in_that_tick() {
    let mut pair = owner_with("a = [{ at = 0, call = { script = 'b', pause = 1 } }]\nb = [{ at = 0, say(b) }]");
    for id in 2..300 {
        pair.send(Spawn::new(id, "test", DVec3::ZERO));
        pair.send(play(id, "a"));
    }
    let ticks: Vec<f64> = heard(&mut pair, 70).split(' ').map(|sound| sound[2..].parse().unwrap()).collect();
    assert_eq!(ticks.len(), 298);
    assert_fills(ticks, 1.0, 60.0);
}

#[test]
fn a_script_may_call_itself_but_a_cycle_in_no_time_is_refused_by_name_once() {
    let mut pair = owner_with("beat = [{ at = 0, call.script = 'beat' }, { at = 0.1, say(beat) }]");
    pair.send(play(1, "beat"));
    assert_eq!((heard(&mut pair, 20), pair.notices()), ("beat@6 beat@12 beat@18".into(), vec![]));

    let mut pair = owner_with("a = [{ at = 0, call.script = 'other:back' }, { at = 0, say(a) }]");
    for notices in [1, 0] {
        pair.send(play(1, "a"));
        assert_eq!(heard(&mut pair, 3), "a@0");
        let found = pair.stream.stage.take_notices();
        assert_eq!(found.len(), notices);
        assert!(
            found
                .iter()
                .all(|notice| notice.name == "script-cycle" && notice.message.contains("test:a → other:back → test:a")),
            "{found:?}"
        );
    }
    assert_eq!(pair.reference.counters().notices, 2);
}

#[test]
fn a_script_that_multiplies_is_held_at_the_limit() {
    let mut pair = owner_with("a = [{ at = 0, call.script = 'a' }, { at = 1e-6, call.script = 'a' }]");
    pair.send(play(1, "a"));
    pair.run(5);
    assert_eq!(pair.notices(), ["script-queue-full test:a"]);
}

const SLOTS: &str = "
    flame = [{ at = 0, create = { effect = 'flame', slot = 1, part = 'hand', offset = [0, 0, 2] } }]
    smoke = [{ at = 0, create = { effect = 'smoke', slot = 1 } }]
    keep = [{ at = 0, blocking_create = { effect = 'flame', slot = 1 } }, { at = 0, say(on) }]
    loose = [{ at = 0, create.effect = 'flame' }]
    stop = [{ at = 0, stop = 1 }]
    destroy = [{ at = 0, destroy = 1 }]
    nothing = [{ at = 0, stop = 0 }, { at = 0, destroy = 0 }, { at = 0, stop = 9 }, { at = 0, destroy = 9 }]";

/// What is alive some ticks after playing a script.
fn after(pair: &mut Pair, script: &str, ticks: usize) -> String {
    pair.send(play(1, script));
    pair.run(ticks);
    pair.alive()
}

#[test]
fn create_replaces_its_slots_occupant_and_slot_zero_holds_any_number_that_nothing_addresses() {
    let pair = &mut owner_with(SLOTS);
    assert_eq!(after(pair, "flame", 30), "flame", "an emitter outlives its script");
    assert_close(pair.after(0)[0].position, [1.0, 1.0, 2.0], 1e-5);
    assert_eq!((after(pair, "flame", 1), pair.after(0).len()), ("flame".into(), 1));
    assert_eq!(after(pair, "smoke", 1), "smoke");
    after(pair, "destroy", 1);
    assert_eq!(
        [after(pair, "loose", 1), after(pair, "loose", 1), after(pair, "nothing", 30)],
        ["flame", "flame flame", "flame flame"]
    );
    assert!(pair.notices().is_empty());
}

#[test]
fn stop_lets_particles_and_their_children_finish_and_blocks_the_slot_until_they_have() {
    let pair = &mut owner_with(SLOTS);
    after(pair, "smoke", 30);
    assert_eq!(after(pair, "stop", 5), "smoke");
    pair.send(play(1, "keep"));
    assert_eq!((heard(pair, 1), pair.alive()), ("on@0".into(), "smoke".into()));
    pair.run(15);
    assert_eq!((pair.alive(), after(pair, "keep", 5)), ("".into(), "flame".into()));
    assert_eq!(
        (after(pair, "keep", 1), pair.after(0).len()),
        ("flame".into(), 6),
        "a flame is kept alight, not restarted"
    );
    assert_eq!(after(pair, "destroy", 1), "");
}

#[test]
fn a_failed_hook_creates_nothing_is_reported_once_with_its_first_owner_and_the_script_goes_on() {
    let failing = [
        "create = { effect = 'flmae', slot = 1 }",
        "create = { effect = 'smoke', part = 'tail', slot = 1 }",
        "create.effect = 'unsendable'",
        "blocking_create.slot = 2",
        "sound.kind = 'joy'",
    ];
    let entries: String = failing.iter().map(|hook| format!("{{ at = 0, {hook} }}, ")).collect();
    let pair = &mut owner_with(&format!("{SLOTS}\nbad = [{entries}{{ at = 0, say(end) }}]"));
    after(pair, "flame", 1);
    pair.send(Spawn::new(2, "test", DVec3::ZERO));
    [1, 2, 1].into_iter().for_each(|id| pair.send(play(id, "bad")));
    assert_eq!((heard(pair, 2), pair.alive()), ("end@0 end@0 end@0".into(), "flame".into()));
    let message = &pair.reference.take_notices()[0].message;
    assert!(message.contains("did you mean \"flame\"") && message.contains("owner 1"), "{message}");
    let expected = [
        "unknown-definition flmae",
        "unknown-part tail",
        "unusable-definition unsendable",
        "incomplete-hook test:bad",
        "unknown-sound joy",
    ];
    assert_eq!(pair.notices(), expected);
}

#[test]
fn a_sound_reaches_viewers_as_a_cue_at_its_owner_with_its_probability() {
    let pair =
        &mut owner_with("a = [{ at = 0, sound = { kind = 'pain', probability = 0.25, priority = 3, volume = 0.5 } }]");
    (0..1000).for_each(|_| drop(after(pair, "a", 1)));
    let cues: Vec<_> = pair.stream.replica().clone().take_cues().collect();
    assert_near(cues.len() as f64, 250.0, 45.0);
    assert_eq!(
        cues[0],
        emberline_proto::v1::Cue {
            sound: "Ouch".into(),
            position: Some(DVec3::X.into()),
            volume: 0.5,
            priority: 3.0,
            owner: 1
        }
    );
}

#[test]
fn hide_and_transparency_apply_to_all_on_the_owner() {
    let pair = &mut owner_with(
        "fade = [{ at = 0, transparency = { start = 0.2, end = 0.8, duration = 1 } }]\nhide = [{ at = 0, hide = true }, { at = 0.1, hide = false }]",
    );
    pair.send(on(1, "", "flame"));
    pair.send(play(1, "fade"));
    for (ticks, alpha) in [(1, 0.8), (30, 0.5), (90, 0.2)] {
        assert_near(pair.after(ticks)[0].sample.color.w, alpha, 1e-4);
    }
    assert_eq!((after(pair, "hide", 6), (pair.run(1), pair.alive()).1), ("".into(), "flame".into()));
}

#[test]
fn a_trigger_plays_the_first_row_whose_threshold_is_not_under_its_intensity() {
    let rows = "a = [{ at = 0, say(a) }]\nb = [{ at = 0, say(b) }]\nc = [{ at = 0, say(c) }]\n[owner.triggers]\nhit = [[0, 'a'], [0.5, 'b'], [1, 'c']]";
    let pair = &mut owner_with(rows);
    let table = [
        ("hit", 0.0, "a@0"),
        ("HIT", 0.5, "b@0"),
        ("hit", 0.6, "c@0"),
        ("hit", 1.1, ""),
        ("hit", f32::NAN, ""),
        ("miss", 0.0, ""),
    ];
    for (kind, intensity, expected) in table {
        pair.send(Trigger { id: 1, kind: kind.into(), intensity });
        assert_eq!(heard(pair, 1), expected, "{kind} at {intensity}");
    }
}

#[test]
fn an_effect_that_is_only_a_script_ends_with_what_it_created() {
    let combination = "default_script = 'go'\n[scripts]\ngo = [{ at = 0.1, create = { effect = 'flame', slot = 1 } }, { at = 0.2, stop = 1 }]";
    let mut pair = Pair::with(&[("test", combination), ("flame", FLAME)]);
    pair.send(Spawn::new(1, "test", DVec3::ZERO));
    let instances = [3, 10, 10].map(|ticks| (pair.run(ticks), pair.reference.counters().instances).1);
    assert_eq!(instances, [1, 2, 0]);
}

//! Parameters that stand for numbers that are read once.

use emberline_effects::Effect;
use emberline_proto::v1::refusal::Reason;
use emberline_proto::v1::{Parameter, Spawn};
use emberline_sim::{Loopback, Options, Stage};

use crate::harness::{
    Pair, apply_or_panic, assert_close, assert_near, assert_refusal, library_of, set_parameter, spawn,
};

const THROWN: &str = "parameters.power = { default = 1, min = 0, max = 4 }
    [[emitter]]
    position = { value = [0, 1, 2], parameter = 'power' }
    emit.burst = 1
    birth = { life = 2, speed = 0, size = { value = 0.5, parameter = 'power', plus = 0.5 } }
    motion.gravity = { value = 2, parameter = 'power', plus = 1 }
    [[decal]]
    life = { parameter = 'power', plus = 0.1 }";

fn with_power(value: f32) -> Spawn {
    Spawn { parameters: vec![Parameter { name: "Power".into(), value, color: None }], ..spawn(1) }
}

#[test]
fn a_spawn_sets_any_number_and_the_default_stands_otherwise() {
    for (event, power) in [(spawn(1), 1.0), (with_power(3.0), 3.0)] {
        let pair = &mut Pair::with_effects(&[("test", THROWN)]);
        pair.send(event);
        let born = pair.particles_after(1).remove(0);
        assert_close(born.position, [0.0, power, 2.0 * power], 0.01);
        let later = pair.particles_after(60).remove(0);
        assert_near(born.velocity.y - later.velocity.y, 2.0 * power + 1.0, 1e-3);
        pair.run(30);
        assert_eq!(pair.sources("ground-effect").len(), usize::from(power > 1.0));
    }
}

#[test]
fn a_fixed_parameter_keeps_to_its_range_and_cannot_change_later() {
    let pair = &mut Pair::with_effects(&[("test", THROWN)]);
    assert_refusal(&pair.refusal_of(with_power(5.0)), Reason::InvalidValue, "power");
    pair.send(with_power(2.0));
    assert_refusal(&pair.refusal_of(set_parameter("power", 3.0)), Reason::InvalidValue, "only a spawn can set it");
    pair.send(set_parameter("opacity", 0.5));
}

#[test]
fn a_file_is_checked_at_the_ends_of_its_parameters_ranges() {
    let error_of = |text: &str| Effect::from_toml("test", &format!("version = 1\n{text}")).unwrap_err();

    let error = error_of(&THROWN.replace("min = 0", "min = -2"));
    assert!(error.cause.ends_with("with the parameter \"power\" at -2"), "{error}");
    let error = error_of(&THROWN.replace("2, parameter = 'power'", "2, parameter = 'powre'"));
    assert_eq!(error.line, Some(7));
    assert!(error.cause.contains("\"powre\" is not declared") && error.cause.contains("\"power\""), "{error}");
}

#[test]
fn ever_new_values_leave_nothing_behind() {
    let mut stream =
        Loopback::new(Stage::new(library_of(&[("test", THROWN)]), Options { variants: 8, ..Options::default() }));
    let mut heap_after = |first: u16, end: u16| {
        for number in first..end {
            apply_or_panic(&mut stream.stage, with_power(f32::from(number) / 10_000.0));
            stream.step().unwrap();
        }
        stream.stage.heap_bytes()
    };
    let early = heap_after(0, 640);
    assert!(heap_after(640, 6400) < early * 2);
}

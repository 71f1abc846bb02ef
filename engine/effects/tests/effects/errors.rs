//! The messages that an artist gets for a mistake.

use emberline_effects::Effect;

/// Returns the error of the file `fire.toml` with this text.
fn error_of(text: &str) -> String {
    Effect::from_toml("fire", text).unwrap_err().to_string()
}

/// Returns the error of a file with one emitter, whose keys are `lines`. They start on the file's third line.
fn emitter_error(lines: &str) -> String {
    error_of(&format!("version = 1\n[[emitter]]\n{lines}\n"))
}

#[test]
fn a_mistake_is_named_with_its_file_line_and_cause() {
    let cases = [
        ("emit.rate = 1\ndraw.blend = 'additve'", "fire.toml:4: unknown blend \"additve\"; did you mean \"add\"?"),
        ("emit.rate = 1\n\nbirth.lfie = 2", "fire.toml:5: unknown key \"lfie\"; did you mean \"life\"?"),
        ("emit.rate = 1\ndraw.texture = 'smok'", "fire.toml:4: unknown texture \"smok\""),
        ("emit.rate = 1\ndraw.color = 'red'", "fire.toml:4: color: \"red\" is no colour"),
        ("emit.rate = 'fast'", "fire.toml:3: rate: invalid type: string \"fast\", expected a number, [low, high]"),
        ("emit.rate = [1, 2, 3]", "fire.toml:3: rate: invalid length 3"),
        ("emit.rate = = 1", "fire.toml:3: "),
        ("emit.rate = nan", "fire.toml:3: rate reaches NaN"),
        ("emit.rate = 1\nbirth.life = -1", "fire.toml:4: life reaches -1; it must be from 0 to 3600"),
        ("emit.rate = 1\nbirth.angle = 90", "fire.toml:4: angle reaches 90"),
        ("emit.rate = 1\ndraw.alpha = [[0.5, 1], [0.2, 0]]", "fire.toml:4: alpha needs its keys in order"),
        ("emit.rate = 1\ndraw.alpha = [1, [1, 0]]", "fire.toml:4: alpha: a curve mixes"),
        ("emit.rate.parameter = 'heat'", "fire.toml:3: parameter \"heat\" is not declared"),
        (
            "emit.rate = 1\nbirth.spin = 2\ndraw.head = 'travel'",
            "fire.toml:5: draw.head is \"travel\", which birth.angle",
        ),
        ("emit.rate = 1\n[[emitter.child]]\nname = 'idle'", "fire.toml:4: emit needs a rate above 0"),
        (
            "emit.rate = 1\n[[emitter.child]]\nemit = { burst = 1, when = 'bounce' }",
            "fire.toml:5: emit.when needs a parent with",
        ),
        ("emit.rate = -5", "fire.toml:3: emit needs a rate above 0"),
        ("emit = { burst = 5000, max_live = 1024 }", "fire.toml:3: emit.burst is over emit.max_live, 1024"),
        ("emit.rate = 1\nbirth.life = 0", "fire.toml:4: birth.life is always 0"),
        ("emit.rate = 1\nbirth.size = nan", "fire.toml:4: size reaches NaN; it must be from 0 to 1000"),
        (
            "emit.rate = 1\ndraw.flipbook = [{ cells = [0, 3] }]",
            "fire.toml:4: flipbook needs a texture with several cells",
        ),
        ("emit.rate = 1\ndraw.scale.x = { times = [0, 1], end = 2 }", "fire.toml:4: times cannot go with an end"),
        ("emit.rate = 1\ndraw.scale.x.times = { low = 1, high = [] }", "fire.toml:4: times has no keys"),
        ("emit.rate = 1\nmotion.over_life.axis = [0, 0, 0]", "fire.toml:4: axis must not be zero"),
        ("emit.rate = 1\nmotion.over_life.limit.half_life = 1", "fire.toml:4: limit needs a speed or axes"),
        ("emit.rate = 1\nmotion.over_life.noise.wavelength = 2", "fire.toml:4: noise needs a speed or a steering"),
        ("emit.bursts = [{ cycles = 0 }]", "fire.toml:3: interval reaches 0; it must be from 0.01"),
        ("emit.bursts = [{ time = 2, period = 1 }]", "fire.toml:3: time must be below period"),
        ("emit.bursts = [{ over = 17, period = 1 }]", "fire.toml:3: over may be at most 16 times"),
        ("emit = { rate = 1, prewarm = 31 }", "fire.toml:3: prewarm reaches 31; it must be from 0 to 30"),
        ("emit.rate = 1\n[[emitter.child]]\nemit = { rate = 1, prewarm = 1 }", "emit.prewarm is only for a root"),
        ("emit.rate = 1\nshape.points.positions = []", "fire.toml:4: positions needs a point"),
        ("emit.rate = 1\nbirth.aim.towards = [0, 0, 0]", "fire.toml:4: towards must not be zero"),
        ("emit.rate = 1\nbirth.gradient.color = []", "fire.toml:4: color has no keys"),
        ("emit.rate.other_over_time = [0, 1]", "fire.toml:3: other_over_time needs over_time"),
        ("emit.rate = 1\nshape.cone.angle = 25", "radians; for degrees, write \"25deg\""),
        ("emit.rate = 1\nshape = 'cone'", "fire.toml:4: shape: this choice takes keys"),
        ("emit.rate = 1\ngravity = 3", "fire.toml:4: unknown key \"gravity\" here; it belongs in motion.gravity"),
        ("emit.rate = 1\nmotion.gravity = [0, -9, 0]", "use `acceleration`"),
        ("emit.rate = 1\ndraw.color = [1, 0, 0]", "fire.toml:4: color: write a colour as"),
        ("emit.rate = 1\n[emitter.child]\nemit.rate = 1", "fire.toml:4: child: there may be several"),
        ("emit.rate =\u{a0}1", "U+00A0"),
        ("emit.rate = 1\nclosed_form.a = [0, 1, 0]", "a: write it as { vector"),
        ("emit.rate = 1\nEmit.burst = 2", "is also given in other letter case"),
    ];
    for (lines, expected) in cases {
        let error = emitter_error(lines);
        assert!(error.contains(expected), "{lines}\n gave {error}");
    }
}

#[test]
fn a_missing_or_newer_version_is_named_before_anything_else() {
    assert_eq!(error_of(""), "fire.toml:1: no version; start the file with `version = 1`");
    assert!(error_of("ribbons = true\nversion = 2").starts_with("fire.toml:2: version 2 of the format is newer"));
}

#[test]
fn depth_and_counts_have_stated_limits() {
    let child_at = |depth| format!("emit.rate = 1\n[[emitter{}]]\n", ".child".repeat(depth));
    let too_deep = (1..=24).map(child_at).collect::<String>() + "emit.rate = 1";
    assert!(emitter_error(&too_deep).contains("past the limit of 24 levels"));

    let too_many = "emit.rate = 1\n[[emitter]]\n".repeat(4096) + "emit.rate = 1";
    assert!(emitter_error(&too_many).contains("past the limit of 4096"));

    let long_curve = format!("emit.rate = 1\ndraw.size = {:?}", [1; 257]);
    assert!(emitter_error(&long_curve).contains("the limit is 256"));

    let deep_list = format!("position = {}", "[".repeat(100_000));
    assert!(emitter_error(&deep_list).starts_with("fire.toml:3: "));
}

#[test]
fn a_mistake_in_another_family_or_a_script_is_named_with_its_line_too() {
    let cases = [
        ("", "needs an emitter, another drawable, a model, an owner or a script"),
        ("[ribbon]\nlife = 1", "fire.toml:2: ribbon: there may be several"),
        ("[[ribbon]]\nrate = 9000\nlife = 60", "fire.toml:3: rate times life is 540000 edges"),
        ("[[beam]]\nstrands = 4", "fire.toml:3: strands reaches 4; it must be from 1 to 3"),
        ("[[beam]]\nspeed = 4", "fire.toml:3: unknown key \"speed\"; "),
        ("[[decal]]\ndraw.texture = 'glwo'", "fire.toml:3: unknown texture \"glwo\""),
        ("[[decal]]\ndraw.alpha = [1, 0]", "fire.toml:3: alpha is a curve over life, but this has no end"),
        ("[[decal]]\ntype = 'shadow'\nradius = 2", "fire.toml:3: type is \"shadow\", which takes its size"),
        (
            "[[emitter]]\nemit.rate = 1\nclosed_form.type = 'ark'",
            "fire.toml:4: unknown type \"ark\"; did you mean \"arc\"?",
        ),
        ("[owner]\nbounds = [[1, 1, 1], [0, 0, 0]]", "fire.toml:3: bounds needs its least corner first"),
        ("scripts.a = []", "fire.toml:2: a is empty"),
        ("scripts.a = [{ at = nan }]", "fire.toml:2: at reaches NaN"),
        ("scripts.a = [\n{ at = 2 },\n{ at = 1 }]", "fire.toml:4: at is before the previous entry's"),
        ("scripts.a = [{ stop = 1, destroy = 1 }]", "starts several hooks"),
        ("scripts.a = [{ create = 'sparks' }]", "create: write it as { effect ="),
        ("[[foam]]", "single brackets"),
        ("scripts.a = [{ sound.volume = 1 }]", "needs a name or a kind"),
        (
            "default_script = 'mian'\nscripts.main = [{}]",
            "fire.toml:2: default_script names the unknown script \"mian\"; did you mean \"main\"?",
        ),
        (
            "scripts.a = [{ call.script = 'b' }]\nscripts.b = [{ call.script = 'a' }]",
            "fire.toml:2: a calls itself without time advancing",
        ),
    ];
    for (lines, expected) in cases {
        let error = error_of(&format!("version = 1\n{lines}\n"));
        assert!(error.contains(expected), "{lines}: {error}");
    }
}

#[test]
fn what_is_valid_but_does_nothing_gets_a_lint() {
    let cases = [
        ("closed_form.type = 'implode'", "emitter 0: closed_form.c is zero"),
        ("closed_form.a.vector = [0, 1, 0]", "no type"),
        (
            "[[emitter.child]]\nemit.rate = 50000\nbirth.life = 3",
            "emitter 0/0: its rate and life need 150000 particles",
        ),
        ("[scripts]\na = [{ stop = 0 }]", "slot 0"),
        ("[scripts]\na = [{ at = 1 }]\n[owner]\ntriggers.hit = [[1, 'a'], [0.5, 'a']]", "do not rise"),
    ];
    for (lines, expected) in cases {
        let effect = Effect::from_toml("fire", &format!("version = 1\n[[emitter]]\nemit.rate = 1\n{lines}")).unwrap();
        assert!(effect.file().lints().concat().contains(expected), "{lines}");
    }
}

//! Every key of an emitter that depends on no other, as lines of TOML in which `<low:high>` is a random number.
//!
//! They take a texture of four cells for granted.

/// A set of lines, of which an emitter takes at most one.
pub struct Feature {
    /// The probability that an emitter takes one of the lines.
    pub probability: f32,
    pub lines: &'static [&'static str],
}

const fn feature(probability: f32, lines: &'static [&'static str]) -> Feature {
    Feature { probability, lines }
}

/// The keys that need no `animate` table.
pub const GENERAL: &[Feature] = &[
    feature(
        0.9,
        &[
            "shape.cone = { angle = <0:1.5>, radius = <0:1> }",
            "shape.circle = { radius = [0, <0:2>], direction = 'around', places = 5 }",
            "shape.box.size = [<0:3>, <0:3>, <0:3>]",
            "shape.line.length = <0:5>",
            "shape.plane = { length = <0:3>, width = <0:3>, v_range = <0:1> }",
            "shape.sphere.radius = [0, <0:2>]",
            "shape.spline = { points = [[0, 0, 0], [<0:2>, 1, 0], [2, <0:2>, 1], [3, 0, <0:2>]], v_range = 1, scatter = 0.3 }",
            "shape.scatter = [[-1, <0:1>], 0, [0, <0:2>]]",
            "shape.spoke = { radius = [0, <0:2>], pitch = [0, 3], heading = [0, 6] }",
            "shape.arc = { radius = <0.5:2>, places = 7, order = 'forward', noise = [0, 0.1] }",
            "shape.segment = { start = [0, 0, 0], end = [<1:2>, 1, 0], places = 4 }",
            "shape.ellipse.size = [<1:2>, <1:3>]",
            "shape.ball = { radius = <0:2>, thickness = <0:1>, half = true, sweep.mode = 'burst' }",
            "shape.cylinder = { height = <0:2>, taper = <0:1>, arc = <1:6>, sweep = { mode = 'loop', speed = <-2:2> } }",
            "shape.funnel = { angle = <0:1.5>, length = <0:2>, stray = <0:1>, sweep = { mode = 'ping_pong', step = 0.1 } }",
            "shape.surface = { mesh = 'shard', pick = 'area' }",
            "shape.torus = { radius = <0:2>, tube = <0:1> }",
            "shape.shell = { size = [<0:3>, 1, <0:3>], thickness = [0, <0:1>, 0] }",
            "shape.points = { positions = [[<-2:2>, 0, 1], [0, <0:2>, 0]], directions = [[1, 0, 0], [0, 0, 0]] }",
        ],
    ),
    feature(0.6, &["birth.speed = [<-2:2>, <2:15>]"]),
    feature(0.3, &["position = [<-1:1>, <0:2>, <-1:1>]"]),
    feature(0.3, &["rotation = [<-3:3>, <-3:3>, <-3:3>]"]),
    feature(
        0.2,
        &[
            "shape_transform = { position = [<-1:1>, 1, 0], rotation = [<-3:3>, 1, 0], scale = [<-2:2>, 1, 0], jitter = <0:1> }",
        ],
    ),
    feature(
        0.35,
        &[
            "birth.pivot = <-1:1>\nbirth.speed_variation = <0:1>",
            "birth.aim = { towards = [<-1:1>, 1, 0], spread = [<0:3>, <0:3>], relative = true }",
            "birth.randomize = <0:1>\nbirth.spherize = <0:1>",
        ],
    ),
    feature(0.3, &["birth.mid_tick = true"]),
    feature(
        0.2,
        &[
            "birth.gradient = { color = ['#f80', '#3af', '#fff'], alpha = [<0:1>, 1] }",
            "birth.gradient = { at = { over_time = [0, 1], other_over_time = <0:1>, period = 1 }, other_color = ['#f00', '#00f'] }",
        ],
    ),
    feature(0.1, &["birth.shared_life = <0.1:1>"]),
    feature(0.1, &["birth.inherit_velocity = { scale = <0:0.3>, variation = 0.5 }"]),
    feature(0.1, &["birth.ground_snap = true"]),
    feature(0.4, &["birth.shade = [<0:1>, <1:1.5>]\nbirth.alpha = [<0:1>, 1]"]),
    feature(0.3, &["birth.tints = ['#f80', '#3af', '#fff']"]),
    feature(0.3, &["birth.cell = [0, 4]"]),
    feature(
        0.5,
        &[
            "draw.size = [[0, <0:1>, 'out'], [0.4, <1:3>], [1, 0]]\ndraw.color = ['#fff', '#f40']\ndraw.alpha = [0, 1, 0]",
        ],
    ),
    feature(
        0.15,
        &[
            "draw.by_speed = { speeds = [0, <1:9>], size = [1, <0:3>], color = ['#00f', '#ff0'], alpha = [0.2, 1] }",
            "draw.by_speed = { speeds = [<1:9>, 0], size = [1, <0:3>, 0.5], color = ['#00f', '#fff', '#ff0'] }",
        ],
    ),
    feature(
        0.2,
        &[
            "draw.scale = { x = { start = [0.5, <1:2>], times = [0, 1, 0.5] }, y = [-1, 1] }",
            "draw.scale.y = { start = [1, 2], times = { low = [0, <0:1>], high = [1, <1:2>, 0] } }",
            "draw.scale.x = { start = 1, middle = [1, 2], end = 0 }",
        ],
    ),
    feature(
        0.2,
        &[
            "draw.tint = { red = { times = { low = [1, 0], high = 0.5 }, group = 2 }, alpha = { times = { low = 1, high = [0, 1] }, group = 2 } }",
            "draw.tint = { hsv = true, red = { start = [0, 1], end = 0 }, alpha = { start = [0.5, 2], times = [1, 0] } }",
        ],
    ),
    feature(0.1, &["draw.material = { data = [[0, 1], { start = 0, end = [1, <1:4>] }], color = 'base * data1' }"]),
    feature(0.1, &["draw.flip = [<0:1>, 0.5, 1]"]),
    feature(0.2, &["draw.twinkle = { size = [0.5, 1.5] }"]),
    feature(0.5, &["draw.scale_size = true\ndraw.aspect = <0.3:3>"]),
    feature(
        0.1,
        &[
            "closed_form = { type = 'arc', a.vector = [0, <1:5>, 0], b.vector = [0, -9, 0], life_spread = 0.1 }",
            "closed_form = { type = 'still', scale = { start = 1, end = <0.1:3>, spread = 0.3 } }",
        ],
    ),
];

/// The keys of `motion`.
pub const FORCES: &[Feature] = &[
    feature(0.6, &["motion.gravity = <-3:12>"]),
    feature(0.4, &["motion.drag = <0:8>"]),
    feature(0.5, &["motion.wind = <0.1:3>"]),
    feature(0.2, &["motion.attraction = <-5:20>"]),
    feature(0.2, &["motion.spring = [<0:40>, <0:5>, <0:40>]"]),
    feature(0.3, &["motion.turbulence = { strength = <1:30>, wavelength = <0.3:4>, frequency = <0:3> }"]),
    feature(
        0.3,
        &[
            "motion.over_life = { acceleration.x = { start = [-3, <0:9>], times = [1, 0] }, world_acceleration.y = [<-9:-1>, 0] }",
            "motion.over_life = { velocity.y.times = { low = [0, <0:4>], high = 1 }, world_velocity.z = <-2:2>, pace.curve = [1, 0.2] }",
            "motion.over_life = { centre = [0.5, 0, 0], outward = [0, <0:5>], around = <-5:5>, axis = [0, 1, 1], thrust = [-1, 2] }",
            "motion.over_life = { centre = [0, <0.2:1>, 1], rotation = [<-3:3>, 1, 0], orbit.y = [1, <1:9>], radial = [-1, 1] }",
            "birth.velocity = [1, <1:6>, 0]\nmotion.over_life = { braking = [0, <1:9>], square_drag = <0:1> }",
            "birth.velocity = [<1:9>, 4, 0]\nmotion.over_life.limit = { speed.curve = [3, 0], axes.y = 2, half_life = <0:0.3> }",
            "motion.over_life.noise = { speed.curve = [0, <0:2>], wavelength = <1:4>, scroll = [0, 0.5, 0], octaves = 2 }",
            "birth.velocity = [0, 1, 0]\nmotion.over_life.noise = { steering = [0, <0:0.1>], axes = [1, 1, 0], wavelength = 3 }",
        ],
    ),
    feature(0.1, &["motion.die_past_emitter = true"]),
    feature(
        0.1,
        &[
            "motion.die_outside.sphere = { centre = [0, <0:1>, 0], radius = <2:6> }",
            "motion.die_inside.box = { centre = [<2:3>, 0, 0], half_size = [1, 9, 9] }",
            "motion.die_inside.beyond = { direction = [0, -1, 0], distance = <1:3> }",
        ],
    ),
    feature(0.5, &["motion.collision = { bounce = <0:1>, slide = <0:1> }", "motion.collision.die = true"]),
];

/// The keys that say which way a head faces. Only these may go with a tail or a flipbook, and all but `travel` with a
/// spin.
pub const HEADS: &[Feature] = &[feature(
    0.8,
    &[
        "birth.angle = [0, 6.28]\nbirth.spin = [<-9:0>, <-1:9>]",
        "birth.tumble = [<-5:0>, <0:5>]",
        "draw.head = 'upright'\nbirth.angle = [0, 6.28]",
        "draw.head = 'plane'",
        "draw.head = 'roll'",
        "draw.head = 'roll'\nbirth.spin = [<-9:0>, <0:9>]",
        "draw.head = 'axis'",
        "draw.head = 'travel'",
        "draw.head = 'velocity'\ndraw.rotation.y = [0, 6]",
        "draw.head = 'view'\ndraw.rotation.z = { start = [0, 6], speed = [-3, 3], speed_times = { low = [1, 0], high = <0:2> } }",
        "draw.head = 'fixed'",
        "draw.head = 'fixed'",
        "draw.head = 'fixed'\nbirth.tumble = [<-5:0>, <0:5>]",
    ],
)];

/// The keys that make a head more than a plain quad.
pub const OUTLINES: &[Feature] = &[feature(
    0.6,
    &[
        "draw.tail = { time = <0.01:0.3>, cap_by_age = true }",
        "draw.tail.time = <0.01:0.3>\ndraw.flipbook = [{ cells = [3, 0], repeat = <1:3> }]",
        "draw.tail = { time = <-0.1:0.1>, length = <-4:4> }",
        "draw.frames = { cell = { start = [0, 2], speed = [1, <1:9>] }, after = 'repeat', random_row = true }",
        "draw.frames.cell.curve = [0, <2:6>, 1]",
        "draw.corners = [[-3, 1], [1, <1:2>], [1, -1], [-1, -1]]\ndraw.shades = [{ red = [0, 1] }, { alpha.end = 0 }, {}, { rgb = '#f80' }]",
        "draw.ring = { outer = { start = [1, 2], end = <2:6> }, inner_height = [0, <0:1>], end.speed = [1, 3], middle = [0.2, 0.8] }",
        "draw.ring.outer = { start = 1, middle = [2, 4], end = 2 }\ndraw.shades = [{ alpha = 0 }, { hsv = true, red = { start = [0, 1], end = 0 } }, {}]",
        "draw.strip.edges = [-1, <0:2>]\ndraw.shades = [{ alpha = [0, 1] }, {}]",
        "draw.strip.widths = [0, <0.5:1>, 2]\ndraw.shades = [{}, {}, {}, {}, { green = [0, 1], alpha.end = [0, 1] }, {}]",
    ],
)];

/// The keys of `animate`.
pub const ANIMATED: &[Feature] = &[
    feature(
        0.6,
        &[
            "animate.position = { x = [-1, <0:1>], y = { speed = [0, <0:6>], acceleration = <-9:0> } }",
            "animate.position = { x = { start = [-1, 1], end = [<0:3>, 4], slopes = [3, 0], group = 1 }, z = { change = [0, 2], group = 1 } }",
            "animate.position.y = { start = 0, middle = [1, <1:3>], end = -1 }",
            "animate.position.z = { curve = [[0, 0], [0.2, <0:2>, 'in_out'], [0.4, 0]], over = 'age', after = 'repeat' }",
        ],
    ),
    feature(0.15, &["animate.velocity.x = { start = [0, <0:4>], end = 0 }"]),
    feature(
        0.1,
        &["animate.travel = { speed = [1, <1:5>], heading = { start = [0, 6], speed = <-3:3> }, turns = true }"],
    ),
    feature(0.1, &["animate.orbit = { radius = { start = [1, 2], end = 0 }, angle.speed = [<-6:0>, <0:6>] }"]),
    feature(
        0.6,
        &[
            "animate.rotation = { x = [0, 6], y = <0:3> }",
            "animate.rotation.z = { start = [0, 6], speed = [<-9:0>, <0:9>] }",
            "animate.rotation = { x.speed = <-4:4>, y = { end = [0, <0:6>], ease = [[0, 0], [0.5, 0.25], [1, 1]] } }",
        ],
    ),
    feature(0.1, &["animate.turn = { axis = [[-1, 1], 1, [-1, 1]], angle.speed = [0, <0:6>] }"]),
    feature(
        0.35,
        &[
            "animate.scale = { x = <0.5:2>, y = [0.5, 1.5] }",
            "animate.scale.x = { start = 0, end = [1, <1:2>], slopes = [3, 0] }",
            "animate.scale.y = { start = 1, end = <-1.5:-0.5> }",
        ],
    ),
    feature(0.4, &["animate.size = [0.5, <0.5:2>]", "animate.size = { start = [0.2, 1], speed = <0:0.3> }"]),
    feature(
        0.5,
        &[
            "animate.color = { rgb = '#fc8', red = { start = [0, 1], end = 0 }, alpha = [0.5, 1] }",
            "animate.color = { hsv = true, red = [0, 1], green = 0.7 }",
            "animate.color = { hsv = true, red = { start = 0, end = [0.5, 1] }, alpha.curve = [0, 1, 0] }",
        ],
    ),
    feature(0.3, &["animate.fade_in = { seconds = <0:0.3>, slopes = [0, 2] }"]),
    feature(0.3, &["animate.fade_out.seconds = <0:0.5>", "animate.fade_out = { seconds = 0.2, after_life = true }"]),
    feature(
        0.15,
        &["draw.repeat = true\nanimate.window = { x = { start = [0, 1], speed = [-2, 2] }, height = <0.2:2> }"],
    ),
    feature(0.15, &["animate.cells = { start = [0, 2], seconds = <0.02:0.2>, after = 'reverse' }"]),
    feature(0.2, &["animate.aligned = true"]),
    feature(0.15, &["animate.linger = <0:0.4>", "animate.linger = inf"]),
    feature(0.2, &["animate.ends_with_parent = true"]),
    feature(0.1, &["animate.ends_with_children = true"]),
    feature(
        0.2,
        &[
            "animate.fields = [{ type = 'gravity', vector = [0, <-9:0>, 0] }, { type = 'drag', strength = [0, 2] }]",
            "animate.fields = [{ type = 'attractor', strength = <0:9>, steering = 0.1, fade = [1, 9] }]",
            "animate.fields = [{ type = 'vortex', strength = <0:4> }, { type = 'push', strength = 2, falloff.distance = [0, 5, 1] }]",
            "animate.fields = [{ type = 'turbulence', strength = <0:3>, wavelength = 2 }, { type = 'wind', strength = 1 }]",
            "animate.fields = [{ type = 'turbulence', strength = <0:3>, wavelength = 2, pattern = 'lattice' }, { type = 'turbulence', strength = 1, wavelength = 3, pattern = 'curl', octaves = 2 }]",
            "animate.fields = [{ type = 'swirl', strength = 2 }, { type = 'current', strength = 1 }, { type = 'repel', strength = 0.1 }]",
        ],
    ),
];

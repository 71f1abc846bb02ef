use emberline_codec::{Replica, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::v1::{
    Camera, Fog, Interior, Kill, Light, Move, Owner, Rules, SetView, Spawn, Watchers, Weather, watchers::Watcher,
};
use emberline_proto::{TickRate, framing};
use glam::{DVec3, Vec3};

use crate::Pair;
use crate::attachment::on;

const FIRE: &str = "[[emitter]]\nemit.rate = 60\nbirth = { life = 1, speed = 1 }\nmotion.turbulence.frequency = 0.7";

/// A view that follows a pair's stage.
struct View {
    settings: SetView,
    encoder: ViewEncoder,
    index: SpatialIndex,
    replica: Replica,
    bytes: Vec<u8>,
}

impl View {
    fn new(settings: SetView) -> Self {
        let (index, replica, bytes) = Default::default();
        Self { settings, encoder: ViewEncoder::new(TickRate::default()), index, replica, bytes }
    }

    /// From the origin, along −Z.
    fn ahead() -> Self {
        Self::new(SetView {
            camera: Some(Camera { fov_y: 1.0, aspect: 1.0, ..Camera::default() }),
            ..SetView::default()
        })
    }

    /// Takes the stage's latest tick, and returns the owner of each listed source.
    fn follow(&mut self, pair: &Pair) -> Vec<u64> {
        let snapshot = pair.stream.stage.snapshot();
        self.index.update(&snapshot);
        if let Some(frame) = self.encoder.frame(&snapshot, &ViewFilter::new(&self.settings).unwrap(), &self.index) {
            self.bytes.extend(framing::encode(&frame));
            self.replica.apply(frame).unwrap();
        }
        self.replica.sources().map(|source| source.header().owner).collect()
    }

    fn after(&mut self, pair: &mut Pair, ticks: usize) -> Vec<u64> {
        (0..ticks).map(|_| (pair.run(1), self.follow(pair)).1).last().unwrap()
    }
}

#[test]
fn a_viewer_receives_no_byte_of_a_source_outside_its_layers() {
    let secret = format!(
        "default_script = 's'\nscripts.s = [{{ at = 0, sound.name = 'shh' }}]\n{FIRE}\n[[decal]]\n[[ribbon]]\n[footprints]"
    );
    let stream = |layers: u64, with_secret: bool| {
        let (mut pair, mut view) = (
            Pair::with(&[("fire", FIRE), ("secret", &secret)]),
            View::new(SetView { everything: true, layers, ..SetView::default() }),
        );
        pair.send(emberline_proto::v1::Ground { height: Some(0.0), soft: true });
        pair.send(Spawn::new(1, "fire", DVec3::ZERO));
        if with_secret {
            pair.send(Owner { layer: Some(5), ..Owner::at(2, DVec3::ZERO) });
            pair.send(on(2, "", "secret"));
            pair.send(crate::coasting(2, Vec3::X * 9.0));
        }
        (view.after(&mut pair, 30), view.replica.take_cues().count(), view.bytes)
    };
    assert_eq!(stream(!(1 << 5), true), stream(!(1 << 5), false));
    let (owners, cues, _) = stream(1 << 5, true);
    assert!(owners[0] == 1 && owners.len() > 4 && cues == 1, "{owners:?}");
}

#[test]
fn a_source_enters_within_its_range_times_the_views_scale_and_leaves_a_tenth_further_out() {
    for (range, scale, metres) in [
        ("", 0.0, 100.0),
        ("", -2.0, 100.0),
        ("", f32::NAN, 100.0),
        ("", f32::INFINITY, 100.0),
        ("range = 20", 3.0, 60.0),
    ] {
        let (mut pair, mut view) = (Pair::showing(&format!("{range}\n[[decal]]"), DVec3::ZERO), View::ahead());
        view.settings.range_scale = scale;
        let listed = [1.001, 0.999, 1.099, 1.101, 1.001].map(|share| {
            pair.send(Move::to(1, DVec3::NEG_Z * metres * share));
            view.after(&mut pair, 1).len()
        });
        assert_eq!(listed, [0, 1, 1, 0, 0], "{range} at a scale of {scale}");
    }
}

#[test]
fn a_view_without_a_camera_sees_nothing_and_only_a_stated_bypass_escapes_the_cull() {
    let mut pair = Pair::with(&[("fire", FIRE), ("sky", &format!("always_in_view = true\n{FIRE}"))]);
    [(1, "fire", -5.0), (2, "fire", 5000.0), (3, "sky", 5000.0)]
        .into_iter()
        .for_each(|(id, name, z)| pair.send(Spawn::new(id, name, DVec3::Z * z)));
    pair.run(1);
    let views =
        [View::new(SetView::default()), View::ahead(), View::new(SetView { everything: true, ..SetView::default() })];
    assert_eq!(views.map(|mut view| view.follow(&pair)), [vec![], vec![1, 3], vec![1, 2, 3]]);
}

#[test]
fn the_index_finds_exactly_what_a_look_at_every_source_does() {
    let (mut pair, mut view) = (Pair::with(&[("near", "range = 30\n[[decal]]"), ("far", "[[decal]]")]), View::ahead());
    let place = |id: u64, tick: u64| {
        DVec3::new((id * 37 % 200) as f64 - 100.0, 0.0, ((id * 91 + tick * (id % 4)) % 240) as f64 - 120.0)
    };
    for tick in 0..40 {
        for id in (1..=600).filter(|id| tick == 0 || (id + tick) % 9 == 0) {
            let _ = pair.try_send(Kill { id: if id % 5 == 0 { id } else { 0 } });
            if pair.try_send(Move::to(id, place(id, tick))).is_err() {
                pair.send(Spawn::new(id, ["near", "far"][id as usize % 2], place(id, tick)));
            }
        }
        pair.run(1);
        // A fresh list has no hysteresis.
        (view.encoder, view.replica) = (ViewEncoder::new(TickRate::default()), Replica::default());
        let mut fresh = View::ahead();
        assert_eq!(view.follow(&pair), fresh.follow(&pair));
        let surely_seen = pair.stream.replica().sources().filter(|source| {
            let at = source.placement(0.0).anchor;
            at.length() < source.header().audience.range.into() && at.x.abs() < -0.5 * at.z
        });
        assert!(
            surely_seen
                .map(|source| source.header().owner)
                .all(|owner| view.replica.sources().any(|listed| listed.header().owner == owner))
        );
    }
    assert!(view.replica.sources().count() > 20);
}

#[test]
fn a_views_light_and_fog_replace_the_stages_for_it_alone() {
    let (mut pair, mut views) = (Pair::with(&[]), [(); 2].map(|()| View::ahead()));
    pair.send(Fog { color: None, start: 0.0, end: 9.0 });
    (views[1].settings.light, views[1].settings.fog) = (Some(Light::default()), Some(Fog::default()));
    pair.run(1);
    let [plain, overridden] = views.each_mut().map(|view| (view.follow(&pair), *view.replica.environment()).1);
    assert_eq!((plain, plain.fog.is_some()), (*pair.stream.replica().environment(), true));
    assert_eq!((overridden.light, overridden.fog, overridden.sky), (Some(Light::default()), None, plain.sky));
}

#[test]
fn all_views_share_one_tile_of_rain_and_one_in_a_sealed_interior_gets_none() {
    let (mut pair, mut views) = (Pair::with(&[]), [0.0, 1e5, 50.0].map(|x| (x, View::ahead())));
    pair.send(Weather { rain: 1.0, ..Weather::default() });
    pair.send(Interior { id: 1, position: Some((DVec3::X * 50.0).into()), size: Some(Vec3::splat(4.0).into()) });
    for _ in 0..30 {
        pair.run(1);
        for (x, view) in &mut views {
            view.settings.camera.as_mut().unwrap().position = Some((DVec3::X * *x).into());
            view.follow(&pair);
        }
    }
    let tiles =
        views.map(|(_, view)| view.replica.sources().find(|source| source.live() > 0).map(|tile| tile.keyframe()));
    let own = Some(pair.sources("weather")[0].keyframe());
    assert_eq!(tiles, [own.clone(), own, None]);
}

fn watched_from(eye: Option<DVec3>) -> Watchers {
    Watchers {
        watchers: eye.map(|eye| Watcher { eye: Some(eye.into()), range_scale: 1.0, layers: 0 }).into_iter().collect(),
    }
}

fn sleepy(emitter: &str) -> Pair {
    let mut pair = Pair::showing(emitter, DVec3::ZERO);
    pair.send(Rules { sleep_out_of_view: Some(true), sky_scripts: None });
    pair.send(watched_from(Some(DVec3::X * 99.0)));
    pair
}

#[test]
fn without_the_option_who_watches_changes_nothing() {
    let mut pair = Pair::showing(FIRE, DVec3::ZERO);
    pair.send(watched_from(None));
    assert_eq!(pair.after(20).len(), 20);
}

#[test]
fn an_endless_emitter_freezes_out_of_view_and_resumes_from_the_same_state() {
    for away in [None, Some(DVec3::X * 101.0)] {
        let (mut pair, mut awake) = (sleepy(FIRE), sleepy(FIRE));
        pair.run(45);
        pair.send(watched_from(away));
        assert!(pair.after(307).is_empty() && pair.reference.counters().births == 45);
        assert_eq!(pair.reference.dump_emitters().next().unwrap().gate, "frozen");
        pair.send(watched_from(Some(DVec3::ZERO)));
        assert_eq!(pair.after(40), awake.after(85));
    }
}

#[test]
fn a_finite_emitter_keeps_time_out_of_view_and_ends_on_schedule() {
    let finite = "[[emitter]]\nemit = { rate = 60, total = 60 }\nbirth.life = 0.5";
    let mut pair = sleepy(finite);
    pair.run(10);
    pair.send(watched_from(None));
    assert!(pair.after(45).is_empty() && pair.reference.counters().particles == 0);
    pair.send(watched_from(Some(DVec3::ZERO)));
    assert_eq!((pair.after(20).len(), pair.reference.counters().births), (5, 15));

    let mut unseen = sleepy(finite);
    unseen.send(watched_from(None));
    assert_eq!([59, 1].map(|ticks| (unseen.run(ticks), unseen.reference.counters().instances).1), [1, 0]);
}

#[test]
fn draining_is_never_frozen_and_a_bypass_never_sleeps() {
    let mut pair = sleepy(FIRE);
    pair.run(10);
    pair.send(watched_from(None));
    pair.run(10);
    pair.send(emberline_proto::v1::Stop { id: 1 });
    pair.run(61);
    assert_eq!(pair.reference.counters().instances, 0);

    let mut sky = sleepy(&format!("always_in_view = true\n{FIRE}"));
    sky.send(watched_from(None));
    assert_eq!(sky.after(10).len(), 10);
}

#[test]
fn the_emitter_dump_gives_each_emitters_clock_rate_gate_and_live_count() {
    let mut pair = Pair::showing(
        &format!(
            "{FIRE}\n{FIRE}\nemit.delay = 5\n{FIRE}\nemit.enabled = {{ over_time = [[0.1, 0], [9, 0], [10, 1]] }}"
        ),
        DVec3::ZERO,
    );
    pair.run(30);
    let dump: Vec<_> = pair
        .stream
        .stage
        .dump_emitters()
        .map(|row| (row.emitter, row.owner, row.clock, row.rate, row.gate, row.live))
        .collect();
    let row = |index: u32, gate, live| (format!("test/{index}"), 1, 0.5, 60.0, gate, live);
    assert_eq!(dump, [row(0, "open", 30), row(1, "delayed", 0), row(2, "disabled", 0)]);
}

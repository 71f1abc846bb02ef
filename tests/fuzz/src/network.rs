//! What comes over the network.

use std::sync::{Arc, LazyLock};

use bytes::BytesMut;
use emberline_codec::{Moment, Replica, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_effects::Library;
use emberline_proto::v1::{self, client_message, stream_header};
use emberline_proto::{TickRate, framing, limits};
use emberline_sdk::EventLine;
use emberline_sim::{Loopback, Options, Sender, Stage};
use emberline_transport::{Arrival, StreamDecoder, Url};

static STARTER: LazyLock<Arc<Library>> = LazyLock::new(|| Arc::new(Library::starter()));

/// Short games, with most kinds of event between them.
const GAMES: [&str; 4] = [
    r#"{"spawn": {"id": 1, "effect": "torch", "position": [1, 2, 3], "velocity": [1, 0, 0], "scale": 2, "layer": 0, "priority": 1}}
{"move": {"id": 1, "position": [2, 2, 3], "rotation": [0, 1, 0, 0]}}
{"set_parameter": {"id": 1, "name": "opacity", "value": 0.5}}
{"wind": {"velocity": [1, 0, 0]}}
{"stop": {"id": 1}}"#,
    r#"{"model": {"id": 1, "url": "mage", "position": [0, 0, 0], "scale": 1.5}}
{"owner": {"id": 2, "position": [1, 0, 0]}}
{"spawn": {"id": 3, "effect": "slash", "attach": {"owner": 2}}}
{"spawn": {"effect": "chain-lightning", "targets": [{"owner": 1}, {"position": [3, 1, 0]}]}}
{"move": {"id": 2, "position": [2, 1, 0]}}
{"detach": {"id": 3}}
{"kill": {"id": 2}}"#,
    r#"{"water": {"id": 1, "position": [0, 0.2, 0], "size": [4, 4]}}
{"terrain": {"id": 2, "spacing": 4, "heights": [[0, 0.1], [0.3, 0.5]], "soft": true}}
{"spawn": {"id": 1, "effect": "combatant", "velocity": [1, 0, 0]}}
{"footfall": {"id": 1}}
{"weather": {"rain": 0.3, "snow": 0.3}}
{"clear": {"features": true}}"#,
    r#"{"batch": {"id": 1, "triangles": [[0, 0, 0], [1, 0, 0], [0, 1, 0]]}}
{"time_of_day": {"fraction": 0.3, "day_seconds": 60}}
{"fog": {"start": 1, "end": 50}}
{"rules": {"sleep_out_of_view": false}}
{"spawn": {"effect": "sparks"}}"#,
];

pub(crate) fn lines() -> impl Iterator<Item = &'static str> {
    GAMES.into_iter().flat_map(str::lines)
}

fn messages(game: &str) -> Vec<v1::Event> {
    game.lines().map(|line| EventLine::parse_now(line).expect(line).into()).collect()
}

fn stream() -> Loopback {
    Loopback::new(Stage::new(STARTER.clone(), Options { particles_max: 2000, emitters_max: 200, ..Options::default() }))
}

/// Evaluates all that a viewer would draw.
pub(crate) fn sample(replica: &Replica) {
    let moment = Moment { ticks: -0.5, rate: TickRate::default() };
    for source in replica.sources() {
        std::hint::black_box((source.bounds(), source.placement(-0.5)));
        for slot in source.live_slots().take(64) {
            std::hint::black_box(source.outlined_sample(slot, moment));
        }
    }
}

/// One of the daemon's streams, as a viewer reads it.
pub(crate) fn frames(input: &[u8]) -> bool {
    let (mut decoder, mut replica) = (StreamDecoder::default(), Replica::default());
    decoder.push(input);
    decoder.end(true);
    loop {
        match decoder.poll() {
            Ok(Some(Arrival::Frame { frame, .. })) => match replica.apply(*frame) {
                Ok(()) => sample(&replica),
                Err(_) => return false,
            },
            Ok(Some(_)) => {}
            ended => return ended.is_ok() && replica.tick().is_some(),
        }
    }
}

pub(crate) fn frame_seeds() -> Vec<Vec<u8>> {
    let header = v1::StreamHeader {
        kind: Some(stream_header::Kind::View(v1::ViewStream { tick_rate: 60, ..Default::default() })),
    };
    let play = |mut stream: Loopback, events: Vec<v1::Event>| {
        let mut bytes = framing::encode(&header).to_vec();
        for event in events {
            stream.stage.apply(&Sender::default(), &event).expect("the seed's events are sound");
            (0..3).for_each(|_| bytes.extend(stream.step().expect("it decodes")));
        }
        bytes
    };
    let mut library = Library::default();
    library.insert(emberline_effects::Effect::from_toml("rings", crate::files::ANIMATED).expect("it is valid"));
    let animated = play(
        Loopback::new(Stage::new(library.into(), Options::default())),
        vec![v1::Spawn::new(1, "rings", [0.0; 3]).into(); 3],
    );
    GAMES.into_iter().map(|game| play(stream(), messages(game))).chain([animated]).collect()
}

/// A game server's events. Whatever a stage accepts, its viewers must be able to decode.
pub(crate) fn events(input: &[u8]) -> bool {
    let (mut stream, mut buffer, mut taken) = (stream(), BytesMut::from(input), 0);
    for _ in 0..12 {
        let Ok(Some(event)) = framing::decode(&mut buffer, limits::EVENT_BYTES_MAX) else { break };
        taken += usize::from(stream.stage.apply(&Sender::default(), &event).is_ok());
        (0..2).for_each(|_| _ = stream.step().expect("the daemon's own frame decodes"));
    }
    taken > 0
}

pub(crate) fn event_seeds() -> Vec<Vec<u8>> {
    GAMES.into_iter().map(|game| messages(game).iter().flat_map(framing::encode).collect()).collect()
}

/// A viewer's cameras, and the cull that they drive.
pub(crate) fn views(input: &[u8]) -> bool {
    let (mut stream, mut buffer, mut replica) = (stream(), BytesMut::from(input), Replica::default());
    let (mut encoder, mut index) = (ViewEncoder::new(TickRate::default()), SpatialIndex::default());
    [[0.0; 3], [0.0, 5.0, -90.0]]
        .into_iter()
        .for_each(|place| _ = stream.stage.apply(&Sender::default(), &v1::Spawn::new(0, "torch", place).into()));
    for _ in 0..4 {
        let Ok(Some(v1::ClientMessage { kind: Some(client_message::Kind::SetView(view)) })) =
            framing::decode(&mut buffer, limits::VIEWER_MESSAGE_BYTES_MAX)
        else {
            break;
        };
        let Ok(view_filter) = ViewFilter::new(&view) else { break };
        stream.stage.step();
        let snapshot = stream.stage.snapshot();
        index.update(&snapshot);
        encoder.allow(emberline_codec::Allowance { keyframe_bytes: 100, block_bytes: Some(view.view as f32) });
        encoder
            .frame(&snapshot, &view_filter, &index)
            .into_iter()
            .for_each(|frame| replica.apply(frame).expect("the daemon's own frame decodes"));
    }
    replica.tick().is_some()
}

pub(crate) fn view_seeds() -> Vec<Vec<u8>> {
    let (position, rotation) =
        (Some(v1::Position { x: 1.0, y: 1.0, z: 5.0 }), Some(v1::Rotation { x: 0.1, y: 0.1, z: 0.1, w: 0.98 }));
    let camera = Some(v1::Camera { position, rotation, fov_y: 1.0, aspect: 1.5, far: 500.0 });
    let view = v1::SetView {
        view: 90,
        camera,
        range_scale: 2.0,
        layers: 6,
        fog: Some(v1::Fog { color: None, start: 1.0, end: 9.0 }),
        ..Default::default()
    };
    vec![framing::encode(&v1::ClientMessage { kind: Some(client_message::Kind::SetView(view)) }).repeat(3)]
}

pub(crate) fn json(input: &[u8]) -> bool {
    EventLine::parse(&String::from_utf8_lossy(input)).is_ok()
}

pub(crate) fn url(input: &[u8]) -> bool {
    String::from_utf8_lossy(input).parse::<Url>().inspect(|url| _ = std::hint::black_box(url.to_string())).is_ok()
}

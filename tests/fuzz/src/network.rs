//! The targets for what comes over the network: frames, events and views, and the lines and URLs that lead to them.

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use bytes::BytesMut;
use emberline_codec::{BandwidthBudget, Replica, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_effects::{Effect, Library};
use emberline_proto::v1::{self, client_message, stream_header};
use emberline_proto::{TickRate, framing, limits};
use emberline_sdk::EventLine;
use emberline_sim::{Loopback, Options, Sender, Stage};
use emberline_transport::{Arrival, StreamDecoder, Url};

use crate::effect_files::ANIMATED;
use crate::sampling::sample;

static STARTER_LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| Arc::new(Library::starter()));

/// Four short games, as lines of JSON, with most kinds of event between them.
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
{"preload": {"effects": ["slash", "campfire"], "scale": 2}}
{"spawn": {"effect": "slash", "key": 7}}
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

/// The most events that are taken from one input. Short runs let the fuzzer try more inputs.
const EVENTS_MAX: usize = 12;
/// The most views that are taken from one input.
const VIEWS_MAX: usize = 4;

fn events_of(game: &str) -> Vec<v1::Event> {
    game.lines().map(|line| EventLine::parse_now(line).expect(line).into()).collect()
}

/// An empty stage with the starter library, whose limits keep each tick quick.
fn small_stage() -> Loopback {
    let options = Options { particles_max: 2000, emitters_max: 200, ..Options::default() };
    Loopback::new(Stage::new(STARTER_LIBRARY.clone(), options))
}

/// Reads one of the daemon's streams as a viewer does. It counts as accepted if it has a frame and no fault.
pub(crate) fn frames(input: &[u8]) -> bool {
    let mut decoder = StreamDecoder::default();
    decoder.push(input);
    decoder.end(true);

    let mut replica = Replica::default();
    loop {
        match decoder.poll() {
            Ok(Some(Arrival::Frame { frame, .. })) => {
                if replica.apply(*frame).is_err() {
                    return false;
                }
                sample(&replica);
            }
            Ok(Some(_)) => {}
            Ok(None) => return replica.tick().is_some(),
            Err(_) => return false,
        }
    }
}

/// The bytes of a view stream in which three ticks follow each event.
fn view_stream_of(mut stream: Loopback, events: &[v1::Event]) -> Vec<u8> {
    let view = v1::ViewStream { tick_rate: 60, ..Default::default() };
    let mut bytes = framing::encode(&v1::StreamHeader { kind: Some(stream_header::Kind::View(view)) }).to_vec();
    for event in events {
        stream.stage.apply(&Sender::default(), event).expect("the seed's events are sound");
        for _ in 0..3 {
            bytes.extend(stream.step().expect("it decodes"));
        }
    }
    bytes
}

pub(crate) fn frame_seeds() -> Vec<Vec<u8>> {
    let mut seeds: Vec<_> = GAMES.iter().map(|game| view_stream_of(small_stage(), &events_of(game))).collect();

    let mut library = Library::default();
    library.insert(Effect::from_toml("rings", ANIMATED).expect("it is valid"));
    let stage = Loopback::new(Stage::new(library.into(), Options::default()));
    let spawns = vec![v1::Spawn::new(1, "rings", [0.0; 3]).into(); 3];
    seeds.push(view_stream_of(stage, &spawns));
    seeds
}

/// Applies a game server's events. Whatever a stage accepts, its viewers must be able to decode.
pub(crate) fn events(input: &[u8]) -> bool {
    let mut stream = small_stage();
    let mut unread = BytesMut::from(input);
    let mut has_accepted_any = false;
    for _ in 0..EVENTS_MAX {
        let Ok(Some(event)) = framing::decode(&mut unread, limits::EVENT_BYTES_MAX) else { break };
        has_accepted_any |= stream.stage.apply(&Sender::default(), &event).is_ok();
        for _ in 0..2 {
            stream.step().expect("the daemon's own frame decodes");
        }
    }
    has_accepted_any
}

pub(crate) fn event_seeds() -> Vec<Vec<u8>> {
    let encode_game = |game| events_of(game).iter().flat_map(framing::encode).collect();
    GAMES.into_iter().map(encode_game).collect()
}

/// Takes the next message, if it is valid and sets a view.
fn next_view(unread: &mut BytesMut) -> Option<v1::SetView> {
    let message: v1::ClientMessage = framing::decode(unread, limits::VIEWER_MESSAGE_BYTES_MAX).ok()??;
    match message.kind? {
        client_message::Kind::SetView(view) => Some(view),
        _ => None,
    }
}

/// Reads a viewer's cameras, and runs the cull that they drive over a near torch and a far one.
pub(crate) fn views(input: &[u8]) -> bool {
    let mut stage = small_stage().stage;
    for position in [[0.0; 3], [0.0, 5.0, -90.0]] {
        _ = stage.apply(&Sender::default(), &v1::Spawn::new(0, "torch", position).into());
    }
    let mut unread = BytesMut::from(input);
    let mut encoder = ViewEncoder::new(TickRate::default());
    let mut index = SpatialIndex::default();
    let mut replica = Replica::default();

    for _ in 0..VIEWS_MAX {
        let Some(view) = next_view(&mut unread) else { break };
        let Ok(view_filter) = ViewFilter::new(&view) else { break };
        stage.step();
        let snapshot = stage.snapshot();
        index.update(&snapshot);
        // The view's number serves as its budget too, so that the fuzzer can vary that.
        encoder.allow(BandwidthBudget { keyframe_bytes: 100, block_bytes: Some(view.view as f32), spare_bytes: 1000 });
        if let Some(frame) = encoder.frame(&snapshot, &view_filter, &index) {
            replica.apply(frame).expect("the daemon's own frame decodes");
        }
    }
    replica.tick().is_some()
}

pub(crate) fn view_seeds() -> Vec<Vec<u8>> {
    let camera = v1::Camera {
        position: Some(v1::Position { x: 1.0, y: 1.0, z: 5.0 }),
        rotation: Some(v1::Rotation { x: 0.1, y: 0.1, z: 0.1, w: 0.98 }),
        fov_y: 1.0,
        aspect: 1.5,
        far: 500.0,
    };
    let view = v1::SetView {
        view: 90,
        camera: Some(camera),
        range_scale: 2.0,
        layers: 6,
        fog: Some(v1::Fog { color: None, start: 1.0, end: 9.0 }),
        ..Default::default()
    };
    let message = framing::encode(&v1::ClientMessage { kind: Some(client_message::Kind::SetView(view)) });
    vec![message.repeat(3)]
}

/// Parses an event that is written as a line of JSON.
pub(crate) fn json(input: &[u8]) -> bool {
    EventLine::parse(&String::from_utf8_lossy(input)).is_ok()
}

pub(crate) fn json_seeds() -> Vec<Vec<u8>> {
    GAMES.into_iter().flat_map(str::lines).map(Into::into).collect()
}

/// Parses a stage's URL, and prints it again.
pub(crate) fn url(input: &[u8]) -> bool {
    let Ok(url) = String::from_utf8_lossy(input).parse::<Url>() else { return false };
    black_box(url.to_string());
    true
}

pub(crate) fn url_seeds() -> Vec<Vec<u8>> {
    let certificate_hash = "0f".repeat(32);
    vec![format!("emberline://[::1]:47/a%20b?cert={certificate_hash}&token=t").into()]
}

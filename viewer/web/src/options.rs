//! What a link's query asks for. The names are those of the flags of `emberline view`.

use std::ops::RangeInclusive;

use emberline_proto::{Tick, limits};
use emberline_transport::{DEFAULT_STAGE, check_name};
use emberline_viewer::{Orbit, PostPass, SPEEDS, Settings, Start};

/// The longest query that is read. It has room for a token and every option.
const QUERY_BYTES_MAX: usize = 8192;
/// The latest time that a link may name, which is about 32 years.
const SECONDS_MAX: f64 = 1e9;
/// The camera's distance from its target, in a link that places the camera and gives no distance.
const DEFAULT_DISTANCE_METRES: f64 = 10.0;

/// A browser's graphics interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_family = "wasm", wasm_bindgen::prelude::wasm_bindgen)]
pub enum Backend {
    /// WebGPU, on which the viewer takes the GPU path.
    WebGpu,
    /// WebGL2, which has no compute shaders, so that the viewer takes the lane path.
    WebGl2,
}

/// What a link asks for.
#[derive(Clone, Debug)]
pub struct Options {
    /// The name of the stage or the recording to view.
    pub stage: String,
    /// The token to pass on in the hello, or an empty string for none.
    pub token: String,
    /// The only transport to try, by the name that `transport.js` knows it by.
    pub transport: Option<&'static str>,
    /// The graphics interfaces to try, in order.
    pub backends: Vec<Backend>,
    /// The camera, the layers, the moment to start at, and the post chain.
    pub settings: Settings,
}

/// The two options that together make the post chain, which is built once both are known.
struct PostOptions {
    bloom: f32,
    exposure: f32,
}

impl Options {
    /// Reads a query, with or without its `?`. Other names are passed over, since sites add their own to a shared link.
    pub fn parse(query: &str) -> Result<Self, String> {
        if query.len() > QUERY_BYTES_MAX {
            return Err(format!("the link's query is {} bytes; the limit is {QUERY_BYTES_MAX}", query.len()));
        }
        let mut options = Self {
            stage: DEFAULT_STAGE.into(),
            token: String::new(),
            transport: None,
            backends: vec![Backend::WebGpu, Backend::WebGl2],
            settings: Settings::default(),
        };
        let mut post = PostOptions { bloom: PostPass::BLOOM_INTENSITY, exposure: 1.0 };
        for (name, value) in form_urlencoded::parse(query.trim_start_matches('?').as_bytes()) {
            options.set(&name, &value, &mut post).map_err(|fault| format!("the link's `{name}` is wrong: {fault}"))?;
        }
        options.settings.chain = PostPass::chain(post.bloom, post.exposure);
        Ok(options)
    }

    /// Applies one option. An error says what to write in its place.
    fn set(&mut self, name: &str, text: &str, post: &mut PostOptions) -> Result<(), String> {
        let settings = &mut self.settings;
        match name {
            "stage" if text.is_empty() => {}
            "stage" => {
                check_name("stage", text)?;
                self.stage = text.into();
            }
            "token" => self.token = text.into(),
            "transport" => self.transport = Some(parse_transport(text)?),
            "backend" => self.backends = vec![parse_backend(text)?],
            "look-at" => placed_orbit(settings).target = parse_point(text)?.into(),
            "distance" => placed_orbit(settings).distance = parse_number(text, 0.1..=100_000.0)?,
            "yaw" => placed_orbit(settings).yaw = parse_angle(text)?,
            "pitch" => placed_orbit(settings).pitch = parse_angle(text)?,
            "follow" => settings.follow = Some(parse_owner(text)?),
            "layers" => settings.view.layers = parse_layers(text)?,
            "from" => settings.playback.start = Some(Start::After(parse_seconds(text)?)),
            "tick" => settings.playback.start = Some(Start::At(parse_tick(text)?)),
            "rewind" => settings.playback.start = Some(Start::Before(parse_seconds(text)?)),
            "speed" => settings.playback.speed = parse_number(text, SPEEDS[0]..=SPEEDS[SPEEDS.len() - 1])?,
            "paused" => settings.playback.paused = parse_switch(text)?,
            "loop" => settings.playback.looping = parse_switch(text)?,
            "mute" => settings.is_muted = parse_switch(text)?,
            "bloom" => post.bloom = parse_number(text, 0.0..=1.0)? as f32,
            "exposure" => post.exposure = parse_number(text, 1.0 / 64.0..=64.0)? as f32,
            _ => {}
        }
        Ok(())
    }
}

/// The camera's orbit, to change. Settings that have none seek the action, which any option of the camera turns off.
fn placed_orbit(settings: &mut Settings) -> &mut Orbit {
    settings.orbit.get_or_insert_with(|| Orbit { distance: DEFAULT_DISTANCE_METRES, ..Orbit::default() })
}

fn parse_transport(text: &str) -> Result<&'static str, &'static str> {
    match text.to_lowercase().as_str() {
        "quic" => Ok("quic"),
        "websocket" => Ok("websocket"),
        _ => Err("write quic or websocket"),
    }
}

fn parse_backend(text: &str) -> Result<Backend, &'static str> {
    match text.to_lowercase().as_str() {
        "webgpu" => Ok(Backend::WebGpu),
        "webgl2" | "webgl" => Ok(Backend::WebGl2),
        _ => Err("write webgpu or webgl2"),
    }
}

fn parse_number(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    match text.trim().parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => Err(format!("write a number from {} to {}", range.start(), range.end())),
    }
}

/// Reads degrees, and returns radians.
fn parse_angle(text: &str) -> Result<f32, String> {
    let degrees = parse_number(text, -360.0..=360.0)?;
    Ok((degrees as f32).to_radians())
}

fn parse_point(text: &str) -> Result<[f64; 3], &'static str> {
    const ADVICE: &str = "write three numbers, as 0,1,-5";
    let mut coordinates = Vec::new();
    for part in text.split(',') {
        let coordinate = parse_number(part, -limits::WORLD_METRES_MAX..=limits::WORLD_METRES_MAX);
        coordinates.push(coordinate.map_err(|_| ADVICE)?);
    }
    coordinates.try_into().map_err(|_| ADVICE)
}

fn parse_owner(text: &str) -> Result<u64, &'static str> {
    match text.parse() {
        Ok(owner) if owner != 0 => Ok(owner),
        _ => Err("write an owner's id"),
    }
}

fn parse_tick(text: &str) -> Result<Tick, &'static str> {
    text.parse().map(Tick).map_err(|_| "write a tick's number")
}

/// Reads a list of layers, and returns a mask with a bit for each.
fn parse_layers(text: &str) -> Result<u64, String> {
    let mut mask = 0;
    for part in text.split(',') {
        match part.trim().parse::<u32>() {
            Ok(layer) if layer < limits::LAYERS => mask |= 1 << layer,
            _ => return Err(format!("write numbers below {}, as 1,2", limits::LAYERS)),
        }
    }
    Ok(mask)
}

/// Reads a time such as `90`, `1:30` or `0:01:30`, and returns its seconds.
fn parse_seconds(text: &str) -> Result<f64, &'static str> {
    const ADVICE: &str = "write seconds, as 30, or minutes and seconds, as 1:30";
    let mut seconds = 0.0;
    for part in text.split(':') {
        seconds = seconds * 60.0 + parse_number(part, 0.0..=SECONDS_MAX).map_err(|_| ADVICE)?;
    }
    if seconds <= SECONDS_MAX { Ok(seconds) } else { Err(ADVICE) }
}

fn parse_switch(text: &str) -> Result<bool, &'static str> {
    match text {
        "" | "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err("write it with no value, or with 1 or 0"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_link_seeks_the_action_of_the_default_stage_on_either_back_end() {
        let options = Options::parse("?stage=&utm_source=chat").unwrap();

        assert_eq!(options.stage, "main");
        assert_eq!(options.settings.orbit, None);
        assert_eq!(options.backends, [Backend::WebGpu, Backend::WebGl2]);
    }

    #[test]
    fn a_link_names_a_recording_a_moment_and_a_camera() {
        let query = "?stage=cup+final%2B.mcap&from=1:30.5&paused&look-at=1,2,-3&yaw=180&layers=1,3&backend=WebGL2";

        let Options { stage, backends, settings, .. } = Options::parse(query).unwrap();

        // In a query, `+` is a space and `%2B` a plus.
        assert_eq!(stage, "cup final+.mcap");
        assert_eq!(backends, [Backend::WebGl2]);
        assert_eq!(settings.view.layers, 0b1010);
        assert_eq!(settings.playback.start, Some(Start::After(90.5)));
        assert!(settings.playback.paused);
        let orbit = settings.orbit.unwrap();
        assert_eq!(orbit.target.to_array(), [1.0, 2.0, -3.0]);
        assert_eq!(orbit.yaw, std::f32::consts::PI);
    }

    #[test]
    fn a_bad_link_names_its_fault() {
        let too_long = "x".repeat(9000);
        let cases = [
            ("stage=a%0Ab", "control characters"),
            ("backend=metal", "`backend` is wrong: write webgpu or webgl2"),
            ("transport=tcp", "`transport` is wrong: write quic or websocket"),
            ("look-at=1,2", "three numbers"),
            ("distance=NaN", "from 0.1 to 100000"),
            ("layers=64", "below 64"),
            ("from=-1", "write seconds"),
            ("speed=9", "from 0.1 to 8"),
            ("paused=maybe", "1 or 0"),
            (too_long.as_str(), "the limit is 8192"),
        ];
        for (query, fault) in cases {
            let error = Options::parse(query).unwrap_err();
            assert!(error.contains(fault), "{error}");
        }
    }
}

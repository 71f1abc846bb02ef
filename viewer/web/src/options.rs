//! What a link's query asks for. The names are those of the flags of `emberline view`.

use std::ops::RangeInclusive;

use emberline_proto::limits;
use emberline_transport::{DEFAULT_STAGE, check_name};
use emberline_viewer::{Orbit, PostPass, SPEEDS, Settings, Start};

const QUERY_BYTES_MAX: usize = 8192;
const SECONDS_MAX: f64 = 1e9;

/// A browser's graphics interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(target_family = "wasm", wasm_bindgen::prelude::wasm_bindgen)]
pub enum Backend {
    /// Takes the GPU path.
    WebGpu,
    /// Has no compute shaders, so takes the lane path.
    WebGl2,
}

/// What a link asks for.
#[derive(Clone, Debug)]
pub struct Options {
    /// A stage's name, or a recording's.
    pub stage: String,
    /// Passed on in the hello; empty for none.
    pub token: String,
    /// Those to try, in order.
    pub backends: Vec<Backend>,
    /// How to view.
    pub settings: Settings,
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
            backends: vec![Backend::WebGpu, Backend::WebGl2],
            settings: Settings::default(),
        };
        let mut grade = [PostPass::BLOOM_INTENSITY, 1.0];
        for (name, value) in form_urlencoded::parse(query.trim_start_matches('?').as_bytes()) {
            options.set(&name, &value, &mut grade).map_err(|fault| format!("the link's `{name}` is wrong: {fault}"))?;
        }
        options.settings.chain = PostPass::chain(grade[0], grade[1]);
        Ok(options)
    }

    fn set(&mut self, name: &str, text: &str, [bloom, exposure]: &mut [f32; 2]) -> Result<(), String> {
        let Settings { orbit, follow, view, cue, .. } = &mut self.settings;
        let radians = || number(text, -360.0..=360.0).map(|degrees| (degrees as f32).to_radians());
        let unplaced = || Orbit { distance: 10.0, ..Orbit::default() };
        match name {
            "stage" if text.is_empty() => {}
            "stage" => self.stage = check_name("stage", text).map(|()| text.into())?,
            "token" => self.token = text.into(),
            "backend" => self.backends = vec![backend(text)?],
            "look-at" => orbit.get_or_insert_with(unplaced).target = point(text)?.into(),
            "distance" => orbit.get_or_insert_with(unplaced).distance = number(text, 0.1..=100_000.0)?,
            "yaw" => orbit.get_or_insert_with(unplaced).yaw = radians()?,
            "pitch" => orbit.get_or_insert_with(unplaced).pitch = radians()?,
            "follow" => *follow = Some(text.parse().ok().filter(|&owner| owner != 0).ok_or("write an owner's id")?),
            "layers" => view.layers = layers(text)?,
            "from" => cue.start = Some(Start::After(seconds(text)?)),
            "tick" => {
                cue.start = Some(Start::At(emberline_proto::Tick(text.parse().map_err(|_| "write a tick's number")?)))
            }
            "rewind" => cue.start = Some(Start::Before(seconds(text)?)),
            "speed" => cue.speed = number(text, SPEEDS[0]..=SPEEDS[SPEEDS.len() - 1])?,
            "bloom" => *bloom = number(text, 0.0..=1.0)? as f32,
            "exposure" => *exposure = number(text, 1.0 / 64.0..=64.0)? as f32,
            "paused" => cue.paused = switch(text)?,
            "loop" => cue.looping = switch(text)?,
            _ => {}
        }
        Ok(())
    }
}

fn backend(text: &str) -> Result<Backend, &'static str> {
    match &*text.to_lowercase() {
        "webgpu" => Ok(Backend::WebGpu),
        "webgl2" | "webgl" => Ok(Backend::WebGl2),
        _ => Err("write webgpu or webgl2"),
    }
}

fn number(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("write a number from {} to {}", range.start(), range.end()))
}

fn point(text: &str) -> Result<[f64; 3], &'static str> {
    let axes = text.split(',').map(|axis| number(axis, -limits::WORLD_METRES_MAX..=limits::WORLD_METRES_MAX).ok());
    axes.collect::<Option<Vec<_>>>().and_then(|axes| axes.try_into().ok()).ok_or("write three numbers, as 0,1,-5")
}

fn layers(text: &str) -> Result<u64, String> {
    let layer = |layer: &str| layer.trim().parse().ok().filter(|&layer: &u32| layer < limits::LAYERS);
    let mask = text.split(',').try_fold(0, |mask, text| Some(mask | 1 << layer(text)?));
    mask.ok_or_else(|| format!("write numbers below {}, as 1,2", limits::LAYERS))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let sum = text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part, 0.0..=SECONDS_MAX).ok()?));
    sum.filter(|&sum| sum <= SECONDS_MAX).ok_or("write seconds, as 30, or minutes and seconds, as 1:30")
}

fn switch(text: &str) -> Result<bool, &'static str> {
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
        let Options { stage, backends, settings, .. } = Options::parse("?stage=&utm_source=chat").unwrap();
        assert_eq!((&*stage, settings.orbit), ("main", None));
        assert_eq!(backends, [Backend::WebGpu, Backend::WebGl2]);
    }

    #[test]
    fn a_link_names_a_recording_a_moment_and_a_camera() {
        let query = "?stage=cup+final%2B.mcap&from=1:30.5&paused&look-at=1,2,-3&yaw=180&layers=1,3&backend=WebGL2";
        let Options { stage, backends, settings, .. } = Options::parse(query).unwrap();
        assert_eq!((&*stage, &backends[..], settings.view.layers), ("cup final+.mcap", &[Backend::WebGl2][..], 0b1010));
        assert_eq!((settings.cue.start, settings.cue.paused), (Some(Start::After(90.5)), true));
        let orbit = settings.orbit.unwrap();
        assert_eq!((orbit.target.to_array(), orbit.yaw), ([1.0, 2.0, -3.0], std::f32::consts::PI));
    }

    #[test]
    fn a_bad_link_names_its_fault() {
        for (query, fault) in [
            ("stage=a%0Ab", "control characters"),
            ("backend=metal", "`backend` is wrong: write webgpu or webgl2"),
            ("look-at=1,2", "three numbers"),
            ("distance=NaN", "from 0.1 to 100000"),
            ("layers=64", "below 64"),
            ("from=-1", "write seconds"),
            ("speed=9", "from 0.1 to 8"),
            ("paused=maybe", "1 or 0"),
            (&"x".repeat(9000), "the limit is 8192"),
        ] {
            let error = Options::parse(query).unwrap_err();
            assert!(error.contains(fault), "{error}");
        }
    }
}

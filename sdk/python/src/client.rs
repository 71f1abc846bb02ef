//! The `Client` class.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

use emberline_sdk::{
    Animate, Attach, Event, EventLine, Handle, Light, Model, Move, Options, Owner, Preload, Sight, Sightline, Sound,
    Spawn, Target,
};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::arguments::{ParameterValue, PartPose, Place, set_if_given, to_duration, to_weather_quality};
use crate::exceptions::{Error, to_exception};
use crate::reports::{Refusal, Status};

/// A game server's connection to one stage, which it makes and remakes in the background. Instance ids belong to `name`.
/// With `linger`, its instances stop once it has been gone that many seconds. Each call that sends returns the event's
/// number. A place is a point, `(owner, part)` or `(owner, part, offset)`.
#[pyclass(frozen, module = "emberline")]
pub(crate) struct Client {
    /// The SDK's client, until this one is closed. Each call takes a reference of its own, so that one thread's close
    /// need not wait for another's flush.
    handle: RwLock<Option<Arc<Handle>>>,
}

impl Client {
    fn handle(&self) -> PyResult<Arc<Handle>> {
        let handle = self.handle.read().unwrap_or_else(PoisonError::into_inner);
        handle.clone().ok_or_else(|| Error::new_err("the client is closed"))
    }

    fn send_event(&self, event: impl Into<Event>) -> PyResult<u64> {
        self.handle()?.send(event).map_err(to_exception)
    }
}

#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
#[pymethods]
impl Client {
    #[new]
    #[pyo3(signature = (url, name, *, linger=None))]
    fn new(url: &str, name: &str, linger: Option<f64>) -> PyResult<Self> {
        let mut options = Options::named(name);
        if let Some(seconds) = linger {
            options = options.linger(to_duration(seconds)?);
        }
        let handle = Handle::start(url, options).map_err(to_exception)?;
        Ok(Self { handle: RwLock::new(Some(Arc::new(handle))) })
    }

    /// Starts an instance. One with an id can be addressed, and is restored after a restart. `attach` is an owner's id
    /// and part.
    #[pyo3(signature = (
        effect, position=None, *, id=0, rotation=None, velocity=None, scale=None, seed=None, layer=None, priority=None,
        attach=None, parameters=None, tint=None, text=None, key=0, targets=None
    ))]
    fn spawn(
        &self,
        effect: &str,
        position: Option<[f64; 3]>,
        id: u64,
        rotation: Option<[f32; 4]>,
        velocity: Option<[f32; 3]>,
        scale: Option<f32>,
        seed: Option<u64>,
        layer: Option<u32>,
        priority: Option<i32>,
        attach: Option<(u64, String)>,
        parameters: Option<BTreeMap<String, ParameterValue>>,
        tint: Option<[f32; 4]>,
        text: Option<&str>,
        key: u64,
        targets: Option<Vec<Place>>,
    ) -> PyResult<u64> {
        let mut spawn = Spawn::new(effect).id(id).key(key);
        spawn = set_if_given(spawn, Spawn::position, position);
        spawn = set_if_given(spawn, Spawn::rotation, rotation);
        spawn = set_if_given(spawn, Spawn::velocity, velocity);
        spawn = set_if_given(spawn, Spawn::scale, scale);
        spawn = set_if_given(spawn, Spawn::seed, seed);
        spawn = set_if_given(spawn, Spawn::layer, layer);
        spawn = set_if_given(spawn, Spawn::priority, priority);
        spawn = set_if_given(spawn, Spawn::tint, tint);
        spawn = set_if_given(spawn, Spawn::text, text);
        if let Some((owner, part)) = attach {
            spawn = spawn.attach(owner, &part);
        }
        for (name, value) in parameters.unwrap_or_default() {
            spawn = match value {
                ParameterValue::Number(number) => spawn.parameter(&name, number),
                ParameterValue::Color(color) => spawn.color_parameter(&name, color),
            };
        }
        for target in targets.unwrap_or_default() {
            spawn = spawn.target(target.into());
        }
        self.send_event(spawn)
    }

    /// Moves an instance. It keeps `velocity` until it is next moved. A teleport leaves no trail.
    #[pyo3(name = "move", signature = (id, position=None, *, rotation=None, velocity=None, teleport=false))]
    fn move_to(
        &self,
        id: u64,
        position: Option<[f64; 3]>,
        rotation: Option<[f32; 4]>,
        velocity: Option<[f32; 3]>,
        teleport: bool,
    ) -> PyResult<u64> {
        let mut movement = Move::new(id);
        movement = set_if_given(movement, Move::position, position);
        movement = set_if_given(movement, Move::rotation, rotation);
        movement = set_if_given(movement, Move::velocity, velocity);
        if teleport {
            movement = movement.teleport();
        }
        self.send_event(movement)
    }

    /// Changes a parameter of a playing instance.
    fn set_parameter(&self, id: u64, name: &str, value: ParameterValue) -> PyResult<u64> {
        self.send_event(match value {
            ParameterValue::Number(number) => Event::set_parameter(id, name, number),
            ParameterValue::Color(color) => Event::set_color_parameter(id, name, color),
        })
    }

    /// Ends an instance's births. Its particles finish.
    fn stop(&self, id: u64) -> PyResult<u64> {
        self.send_event(Event::stop(id))
    }

    /// Removes an instance and its particles at once.
    fn kill(&self, id: u64) -> PyResult<u64> {
        self.send_event(Event::kill(id))
    }

    /// Recolours a playing instance, with a red, green, blue and alpha from 0 to 1. White changes nothing.
    fn set_tint(&self, id: u64, tint: [f32; 4]) -> PyResult<u64> {
        self.send_event(Event::set_tint(id, tint))
    }

    /// Changes what a playing instance's texts say, in up to 256 characters.
    fn set_text(&self, id: u64, text: &str) -> PyResult<u64> {
        self.send_event(Event::set_text(id, text))
    }

    /// Describes an instance as an owner; what is left out stays. A new id makes one with no effect. Each of `parts` is
    /// an offset, or an offset and a rotation, and `bounds` is two corners.
    #[pyo3(signature = (
        id, position=None, *, rotation=None, scale=None, layer=None, parts=None, bounds=None, reach=None,
        important=None, hidden=None, ready=None, hosted=None
    ))]
    fn owner(
        &self,
        id: u64,
        position: Option<[f64; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<f32>,
        layer: Option<u32>,
        parts: Option<BTreeMap<String, PartPose>>,
        bounds: Option<[[f32; 3]; 2]>,
        reach: Option<f32>,
        important: Option<bool>,
        hidden: Option<bool>,
        ready: Option<bool>,
        hosted: Option<bool>,
    ) -> PyResult<u64> {
        let mut owner = Owner::new(id);
        owner = set_if_given(owner, Owner::position, position);
        owner = set_if_given(owner, Owner::rotation, rotation);
        owner = set_if_given(owner, Owner::scale, scale);
        owner = set_if_given(owner, Owner::layer, layer);
        owner = set_if_given(owner, Owner::reach, reach);
        owner = set_if_given(owner, Owner::important, important);
        owner = set_if_given(owner, Owner::hidden, hidden);
        owner = set_if_given(owner, Owner::ready, ready);
        owner = set_if_given(owner, Owner::hosted, hosted);
        if let Some([low, high]) = bounds {
            owner = owner.bounds(low, high);
        }
        for (name, pose) in parts.unwrap_or_default() {
            let (offset, rotation) = pose.offset_and_rotation();
            owner = owner.part(&name, offset, rotation);
        }
        self.send_event(owner)
    }

    /// Makes an instance follow an owner's part or, with no name, its root. A later move changes its offset.
    #[pyo3(signature = (id, owner, part="", *, position=None, rotation=None))]
    fn attach(
        &self,
        id: u64,
        owner: u64,
        part: &str,
        position: Option<[f32; 3]>,
        rotation: Option<[f32; 4]>,
    ) -> PyResult<u64> {
        let mut attach = Attach::new(id, owner, part);
        attach = set_if_given(attach, Attach::position, position);
        attach = set_if_given(attach, Attach::rotation, rotation);
        self.send_event(attach)
    }

    /// Takes an instance off its owner. It has no place until it is next moved.
    fn detach(&self, id: u64) -> PyResult<u64> {
        self.send_event(Event::detach(id))
    }

    /// Queues a script on an owner: one of its own effect's, or "effect:script".
    fn play(&self, id: u64, script: &str) -> PyResult<u64> {
        self.send_event(Event::play(id, script))
    }

    /// Queues the script that an owner's triggers give for this kind and intensity, if any.
    #[pyo3(signature = (id, kind, intensity=0.0))]
    fn trigger(&self, id: u64, kind: &str, intensity: f32) -> PyResult<u64> {
        self.send_event(Event::trigger(id, kind, intensity))
    }

    /// Replaces the places that an instance's beams link.
    fn aim(&self, id: u64, targets: Vec<Place>) -> PyResult<u64> {
        self.send_event(Event::aim(id, targets.into_iter().map(Target::from)))
    }

    /// Gives an instance the model that has the name `url` in the daemon's library. A new id makes an instance.
    #[pyo3(signature = (id, url, position=None, *, rotation=None, scale=None, layer=None, solid=false, tint=None))]
    fn model(
        &self,
        id: u64,
        url: &str,
        position: Option<[f64; 3]>,
        rotation: Option<[f32; 4]>,
        scale: Option<f32>,
        layer: Option<u32>,
        solid: bool,
        tint: Option<[f32; 4]>,
    ) -> PyResult<u64> {
        let mut model = Model::new(id, url);
        model = set_if_given(model, Model::position, position);
        model = set_if_given(model, Model::rotation, rotation);
        model = set_if_given(model, Model::scale, scale);
        model = set_if_given(model, Model::layer, layer);
        model = set_if_given(model, Model::tint, tint);
        if solid {
            model = model.solid();
        }
        self.send_event(model)
    }

    /// Loops one of the clips of an instance's model or, with `once`, holds its last pose. `start` is a time in
    /// the clip.
    #[pyo3(signature = (id, clip, *, speed=None, once=false, start=None, fade=0.0))]
    fn animate(
        &self,
        id: u64,
        clip: &str,
        speed: Option<f32>,
        once: bool,
        start: Option<f32>,
        fade: f32,
    ) -> PyResult<u64> {
        let mut animate = Animate::new(id, clip).fade(fade);
        animate = set_if_given(animate, Animate::speed, speed);
        animate = set_if_given(animate, Animate::start_at, start);
        if once {
            animate = animate.once();
        }
        self.send_event(animate)
    }

    /// Plays a sound of the daemon's library once, at a place or else at the origin.
    #[pyo3(signature = (name, at=None, *, volume=None, priority=0.0, layer=None, range=None))]
    fn sound(
        &self,
        name: &str,
        at: Option<Place>,
        volume: Option<f32>,
        priority: f32,
        layer: Option<u32>,
        range: Option<f32>,
    ) -> PyResult<u64> {
        let mut sound = Sound::new(name, at.unwrap_or(Place::Point([0.0; 3]))).priority(priority);
        sound = set_if_given(sound, Sound::volume, volume);
        sound = set_if_given(sound, Sound::layer, layer);
        sound = set_if_given(sound, Sound::range, range);
        self.send_event(sound)
    }

    /// Asks how much light gets from one place to another. The answer is feedback that repeats the event's number, and
    /// is there after a flush.
    #[pyo3(signature = (eye, target, *, id=0, layers=None))]
    fn sight(&self, eye: Place, target: Place, id: u64, layers: Option<Vec<u32>>) -> PyResult<u64> {
        self.send_event(Sight::new(eye, target).id(id).layers(layers.unwrap_or_default()))
    }

    /// Watches a line, in place of any that had the id. Feedback says how it stands at first, and at each change.
    #[pyo3(signature = (id, eye, target, *, layers=None, threshold=None, margin=None))]
    fn sightline(
        &self,
        id: u64,
        eye: Place,
        target: Place,
        layers: Option<Vec<u32>>,
        threshold: Option<f32>,
        margin: Option<f32>,
    ) -> PyResult<u64> {
        let mut line = Sightline::new(id, eye, target).layers(layers.unwrap_or_default());
        line = set_if_given(line, Sightline::threshold, threshold);
        line = set_if_given(line, Sightline::margin, margin);
        self.send_event(line)
    }

    /// Ends the watch on a sightline.
    fn remove_sightline(&self, id: u64) -> PyResult<u64> {
        self.send_event(Event::remove_sightline(id))
    }

    /// Sets the stage's wind, in metres a second.
    fn wind(&self, velocity: [f32; 3]) -> PyResult<u64> {
        self.send_event(Event::wind(velocity))
    }

    /// Replaces the stage's light with two colours, and the direction that points towards the light.
    fn light(&self, ambient: [f32; 3], diffuse: [f32; 3], direction: [f32; 3]) -> PyResult<u64> {
        self.send_event(Event::light(Some(Light::new(ambient, diffuse, direction))))
    }

    /// Returns the stage's light to that of the time of day.
    fn reset_light(&self) -> PyResult<u64> {
        self.send_event(Event::light(None))
    }

    /// Sets fog that is linear between two depths, by default in the horizon's colour. An `end` of 0 is clear air.
    #[pyo3(signature = (end, *, start=0.0, color=None))]
    fn fog(&self, end: f32, start: f32, color: Option<[f32; 3]>) -> PyResult<u64> {
        self.send_event(Event::fog(start, end, color))
    }

    /// Sets how hard it rains and snows, each from 0 to 1. Nothing falls up to 0.25.
    #[pyo3(signature = (*, rain=0.0, snow=0.0, quality="default"))]
    fn weather(&self, rain: f32, snow: f32, quality: &str) -> PyResult<u64> {
        self.send_event(Event::weather(rain, snow, to_weather_quality(quality)?))
    }

    /// Sets the time of day, with 0.5 noon, and how long a day takes from now on; 0 stops the clock.
    #[pyo3(signature = (fraction, *, day_seconds=0.0))]
    fn time_of_day(&self, fraction: f64, day_seconds: f64) -> PyResult<u64> {
        self.send_event(Event::time_of_day(fraction, day_seconds))
    }

    /// Has viewers fetch some effects before they are spawned. It replaces the list of the same layer and scale.
    #[pyo3(signature = (effects, *, scale=None, layer=None))]
    fn preload(&self, effects: Vec<String>, scale: Option<f32>, layer: Option<u32>) -> PyResult<u64> {
        let mut preload = Preload::new(effects);
        preload = set_if_given(preload, Preload::scale, scale);
        preload = set_if_given(preload, Preload::layer, layer);
        self.send_event(preload)
    }

    /// Names this moment in the stage's recording, with 1 to 128 bytes.
    fn marker(&self, label: &str) -> PyResult<u64> {
        self.send_event(Event::marker(label))
    }

    /// Stops every instance and sightline of this sender's name and, with `features`, removes its parts of the world
    /// and its preloads.
    #[pyo3(signature = (*, features=false))]
    fn clear(&self, features: bool) -> PyResult<u64> {
        self.send_event(Event::clear(features))
    }

    /// Sends an event of any kind, shaped as a line for `emberline send` with no "at".
    fn send(&self, event: &Bound<'_, PyAny>) -> PyResult<u64> {
        let py = event.py();
        // Any mapping is allowed, but `json.dumps` takes only a dict.
        let dict = py.get_type::<PyDict>().call1((event,))?;
        let line: String = py.import("json")?.call_method1("dumps", (dict,))?.extract()?;
        self.send_event(EventLine::parse_now(&line).map_err(to_exception)?)
    }

    /// Says what the game's clock reads now. Frames carry it on to viewers.
    fn set_game_time(&self, seconds: f64) -> PyResult<()> {
        self.handle()?.set_game_time(seconds).map_err(to_exception)
    }

    /// Gives the token for later connections.
    fn set_token(&self, token: &str) -> PyResult<()> {
        self.handle()?.set_token(token);
        Ok(())
    }

    /// Takes the refusals that have come since they were last taken.
    fn take_refusals(&self) -> PyResult<Vec<Refusal>> {
        let refusals = self.handle()?.take_refusals();
        Ok(refusals.into_iter().map(Refusal::from).collect())
    }

    /// Takes the feedback that has come since it was last taken, without waiting. Each item is a dict, whose `kind` is
    /// "sight", "sightline", "end" or "hit".
    fn take_feedback<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let json = py.import("json")?;
        let feedback = self.handle()?.take_feedback();
        feedback.iter().map(|item| json.call_method1("loads", (item.to_string(),))).collect()
    }

    /// Says how the client is doing.
    fn status(&self) -> PyResult<Status> {
        Ok(self.handle()?.status().into())
    }

    /// Waits until the daemon has acknowledged every event sent so far, and then takes the refusals. Other threads run
    /// meanwhile.
    #[pyo3(signature = (timeout=10.0))]
    fn flush(&self, py: Python<'_>, timeout: f64) -> PyResult<Vec<Refusal>> {
        let handle = self.handle()?;
        let timeout = to_duration(timeout)?;
        py.detach(|| handle.flush(timeout)).map_err(to_exception)?;
        self.take_refusals()
    }

    /// Waits up to 2 s for the daemon to acknowledge the client's last events, and closes the connection.
    fn close(&self, py: Python<'_>) {
        let handle = self.handle.write().unwrap_or_else(PoisonError::into_inner).take();
        // Dropping the handle is what waits, so other threads must be able to run meanwhile.
        py.detach(|| drop(handle));
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Bound<'_, PyTuple>) {
        self.close(py);
    }
}

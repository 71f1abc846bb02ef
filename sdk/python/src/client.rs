//! The `Client` class.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use emberline_sdk::{Event, EventLine, Handle, Move, Options, Spawn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::exceptions::{Error, to_exception};
use crate::reports::{Refusal, Status};

fn to_duration(seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|_| PyValueError::new_err("a time must be finite, and 0 or more"))
}

/// What a parameter is set to: a number, or a red, green and blue.
#[derive(FromPyObject)]
enum ParameterValue {
    Number(f32),
    Color([f32; 3]),
}

/// Applies one of a builder's methods, if its argument was given.
fn set_if_given<Builder, T>(builder: Builder, set: impl FnOnce(Builder, T) -> Builder, argument: Option<T>) -> Builder {
    match argument {
        Some(argument) => set(builder, argument),
        None => builder,
    }
}

/// A game server's connection to one stage, which it makes and remakes in the background. Instance ids belong to `name`.
/// With `linger`, its instances stop once it has been gone that many seconds. Each call that sends returns the event's
/// number.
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
        attach=None, parameters=None, tint=None, text=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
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
    ) -> PyResult<u64> {
        let mut spawn = Spawn::new(effect).id(id);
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

//! The SDK's Python module. `emberline/_native.pyi` has its types.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use emberline_sdk::{Event, EventLine, Handle, Move, Options, Spawn};
use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

create_exception!(emberline, Error, PyException, "The daemon cannot be reached, or the client cannot go on.");
create_exception!(emberline, Denied, Error, "The daemon does not accept the token.");
create_exception!(emberline, QueueFull, Error, "Too much waits for the daemon. The event was not taken.");
create_exception!(emberline, StageClosed, Error, "The stage was closed. A new client would open a new one.");

fn raised(error: emberline_sdk::Error) -> PyErr {
    let message = error.to_string();
    match error {
        emberline_sdk::Error::Invalid(_) => PyValueError::new_err(message),
        emberline_sdk::Error::Denied(_) => Denied::new_err(message),
        emberline_sdk::Error::QueueFull => QueueFull::new_err(message),
        emberline_sdk::Error::StageClosed(_) => StageClosed::new_err(message),
        _ => Error::new_err(message),
    }
}

fn duration(seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|_| PyValueError::new_err("a time must be finite, and 0 or more"))
}

/// Applies a builder's method if its argument was given.
fn with<B, T>(builder: B, argument: Option<T>, set: impl FnOnce(B, T) -> B) -> B {
    match argument {
        Some(argument) => set(builder, argument),
        None => builder,
    }
}

/// An event that the daemon refused: the number that its call returned, a reason such as "UnknownEffect", and a message.
#[pyclass(frozen, get_all, module = "emberline")]
#[derive(Debug)]
struct Refusal {
    number: u64,
    reason: String,
    message: String,
}

#[pymethods]
impl Refusal {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}

/// How a client is doing. Counts are since it was made.
#[pyclass(frozen, get_all, module = "emberline")]
#[derive(Debug)]
struct Status {
    connected: bool,
    fault: Option<String>,
    queued: usize,
    dropped: u64,
    refused: u64,
    restorations: u64,
    forgotten: u64,
}

#[pymethods]
impl Status {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}

/// A game server's connection to one stage, which it makes and remakes in the background. Instance ids belong to `name`.
/// With `linger`, its instances stop once it has been gone that many seconds. Each call that sends returns the event's number.
#[pyclass(frozen, module = "emberline")]
struct Client(RwLock<Option<Arc<Handle>>>);

impl Client {
    fn handle(&self) -> PyResult<Arc<Handle>> {
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
            .ok_or_else(|| Error::new_err("the client is closed"))
    }

    fn emit(&self, event: impl Into<Event>) -> PyResult<u64> {
        self.handle()?.send(event).map_err(raised)
    }
}

#[pymethods]
impl Client {
    #[new]
    #[pyo3(signature = (url, name, *, linger=None))]
    fn new(url: &str, name: &str, linger: Option<f64>) -> PyResult<Self> {
        let options = with(Options::named(name), linger.map(duration).transpose()?, Options::linger);
        Ok(Self(Some(Arc::new(Handle::start(url, options).map_err(raised)?)).into()))
    }

    /// Starts an instance. One with an id can be addressed, and is restored after a restart. `attach` is an owner's id and part.
    #[pyo3(signature = (effect, position=None, *, id=0, rotation=None, velocity=None, scale=None, seed=None, layer=None, priority=None, attach=None, parameters=None))]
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
        parameters: Option<BTreeMap<String, f32>>,
    ) -> PyResult<u64> {
        let spawn = with(with(Spawn::new(effect).id(id), position, Spawn::position), rotation, Spawn::rotation);
        let spawn = with(with(with(spawn, velocity, Spawn::velocity), scale, Spawn::scale), seed, Spawn::seed);
        let spawn = with(with(spawn, layer, Spawn::layer), priority, Spawn::priority);
        let spawn = with(spawn, attach, |spawn, (owner, part)| spawn.attach(owner, &part));
        self.emit(parameters.into_iter().flatten().fold(spawn, |spawn, (name, value)| spawn.parameter(&name, value)))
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
        let moved = with(
            with(with(Move::new(id), position, Move::position), rotation, Move::rotation),
            velocity,
            Move::velocity,
        );
        self.emit(if teleport { moved.teleport() } else { moved })
    }

    /// Changes a parameter of a playing instance.
    fn set_parameter(&self, id: u64, name: &str, value: f32) -> PyResult<u64> {
        self.emit(Event::set_parameter(id, name, value))
    }

    /// Ends an instance's births. Its particles finish.
    fn stop(&self, id: u64) -> PyResult<u64> {
        self.emit(Event::stop(id))
    }

    /// Removes an instance and its particles at once.
    fn kill(&self, id: u64) -> PyResult<u64> {
        self.emit(Event::kill(id))
    }

    /// Sends an event of any kind, shaped as a line for `emberline send` with no "at".
    fn send(&self, event: &Bound<'_, PyAny>) -> PyResult<u64> {
        let plain = event.py().get_type::<PyDict>().call1((event,))?;
        let line: String = event.py().import("json")?.call_method1("dumps", (plain,))?.extract()?;
        self.emit(EventLine::parse_now(&line).map_err(raised)?)
    }

    /// Says what the game's clock reads now. Frames carry it on to viewers.
    fn set_game_time(&self, seconds: f64) -> PyResult<()> {
        self.handle()?.set_game_time(seconds).map_err(raised)
    }

    /// Gives the token for later connections.
    fn set_token(&self, token: &str) -> PyResult<()> {
        self.handle().map(|handle| handle.set_token(token))
    }

    /// The refusals that have come since they were last taken.
    fn take_refusals(&self) -> PyResult<Vec<Refusal>> {
        let own = |refusal: emberline_sdk::Refusal| Refusal {
            number: refusal.sequence,
            reason: format!("{:?}", refusal.reason),
            message: refusal.message,
        };
        Ok(self.handle()?.take_refusals().into_iter().map(own).collect())
    }

    /// How it is doing.
    fn status(&self) -> PyResult<Status> {
        let emberline_sdk::Status { connected, fault, queued, dropped, refused, restorations, forgotten, .. } =
            self.handle()?.status();
        Ok(Status {
            connected,
            fault: fault.map(|fault| fault.to_string()),
            queued,
            dropped,
            refused,
            restorations,
            forgotten,
        })
    }

    /// Waits until the daemon has acknowledged every event sent so far, and then takes the refusals. Other threads run meanwhile.
    #[pyo3(signature = (timeout=10.0))]
    fn flush(&self, py: Python<'_>, timeout: f64) -> PyResult<Vec<Refusal>> {
        let (handle, patience) = (self.handle()?, duration(timeout)?);
        py.detach(|| handle.flush(patience)).map_err(raised)?;
        self.take_refusals()
    }

    /// Waits up to 2 s for the daemon to acknowledge its last events, and closes the connection.
    fn close(&self, py: Python<'_>) {
        let handle = self.0.write().unwrap_or_else(PoisonError::into_inner).take();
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

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Client, Denied, Error, QueueFull, Refusal, StageClosed, Status};
}

//! What a recording says of its stage, in its one metadata record.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use emberline_proto::{Tick, TickRate};

use crate::error::Error;
use crate::format::VERSION;

const NANOSECONDS_PER_SECOND: u128 = 1_000_000_000;

/// The stage that was recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    /// The stage's name.
    pub stage: String,
    /// The stage's epoch, which all its files share.
    pub epoch: u64,
    /// The stage's number of ticks in a second.
    pub rate: TickRate,
    /// The seed of the stage's random numbers.
    pub seed: u64,
    /// The number of variants that the stage's spawns took in turn.
    pub variants: u32,
    /// The digest of the stage's library, in hexadecimal.
    pub library: String,
    /// The version of the simulation that made the recording. No other version makes the same blocks of its events.
    pub simulation: u32,
    /// The stage's limit on emitters, which scripts can meet.
    pub emitters_max: usize,
    /// The stage's limit on particles.
    pub particles_max: usize,
    /// The stage's limit on the memory of its particles. Its recorded events may lower that.
    pub bytes_max: usize,
    /// The stage's limit on instances.
    pub instances_max: usize,
    /// The stage's limit on the instances that are attached to one owner.
    pub children_max: usize,
    /// The time of the stage's tick 0, in nanoseconds since 1970.
    pub opened_ns: u64,
    /// The daemon whose size limit may remove the file, and the name that the file must then have. It is empty if none may.
    pub keeper: String,
}

impl Description {
    /// The time of a tick in UTC, to the second, had the stage never slipped.
    pub fn date(&self, tick: Tick) -> String {
        let time = SystemTime::UNIX_EPOCH + Duration::from_nanos(self.time_ns(tick));
        humantime::format_rfc3339_seconds(time).to_string()
    }

    /// The MCAP time of a tick, in nanoseconds since 1970.
    pub(crate) fn time_ns(&self, tick: Tick) -> u64 {
        let elapsed_ns = u128::from(tick.0) * NANOSECONDS_PER_SECOND / u128::from(self.rate.per_second());
        self.opened_ns.saturating_add(elapsed_ns.try_into().unwrap_or(u64::MAX))
    }

    /// The tick of an MCAP time. It rounds up because [`Self::time_ns`] rounds down, so that each undoes the other.
    pub(crate) fn tick_at(&self, time_ns: u64) -> Tick {
        let elapsed_ns = u128::from(time_ns.saturating_sub(self.opened_ns));
        let ticks = (elapsed_ns * u128::from(self.rate.per_second())).div_ceil(NANOSECONDS_PER_SECOND);
        Tick(ticks as u64)
    }

    /// The number of ticks in so many seconds of the stage.
    pub(crate) fn ticks_in(&self, seconds: u64) -> u64 {
        seconds * u64::from(self.rate.per_second())
    }

    /// The number of whole seconds from one tick to a later one.
    pub(crate) fn whole_seconds_between(&self, earlier: Tick, later: Tick) -> u64 {
        (later.0 - earlier.0) / u64::from(self.rate.per_second())
    }

    /// The keys and values of the metadata record, with the version of the format among them.
    pub(crate) fn to_metadata(&self) -> BTreeMap<String, String> {
        let pairs = [
            ("version", VERSION.to_string()),
            ("stage", self.stage.clone()),
            ("epoch", self.epoch.to_string()),
            ("tick_rate", self.rate.per_second().to_string()),
            ("seed", self.seed.to_string()),
            ("variants", self.variants.to_string()),
            ("library", self.library.clone()),
            ("simulation", self.simulation.to_string()),
            ("emitters_max", self.emitters_max.to_string()),
            ("particles_max", self.particles_max.to_string()),
            ("bytes_max", self.bytes_max.to_string()),
            ("instances_max", self.instances_max.to_string()),
            ("children_max", self.children_max.to_string()),
            ("opened_ns", self.opened_ns.to_string()),
            ("keeper", self.keeper.clone()),
        ];
        pairs.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }
}

/// The keys and values of a file's metadata record, not yet checked.
pub(crate) struct Metadata(pub(crate) BTreeMap<String, String>);

impl Metadata {
    /// The version of the file's format, which must be one that this release reads.
    pub(crate) fn version(&self) -> Result<u64, Error> {
        match self.number("version")? {
            0 => Err(invalid_key("version")),
            newer if newer > VERSION => Err(Error::Newer(newer)),
            known => Ok(known),
        }
    }

    /// The description of the file's stage. Older files lack `simulation`, `variants`, and the last three limits.
    pub(crate) fn description(&self) -> Result<Description, Error> {
        let rate = self.number("tick_rate")?.try_into().ok().and_then(TickRate::new);
        Ok(Description {
            stage: self.text("stage")?,
            epoch: self.number("epoch")?,
            rate: rate.ok_or_else(|| invalid_key("tick_rate"))?,
            seed: self.number("seed")?,
            variants: self.number_or("variants", 0)?.try_into().map_err(|_| invalid_key("variants"))?,
            library: self.text("library")?,
            simulation: self.number_or("simulation", 1)?.try_into().map_err(|_| invalid_key("simulation"))?,
            emitters_max: saturate(self.number("emitters_max")?),
            particles_max: saturate(self.number("particles_max")?),
            bytes_max: saturate(self.number_or("bytes_max", u64::MAX)?),
            instances_max: saturate(self.number("instances_max").or_else(|_| self.number("emitters_max"))?),
            children_max: saturate(self.number("children_max").unwrap_or(u64::MAX)),
            opened_ns: self.number("opened_ns")?,
            keeper: self.text("keeper")?,
        })
    }

    fn text(&self, key: &str) -> Result<String, Error> {
        self.0.get(key).cloned().ok_or_else(|| invalid_key(key))
    }

    fn number(&self, key: &str) -> Result<u64, Error> {
        self.text(key)?.parse().map_err(|_| invalid_key(key))
    }

    /// A number that may be absent, but must be valid if it is there.
    fn number_or(&self, key: &str, if_absent: u64) -> Result<u64, Error> {
        if self.0.contains_key(key) { self.number(key) } else { Ok(if_absent) }
    }
}

fn invalid_key(key: &str) -> Error {
    Error::NoRecording(format!("its metadata has no valid {key}"))
}

/// A limit as a `usize`. One that is too large for this machine is as good as none.
fn saturate(limit: u64) -> usize {
    limit.try_into().unwrap_or(usize::MAX)
}

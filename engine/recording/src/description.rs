//! What a recording says of its stage, in its one metadata record.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use emberline_proto::{Tick, TickRate};

use crate::{Error, VERSION};

const NANOSECONDS: u128 = 1_000_000_000;

/// The stage that was recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    /// Its name.
    pub stage: String,
    /// Its epoch, which all its files share.
    pub epoch: u64,
    /// Its ticks a second.
    pub rate: TickRate,
    /// Its seed.
    pub seed: u64,
    /// The digest of its library, in hexadecimal.
    pub library: String,
    /// The version of the simulation that made it. No other version makes the same blocks of its events.
    pub simulation: u32,
    /// Its limit on emitters, which scripts can meet.
    pub emitters_max: usize,
    /// Likewise, on particles.
    pub particles_max: usize,
    /// Likewise, on the memory of its particles. Its recorded events may lower that.
    pub bytes_max: usize,
    /// Likewise, on instances.
    pub instances_max: usize,
    /// Likewise, on those attached to one owner.
    pub children_max: usize,
    /// The time of its tick 0, in nanoseconds since 1970.
    pub opened_ns: u64,
    /// The daemon whose size limit may remove the file, and the file's name then; empty if none may.
    pub keeper: String,
}

impl Description {
    /// The MCAP time of a tick.
    pub(crate) fn time_ns(&self, tick: Tick) -> u64 {
        let since = u128::from(tick.0) * NANOSECONDS / u128::from(self.rate.per_second());
        self.opened_ns.saturating_add(since.try_into().unwrap_or(u64::MAX))
    }

    pub(crate) fn tick_at(&self, time_ns: u64) -> Tick {
        let since = u128::from(time_ns.saturating_sub(self.opened_ns));
        Tick((since * u128::from(self.rate.per_second())).div_ceil(NANOSECONDS) as u64)
    }

    /// The time of a tick in UTC, to the second, had the stage never slipped.
    pub fn date(&self, tick: Tick) -> String {
        humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_nanos(self.time_ns(tick))).to_string()
    }

    pub(crate) fn to_map(&self) -> BTreeMap<String, String> {
        let pairs = [
            ("version", VERSION.to_string()),
            ("stage", self.stage.clone()),
            ("epoch", self.epoch.to_string()),
            ("tick_rate", self.rate.per_second().to_string()),
            ("seed", self.seed.to_string()),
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

    /// Returns the version of the file's format too.
    pub(crate) fn from_map(map: &BTreeMap<String, String>) -> Result<(Self, u64), Error> {
        let unsound = |key: &str| Error::NoRecording(format!("its metadata has no valid {key}"));
        let text = |key: &str| map.get(key).cloned().ok_or_else(|| unsound(key));
        let number = |key: &str| text(key)?.parse::<u64>().map_err(|_| unsound(key));
        // Older files lack some keys.
        let number_or = |key: &str, absent: u64| if map.contains_key(key) { number(key) } else { Ok(absent) };
        let version = match number("version")? {
            0 => return Err(unsound("version")),
            newer if newer > VERSION => return Err(Error::Newer(newer)),
            known => known,
        };
        let rate = number("tick_rate")?.try_into().ok().and_then(TickRate::new);
        let description = Self {
            stage: text("stage")?,
            epoch: number("epoch")?,
            rate: rate.ok_or_else(|| unsound("tick_rate"))?,
            seed: number("seed")?,
            library: text("library")?,
            simulation: number_or("simulation", 1)?.try_into().map_err(|_| unsound("simulation"))?,
            emitters_max: number("emitters_max")?.try_into().unwrap_or(usize::MAX),
            particles_max: number("particles_max")?.try_into().unwrap_or(usize::MAX),
            bytes_max: number_or("bytes_max", u64::MAX)?.try_into().unwrap_or(usize::MAX),
            instances_max: number("instances_max")
                .or_else(|_| number("emitters_max"))?
                .try_into()
                .unwrap_or(usize::MAX),
            children_max: number("children_max").unwrap_or(u64::MAX).try_into().unwrap_or(usize::MAX),
            opened_ns: number("opened_ns")?,
            keeper: text("keeper")?,
        };
        Ok((description, version))
    }
}

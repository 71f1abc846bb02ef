//! The kinds of value that have rules of their own. A rule is the same in the file, in a variable and in a flag.

use std::net::SocketAddr;

use emberline_proto::TickRate;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The longest delay for spectators: an hour.
const DELAY_SECONDS_MAX: f64 = 3600.0;

/// When a daemon asks for tokens.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Tokens {
    /// Ask if either address is beyond loopback, or either port is given a host name
    #[default]
    Auto,
    /// Always ask
    Required,
    /// Never ask: anyone who can reach the daemon may do anything
    Off,
}

impl Tokens {
    /// Whether a daemon on these addresses, and reached by these names, asks for tokens. It warns if an exposed one does not.
    pub(super) fn are_needed(self, addresses: &[SocketAddr], hosts: &[String]) -> bool {
        let is_beyond_loopback = addresses.iter().any(|address| !address.ip().to_canonical().is_loopback());
        // A daemon on loopback has a name only if a proxy leads to it.
        let is_exposed = is_beyond_loopback || !hosts.is_empty();
        if is_exposed && self == Self::Off {
            tracing::warn!("tokens are off: anyone who can reach the daemon may send events, watch and operate it");
        }
        match self {
            Self::Auto => is_exposed,
            Self::Required => true,
            Self::Off => false,
        }
    }
}

/// Reads an IP address and a port. The one name that it knows is `localhost`.
pub(super) fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let numeric = text.to_lowercase().replace("localhost", "127.0.0.1");
    numeric.parse().map_err(|_| "write an address and a port, as 127.0.0.1:4700 or [::1]:4700")
}

pub(super) fn deserialize_address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SocketAddr, D::Error> {
    let text = String::deserialize(deserializer)?;
    parse_address(&text).map_err(D::Error::custom)
}

fn check_delay(seconds: Option<f64>) -> Result<f64, &'static str> {
    seconds.filter(|seconds| (0.0..=DELAY_SECONDS_MAX).contains(seconds)).ok_or("it must be from 0 to 3600 seconds")
}

/// Reads the flag `--delay`, which may also be written in minutes and seconds, as `1:30`.
pub(super) fn parse_delay(text: &str) -> Result<f64, &'static str> {
    check_delay(crate::parsing::seconds(text))
}

pub(super) fn deserialize_delay<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let seconds = f64::deserialize(deserializer)?;
    check_delay(Some(seconds)).map_err(D::Error::custom)
}

pub(super) fn deserialize_tick_rate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TickRate, D::Error> {
    let per_second = u32::deserialize(deserializer)?;
    TickRate::new(per_second).ok_or_else(|| {
        let (lowest, highest) = TickRate::RANGE.into_inner();
        D::Error::custom(format!("it must be from {lowest} to {highest}"))
    })
}

pub(super) fn serialize_tick_rate<S: Serializer>(rate: &TickRate, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(rate.per_second())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_address_beyond_loopback_needs_tokens_unless_they_are_off() {
        let cases =
            [("127.0.0.1:1", false), ("[::1]:1", false), ("0.0.0.0:1", true), ("[::]:1", true), ("192.0.2.1:1", true)];
        for (address, is_exposed) in cases {
            let addresses = ["127.0.0.1:1", address].map(|address| address.parse().unwrap());
            assert_eq!(Tokens::default().are_needed(&addresses, &[]), is_exposed, "{address}");
            assert!(Tokens::Required.are_needed(&addresses, &[]), "{address}");
            assert!(!Tokens::Off.are_needed(&addresses, &[]), "{address}");
        }
    }
}

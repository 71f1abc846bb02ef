//! The address that peers reach a daemon's UDP port by, where a container or a load balancer makes that another.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU16;
use std::str::FromStr;

/// The error for a text that is no address.
const FORMS: &str = "write a host, a port or both, as fx.example.com, :4710 or [2001:db8::1]:4710";

/// The address that peers are told to dial.
///
/// What is left out stays as it is: the port that the daemon listens on, and for a browser the page's own host.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Advertised {
    /// The host's name or its IP address, without brackets.
    pub host: Option<String>,
    /// The UDP port that peers dial.
    pub port: Option<NonZeroU16>,
}

impl Advertised {
    /// Whether this address leads other machines to the daemon.
    pub fn is_beyond_loopback(&self) -> bool {
        let Some(host) = &self.host else { return false };
        let is_loopback = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        !is_loopback
    }
}

impl FromStr for Advertised {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let (host, port) = split_host_and_port(&text);
        let host = host.trim_matches(['[', ']']);
        let is_name = host.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
        if !is_name && host.parse::<Ipv6Addr>().is_err() {
            return Err(FORMS);
        }
        let port = port.map(str::parse).transpose().map_err(|_| FORMS)?;
        Ok(Self { host: (!host.is_empty()).then(|| host.into()), port })
    }
}

/// The host is empty if the text gives only a port.
fn split_host_and_port(text: &str) -> (&str, Option<&str>) {
    // A bare IPv6 address has colons of its own.
    if text.ends_with(']') || text.parse::<Ipv6Addr>().is_ok() {
        return (text, None);
    }
    match text.rsplit_once(':') {
        Some((host, port)) => (host, Some(port)),
        None if text.parse::<u32>().is_ok() => ("", Some(text)),
        None => (text, None),
    }
}

impl fmt::Display for Advertised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.host {
            Some(host) if host.contains(':') => write!(f, "[{host}]")?,
            Some(host) => f.write_str(host)?,
            None => {}
        }
        if let Some(port) = self.port {
            write!(f, ":{port}")?;
        }
        Ok(())
    }
}

impl TryFrom<String> for Advertised {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Advertised> for String {
    fn from(advertised: Advertised) -> Self {
        advertised.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_a_port_or_both_may_be_given() {
        let cases = [
            ("FX.example.com:443", "fx.example.com:443", true),
            ("192.0.2.1", "192.0.2.1", true),
            ("2001:db8::1", "[2001:db8::1]", true),
            ("[::1]:4710", "[::1]:4710", false),
            (":4710", ":4710", false),
            ("4710", ":4710", false),
        ];
        for (text, shown, is_beyond_loopback) in cases {
            let advertised: Advertised = text.parse().unwrap();
            assert_eq!(advertised.to_string(), shown);
            assert_eq!(advertised.is_beyond_loopback(), is_beyond_loopback, "{text}");
        }
        for wrong in ["https://fx.example.com", "fx.example.com:0", "fx.example.com:99999", "a b"] {
            assert_eq!(wrong.parse::<Advertised>(), Err(FORMS), "{wrong}");
        }
    }
}

//! The origin of a site whose pages may connect, as a browser names it in `Origin`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

/// A scheme, a host and perhaps a port, such as `https://game.example` or `http://localhost:5173`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Origin(String);

impl Origin {
    /// Whether a request's `Origin` header names this.
    pub(crate) fn is(&self, header: &[u8]) -> bool {
        self.0.as_bytes() == header
    }
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ADVICE: &str =
            "write a site's scheme and host, with no path and no *, as https://game.example or http://localhost:5173";
        let url = Url::parse(text).map_err(|_| ADVICE)?;
        let origin = url.origin();
        if !origin.is_tuple() || url.path() != "/" || text.contains('*') {
            return Err(ADVICE);
        }
        // This is how a browser spells it: in lower case, and without the scheme's own port.
        Ok(Self(origin.ascii_serialization()))
    }
}

impl TryFrom<String> for Origin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_spelt_as_a_browser_spells_it_and_has_no_path_or_wildcard() {
        assert!("HTTPS://Game.Example:443/".parse::<Origin>().unwrap().is(b"https://game.example"));
        for wrong in ["*", "null", "localhost:5173", "https://*.example", "https://game.example/play", "file:///"] {
            assert!(wrong.parse::<Origin>().is_err(), "{wrong}");
        }
    }
}

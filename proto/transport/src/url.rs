//! `emberline://HOST:PORT/STAGE?cert=SHA256&token=T`

use std::fmt;
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::{CertificateHash, check_name};

const SCHEME: &str = "emberline://";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Where a stage is, and how to know its daemon. All after the port is optional.
#[derive(Clone, PartialEq, Eq)]
pub struct Url {
    /// A name or an address, without brackets.
    pub host: String,
    /// UDP.
    pub port: u16,
    /// The default is [`Url::DEFAULT_STAGE`].
    pub stage: String,
    /// Without one, the certificate must chain to a root that the system trusts.
    pub pin: Option<CertificateHash>,
    /// Passed on in the hello; empty for none.
    pub token: String,
}

/// What is wrong with a URL. It never repeats the URL, which may hold a token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; a URL looks like emberline://HOST:PORT/STAGE?cert=SHA256")]
pub struct UrlError(String);

impl Url {
    /// The stage of a URL that names none.
    pub const DEFAULT_STAGE: &str = crate::DEFAULT_STAGE;

    /// `HOST:PORT`
    pub fn address(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

impl FromStr for Url {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let wrong = |what: &str| UrlError(what.into());
        let unescape = |text| {
            percent_decode_str(text).decode_utf8().map(String::from).map_err(|_| wrong("an escape is not UTF-8"))
        };
        let rest = match text.trim().split_at_checked(SCHEME.len()) {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case(SCHEME) => rest,
            _ => return Err(wrong("the scheme is not emberline://")),
        };
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (address, stage) = rest.split_once('/').unwrap_or((rest, ""));
        let (host, port) = address
            .rsplit_once(':')
            .filter(|(host, _)| !host.is_empty())
            .ok_or(wrong("the host or port is missing"))?;
        let stage = stage.trim_end_matches('/');
        let mut url = Self {
            host: host.trim_matches(['[', ']']).into(),
            port: port
                .parse()
                .ok()
                .filter(|&port| port != 0)
                .ok_or(wrong("the port is not a number from 1 to 65535"))?,
            stage: unescape(if stage.is_empty() { Self::DEFAULT_STAGE } else { stage })?,
            pin: None,
            token: String::new(),
        };
        check_name("stage", &url.stage).map_err(UrlError)?;
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=').map(|(key, value)| (key.to_lowercase(), value)) {
                Some((key, value)) if key == "cert" => {
                    url.pin = Some(unescape(value)?.parse().map_err(|_| wrong("cert is not 64 hexadecimal digits"))?);
                }
                Some((key, value)) if key == "token" => url.token = unescape(value)?,
                _ => return Err(wrong("the query may hold only cert and token")),
            }
        }
        Ok(url)
    }
}

/// Leaves the token out, so that no log gets it.
impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}/{}", self.address(), utf8_percent_encode(&self.stage, ESCAPED))?;
        self.pin.map_or(Ok(()), |pin| write!(f, "?cert={pin}"))
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_after_the_port_is_optional() {
        let url: Url = " Emberline://example.com:4700\r\n".parse().unwrap();
        assert_eq!((&*url.host, url.port, &*url.stage, url.pin, &*url.token), ("example.com", 4700, "main", None, ""));
    }

    #[test]
    fn a_url_prints_as_it_was_read_but_for_its_token() {
        let text = format!("emberline://[::1]:9/match%2012?cert={}", "ab".repeat(32));
        let url: Url = format!("{text}&token=secret").parse().unwrap();
        assert_eq!((&*url.host, &*url.stage, &*url.token), ("::1", "match 12", "secret"));
        assert_eq!((url.to_string(), format!("{url:?}")), (text.clone(), text));
    }

    #[test]
    fn a_bad_url_names_its_fault() {
        for (text, fault) in [
            ("https://host:1", "scheme"),
            ("emberline://host/main", "port is missing"),
            ("emberline://host:99999", "port is not"),
            ("emberline://host:1/a%0Ab", "control characters"),
            ("emberline://host:1?cert=abc", "64 hexadecimal"),
            ("emberline://host:1?insecure=1", "only cert and token"),
        ] {
            let error = text.parse::<Url>().unwrap_err().to_string();
            assert!(error.contains(fault), "{text}: {error}");
        }
    }
}

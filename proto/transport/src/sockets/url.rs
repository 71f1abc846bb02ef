//! Reads and writes a stage's URL: `emberline://HOST:PORT/STAGE?cert=SHA256&token=T&transport=NAME`.

use std::fmt;
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::pin::CertificateHash;
use super::transport::Transport;
use crate::name::{self, check_name};

const SCHEME: &str = "emberline://";
/// The characters that a stage's name is escaped at: all but the unreserved ones of RFC 3986.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Where a stage is, and how to know its daemon. All after the port is optional.
#[derive(Clone, PartialEq, Eq)]
pub struct Url {
    /// The daemon's host name or address. An IPv6 address has no brackets here.
    pub host: String,
    /// The daemon's UDP port, which is also the number of its TCP port for WebSockets.
    pub port: u16,
    /// The stage's name. The default is [`Url::DEFAULT_STAGE`].
    pub stage: String,
    /// The hash of the one certificate to trust. Without it, the certificate must chain to one of the system's roots.
    pub pin: Option<CertificateHash>,
    /// The access token that the hello passes on, or empty for none.
    pub token: String,
    /// The only transport to try. Without one, QUIC is tried first and then a WebSocket.
    pub transport: Option<Transport>,
}

/// What is wrong with a URL. It never repeats the URL, which may hold a token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; a URL looks like emberline://HOST:PORT/STAGE?cert=SHA256")]
pub struct UrlError(String);

impl UrlError {
    fn new(fault: &str) -> Self {
        Self(fault.into())
    }
}

impl Url {
    /// The stage of a URL that names none.
    pub const DEFAULT_STAGE: &str = name::DEFAULT_STAGE;

    /// The daemon's address as `HOST:PORT`, with an IPv6 host in brackets.
    pub fn address(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }

    /// Takes in one `key=value` of the query.
    fn read_query_pair(&mut self, pair: &str) -> Result<(), UrlError> {
        let unknown_key = || UrlError::new("the query may hold only cert, token and transport");
        let (key, value) = pair.split_once('=').ok_or_else(unknown_key)?;
        match key.to_lowercase().as_str() {
            "cert" => self.pin = Some(parse_pin(value)?),
            "token" => self.token = unescape(value)?,
            "transport" => self.transport = Some(value.parse().map_err(UrlError::new)?),
            _ => return Err(unknown_key()),
        }
        Ok(())
    }
}

impl FromStr for Url {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        let after_scheme = strip_scheme(text.trim())?;
        let (before_query, query) = after_scheme.split_once('?').unwrap_or((after_scheme, ""));
        let (address, path) = before_query.split_once('/').unwrap_or((before_query, ""));
        // The port follows the last colon, since an IPv6 host has colons of its own.
        let (host, port) = address
            .rsplit_once(':')
            .filter(|(host, _)| !host.is_empty())
            .ok_or_else(|| UrlError::new("the host or port is missing"))?;

        let mut url = Self {
            host: host.trim_matches(['[', ']']).into(),
            port: parse_port(port)?,
            stage: parse_stage(path)?,
            pin: None,
            token: String::new(),
            transport: None,
        };
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            url.read_query_pair(pair)?;
        }
        Ok(url)
    }
}

fn strip_scheme(text: &str) -> Result<&str, UrlError> {
    match text.split_at_checked(SCHEME.len()) {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case(SCHEME) => Ok(rest),
        _ => Err(UrlError::new("the scheme is not emberline://")),
    }
}

fn parse_port(text: &str) -> Result<u16, UrlError> {
    match text.parse() {
        Ok(0) | Err(_) => Err(UrlError::new("the port is not a number from 1 to 65535")),
        Ok(port) => Ok(port),
    }
}

fn parse_stage(path: &str) -> Result<String, UrlError> {
    let escaped = path.trim_end_matches('/');
    if escaped.is_empty() {
        return Ok(Url::DEFAULT_STAGE.into());
    }
    let stage = unescape(escaped)?;
    check_name("stage", &stage).map_err(UrlError)?;
    Ok(stage)
}

fn parse_pin(text: &str) -> Result<CertificateHash, UrlError> {
    unescape(text)?.parse().map_err(|_| UrlError::new("cert is not 64 hexadecimal digits"))
}

fn unescape(text: &str) -> Result<String, UrlError> {
    let unescaped = percent_decode_str(text).decode_utf8().map_err(|_| UrlError::new("an escape is not UTF-8"))?;
    Ok(unescaped.into())
}

/// Writes the URL without its token, so that no log gets that.
impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stage = utf8_percent_encode(&self.stage, ESCAPED);
        write!(formatter, "{SCHEME}{}/{stage}", self.address())?;
        if let Some(pin) = self.pin {
            write!(formatter, "?cert={pin}")?;
        }
        if let Some(transport) = self.transport {
            let separator = if self.pin.is_some() { '&' } else { '?' };
            write!(formatter, "{separator}transport={transport}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_after_the_port_is_optional() {
        let url: Url = " Emberline://example.com:4700\r\n".parse().unwrap();
        assert_eq!(url.host, "example.com");
        assert_eq!(url.port, 4700);
        assert_eq!(url.stage, "main");
        assert_eq!(url.pin, None);
        assert_eq!(url.token, "");
    }

    #[test]
    fn a_url_prints_as_it_was_read_but_for_its_token() {
        let without_token = format!("emberline://[::1]:9/match%2012?cert={}&transport=websocket", "ab".repeat(32));
        let url: Url = format!("{without_token}&token=secret").parse().unwrap();
        assert_eq!(url.host, "::1");
        assert_eq!(url.stage, "match 12");
        assert_eq!(url.token, "secret");
        assert_eq!(url.transport, Some(Transport::WebSocket));
        assert_eq!(url.to_string(), without_token);
        assert_eq!(format!("{url:?}"), without_token);
    }

    #[test]
    fn a_bad_url_names_its_fault() {
        for (text, fault) in [
            ("https://host:1", "scheme"),
            ("emberline://host/main", "port is missing"),
            ("emberline://host:99999", "port is not"),
            ("emberline://host:1/a%0Ab", "control characters"),
            ("emberline://host:1?cert=abc", "64 hexadecimal"),
            ("emberline://host:1?insecure=1", "only cert, token and transport"),
            ("emberline://host:1?transport=tcp", "quic and websocket"),
        ] {
            let error = text.parse::<Url>().unwrap_err().to_string();
            assert!(error.contains(fault), "{text}: {error}");
        }
    }
}

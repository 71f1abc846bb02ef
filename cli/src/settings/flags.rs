//! The flags of `serve` and `config`, which are the top layer of settings.

use std::net::SocketAddr;
use std::ops::Not;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use emberline_daemon::Advertised;
use emberline_dashboard::Origin;
use figment::Figment;
use figment::providers::Serialized;
use figment::value::Value;
use serde::{Serialize, Serializer};

use super::values::{Tokens, parse_address, parse_delay};
use crate::effects::ScaleFlags;
use crate::process::logging::LogFormat;

/// The flags that give settings. Each sets the key of its field's name, or the one that `serde(rename)` names.
#[derive(clap::Args, Serialize)]
pub struct Flags {
    /// Read these settings and more from a TOML file; EMBERLINE_* variables win over it, and flags over both
    #[arg(long, value_name = "FILE", env = "EMBERLINE_CONFIG")]
    #[serde(skip)]
    pub(super) config: Option<PathBuf>,
    /// The address for game servers and viewers, on UDP and, for those who cannot use that, on TCP; port 0 picks a free
    /// one [default: 127.0.0.1:4700]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    listen: Option<SocketAddr>,
    /// The host, the port or both by which peers reach the UDP address, as fx.example.com:443 or :4710; a host turns
    /// tokens on
    #[arg(long, value_name = "ADDR")]
    advertise: Option<Advertised>,
    /// The TCP address of the dashboard; port 0 picks a free one [default: 127.0.0.1:4701]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    http: Option<SocketAddr>,
    /// A name that the dashboard is reached by, beside addresses and localhost, which turns tokens on; may be repeated
    #[arg(long = "http-host", value_name = "NAME")]
    http_hosts: Vec<String>,
    /// A PEM certificate chain with which the HTTP port serves HTTPS; it is reloaded when it changes
    #[arg(long, value_name = "FILE")]
    http_certificate: Option<PathBuf>,
    /// The HTTP certificate's PEM key [default: in the certificate's file]
    #[arg(long, value_name = "FILE")]
    http_certificate_key: Option<PathBuf>,
    /// Let the pages of another site connect, as https://game.example or http://localhost:5173; may be repeated
    #[arg(long = "allow-origin", value_name = "ORIGIN")]
    allow_origins: Vec<Origin>,
    /// When to ask for tokens, which `emberline token` mints [default: auto]
    #[arg(long, value_name = "WHEN", ignore_case = true)]
    tokens: Option<Tokens>,
    /// A PEM certificate chain, in place of the self-signed one; it is reloaded when it changes
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// The certificate's PEM key [default: in the certificate's file]
    #[arg(long, value_name = "FILE")]
    certificate_key: Option<PathBuf>,
    /// An effect file, a folder of them or a pack, which is reloaded when it changes; may be repeated, and later ones win
    #[arg(long, value_name = "PATH")]
    effects: Vec<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    scale: ScaleFlags,
    /// Where the certificate and the token keys are kept [default: `emberline` in the user's state folder]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Record each stage to files in this folder
    #[arg(long, value_name = "DIR")]
    #[serde(rename = "recording.dir")]
    record: Option<PathBuf>,
    /// Record a stage only once a game server or an operator asks
    #[arg(long)]
    #[serde(rename = "recording.automatic", skip_serializing_if = "Not::not", serialize_with = "serialize_negated")]
    record_on_demand: bool,
    /// Serve a recording, or each one in a folder, as a stage with its file's name; may be repeated
    #[arg(long, value_name = "PATH")]
    replay: Vec<PathBuf>,
    /// Also serve each stage this much later, to spectators, as STAGE.delayed
    #[arg(long, value_name = "SECONDS", value_parser = parse_delay)]
    #[serde(rename = "delay_seconds")]
    delay: Option<f64>,
    /// Publish stages to NATS, as an origin, or serve those that others publish, as an edge
    #[arg(long, value_name = "ROLE", ignore_case = true, value_parser = relay_role_parser())]
    #[serde(rename = "relay.role")]
    relay: Option<String>,
    /// A NATS server for the relay; may be repeated [default: nats://127.0.0.1:4222]
    #[arg(long, value_name = "URL")]
    #[serde(rename = "relay.servers")]
    nats: Vec<String>,
    /// How logs are written to standard error [default: text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    log_format: Option<LogFormat>,
}

impl Flags {
    /// The settings of the flags that were given. A flag that was left out must not hide a lower layer's value.
    pub(super) fn layer(&self) -> Result<Figment> {
        let flags = Value::serialize(self)?.into_dict().unwrap_or_default();
        let mut layer = Figment::new();
        for (key_path, value) in flags {
            let is_left_out = matches!(value, Value::Empty(..)) || value.as_array().is_some_and(<[Value]>::is_empty);
            if !is_left_out {
                layer = layer.merge(Serialized::default(&key_path, value));
            }
        }
        Ok(layer)
    }
}

/// Takes a role in any letter case, and gives it as the setting spells it.
fn relay_role_parser() -> impl TypedValueParser<Value = String> {
    PossibleValuesParser::new(["origin", "edge", "off"]).map(|role| role.to_lowercase())
}

/// For a flag that turns a setting off.
fn serialize_negated<S: Serializer>(is_given: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(!is_given)
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use serde_json::json;

    use super::*;
    use crate::settings::Settings;

    #[derive(Parser)]
    struct CommandLine {
        #[command(flatten)]
        flags: Flags,
    }

    /// The settings, as JSON, that these lines of flags give, each over the one before.
    fn settings_of(lines: &[&str]) -> serde_json::Value {
        let layers = lines.iter().map(|line| {
            let words = ["serve"].into_iter().chain(line.split_whitespace());
            CommandLine::parse_from(words).flags.layer().unwrap()
        });
        serde_json::to_value(Settings::merged(layers).unwrap()).unwrap()
    }

    #[test]
    fn each_flag_sets_its_key_and_one_that_is_left_out_changes_nothing() {
        let cases = [
            ("--listen localhost:1", "/listen", json!("127.0.0.1:1")),
            ("--advertise :2", "/advertise", json!(":2")),
            ("--http [::1]:3", "/http", json!("[::1]:3")),
            ("--http-host a --http-host b", "/http_hosts", json!(["a", "b"])),
            ("--http-certificate j", "/http_certificate", json!("j")),
            ("--http-certificate-key k", "/http_certificate_key", json!("k")),
            ("--allow-origin HTTP://l:80/", "/allow_origins", json!(["http://l"])),
            ("--tokens OFF", "/tokens", json!("off")),
            ("--certificate c", "/certificate", json!("c")),
            ("--certificate-key d", "/certificate_key", json!("d")),
            ("--effects e", "/effects", json!(["e"])),
            ("--metres-per-unit 4", "/metres_per_unit", json!(4.0)),
            ("--pixels-per-metre 5", "/pixels_per_metre", json!(5.0)),
            ("--state-dir f", "/state_dir", json!("f")),
            ("--record g", "/recording/dir", json!("g")),
            ("--record-on-demand", "/recording/automatic", json!(false)),
            ("--replay h", "/replay", json!(["h"])),
            ("--delay 1:30", "/delay_seconds", json!(90.0)),
            ("--relay Edge", "/relay/role", json!("edge")),
            ("--nats nats://i", "/relay/servers", json!(["nats://i"])),
            ("--log-format json", "/log_format", json!("json")),
        ];
        for (flag, pointer, value) in cases {
            let mut expected = settings_of(&[]);
            *expected.pointer_mut(pointer).unwrap() = value;
            assert_eq!(settings_of(&[flag, ""]), expected, "{flag}");
        }
    }
}

//! What a token allows.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::DELAYED_SUFFIX;

/// What a token that names its audience must name.
const AUDIENCE: &str = "emberline";

/// What a peer may be. None implies another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Sends events.
    Emit,
    /// Receives frames, assets and recordings.
    View,
    /// Uses the dashboard, its API and the metrics.
    Operate,
    /// One from a newer program, which allows nothing here.
    #[serde(other)]
    Unknown,
}

/// Why a peer may not go on. It never repeats the token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    /// There is none.
    #[error("the daemon needs a token; `emberline token` mints one")]
    Missing,
    /// It was, or will be, valid.
    #[error("the token has expired, or is not valid yet")]
    Expired,
    /// It is malformed or altered, or its key is unknown.
    #[error("the token is not valid: it is damaged, or none of the daemon's keys signed it")]
    Invalid,
    /// Its signature is good, but one of its claims cannot be accepted.
    #[error("the token's claims cannot be accepted: {0}")]
    Claim(String),
    /// It is sound, but for something else.
    #[error("the token does not cover {0}")]
    Scope(String),
}

/// A token's claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// What its holder may be.
    pub roles: Vec<Role>,
    /// A stage's or a recording's name; or the start of one, and `*`.
    pub stage: String,
    /// Beside layer 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<u8>,
    /// The only name that a game server may send under.
    #[serde(rename = "sub", default, skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// In seconds since 1970.
    #[serde(rename = "exp")]
    pub expires: u64,
}

impl Grant {
    /// What signed claims allow at `now`, in seconds since 1970.
    pub(super) fn of_claims(mut claims: Map<String, Value>, now: u64) -> Result<Self, Denied> {
        // Libraries write an option that was not given as null.
        claims.retain(|_, value| !value.is_null());
        // A time may have a fraction (RFC 7519, section 2). The daemon counts whole seconds.
        let time = |name: &str| {
            let seconds = claims.get(name).map(|value| value.as_f64().map(|seconds| seconds as u64));
            seconds
                .map(|seconds| seconds.ok_or_else(|| Denied::Claim(format!("{name} must be a number of seconds"))))
                .transpose()
        };
        let expires = time("exp")?.ok_or_else(|| Denied::Claim("exp is missing".into()))?;
        if expires < now || time("nbf")?.is_some_and(|start| start > now) {
            return Err(Denied::Expired);
        }
        // A token for another service must be refused, even if that shares the key (RFC 7519, section 4.1.3).
        let is_ours =
            |audience: &Value| audience.as_array().map_or(audience == AUDIENCE, |all| all.contains(&AUDIENCE.into()));
        if !claims.get("aud").is_none_or(is_ours) {
            return Err(Denied::Claim(format!("aud must be left out, or name {AUDIENCE:?}")));
        }
        claims.insert("exp".into(), expires.into());
        serde_path_to_error::deserialize(Value::Object(claims)).map_err(|error| Denied::Claim(error.to_string()))
    }

    /// What every peer of a daemon that asks for no tokens has.
    pub fn everything() -> Self {
        Self {
            roles: vec![Role::Emit, Role::View, Role::Operate],
            stage: "*".into(),
            layers: (1..64).collect(),
            sender: None,
            expires: u64::MAX,
        }
    }

    /// A stage's token covers its delayed twin too, and not the reverse.
    pub fn covers(&self, stage: &str) -> bool {
        let matches =
            |name: &str| self.stage.strip_suffix('*').map_or(name == self.stage, |start| name.starts_with(start));
        matches(stage) || stage.strip_suffix(DELAYED_SUFFIX).is_some_and(matches)
    }

    /// Whether its holder may have a role: on `stage`, or with `None` on whichever it covers.
    pub fn allows(&self, role: Role, stage: Option<&str>) -> Result<(), Denied> {
        match stage {
            _ if !self.roles.contains(&role) => {
                Err(Denied::Scope(format!("the role {}", format!("{role:?}").to_lowercase())))
            }
            Some(stage) if !self.covers(stage) => Err(Denied::Scope(format!("the stage {stage:?}"))),
            _ => Ok(()),
        }
    }

    /// A bit for each layer that it does not cover.
    pub(crate) fn forbidden_layers(&self) -> u64 {
        !self.layers.iter().fold(1, |mask, &layer| mask | 1_u64.checked_shl(layer.into()).unwrap_or(0))
    }
}

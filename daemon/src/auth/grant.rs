//! What a token allows.

use emberline_proto::limits::LAYERS;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::config::DELAYED_SUFFIX;

/// What a token that names its audience must name.
const AUDIENCE: &str = "emberline";

/// What a peer may be. No role implies another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The peer sends events.
    Emit,
    /// The peer receives frames, assets and recordings.
    View,
    /// The peer uses the dashboard, its API and the metrics.
    Operate,
    /// The role comes from a newer program, and allows nothing here.
    #[serde(other)]
    Unknown,
}

impl Role {
    /// The role's name, as tokens and the command line spell it.
    fn name(self) -> &'static str {
        match self {
            Self::Emit => "emit",
            Self::View => "view",
            Self::Operate => "operate",
            Self::Unknown => "unknown",
        }
    }
}

/// Why a peer may not go on. The message never repeats the token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    /// The peer gave no token.
    #[error("the daemon needs a token; `emberline token` mints one")]
    Missing,
    /// The token was valid, or will be.
    #[error("the token has expired, or is not valid yet")]
    Expired,
    /// The token is malformed or altered, or its key is unknown.
    #[error("the token is not valid: it is damaged, or none of the daemon's keys signed it")]
    Invalid,
    /// The token's signature is good, but one of its claims cannot be accepted.
    #[error("the token's claims cannot be accepted: {0}")]
    Claim(String),
    /// The token is sound, but it is for something else.
    #[error("the token does not cover {0}")]
    Scope(String),
    /// The connection can be read on its way, and the token or the peer could do more than view.
    #[error(
        "a WebSocket without TLS is only for viewing, with a token that has no other role; mint one with `emberline token --role view`, or use HTTPS"
    )]
    Unencrypted,
}

/// A token's claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// The roles that the token's holder may have.
    pub roles: Vec<Role>,
    /// The name of a stage or a recording; or the start of such a name, followed by `*`.
    pub stage: String,
    /// The layers that the token covers beside layer 0, which every token covers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<u8>,
    /// The only name that a game server may send under.
    #[serde(rename = "sub", default, skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// The time at which the token expires, in seconds since 1970.
    #[serde(rename = "exp")]
    pub expires: u64,
}

impl Grant {
    /// What signed claims allow at `now`, which is in seconds since 1970.
    pub(super) fn of_claims(mut claims: Map<String, Value>, now: u64) -> Result<Self, Denied> {
        // Libraries write an option that was not given as null.
        claims.retain(|_, value| !value.is_null());

        let expires = time_claim(&claims, "exp")?.ok_or_else(|| Denied::Claim("exp is missing".into()))?;
        if expires < now || time_claim(&claims, "nbf")?.is_some_and(|start| start > now) {
            return Err(Denied::Expired);
        }
        // A token for another service must be refused, even if that shares the key (RFC 7519, section 4.1.3).
        if !claims.get("aud").is_none_or(names_this_audience) {
            return Err(Denied::Claim(format!("aud must be left out, or name {AUDIENCE:?}")));
        }
        // The field takes only a whole number.
        claims.insert("exp".into(), expires.into());
        serde_path_to_error::deserialize(Value::Object(claims)).map_err(|error| Denied::Claim(error.to_string()))
    }

    /// What every peer of a daemon that asks for no tokens has.
    pub fn everything() -> Self {
        Self {
            roles: vec![Role::Emit, Role::View, Role::Operate],
            stage: "*".into(),
            layers: (1..LAYERS as u8).collect(),
            sender: None,
            expires: u64::MAX,
        }
    }

    /// Whether the token covers a stage. A stage's token covers its delayed twin too, but not the reverse.
    pub fn covers(&self, stage: &str) -> bool {
        let is_named = |name: &str| match self.stage.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == self.stage,
        };
        is_named(stage) || stage.strip_suffix(DELAYED_SUFFIX).is_some_and(is_named)
    }

    /// Checks that the token's holder may have a role: on `stage`, or with `None` on whichever stages it covers.
    pub fn allows(&self, role: Role, stage: Option<&str>) -> Result<(), Denied> {
        if !self.roles.contains(&role) {
            return Err(Denied::Scope(format!("the role {}", role.name())));
        }
        if let Some(stage) = stage
            && !self.covers(stage)
        {
            return Err(Denied::Scope(format!("the stage {stage:?}")));
        }
        Ok(())
    }

    /// Whether the token can do nothing but view.
    pub(crate) fn only_views(&self) -> bool {
        self.roles.iter().all(|&role| role == Role::View)
    }

    /// A mask with a bit for each layer that the token does not cover.
    pub(crate) fn forbidden_layers(&self) -> u64 {
        // Every token covers layer 0.
        let mut covered = 1;
        for &layer in &self.layers {
            covered |= 1_u64.checked_shl(layer.into()).unwrap_or(0);
        }
        !covered
    }
}

/// A time may have a fraction (RFC 7519, section 2). The daemon counts whole seconds.
fn time_claim(claims: &Map<String, Value>, name: &str) -> Result<Option<u64>, Denied> {
    let Some(value) = claims.get(name) else { return Ok(None) };
    let seconds = value.as_f64().ok_or_else(|| Denied::Claim(format!("{name} must be a number of seconds")))?;
    Ok(Some(seconds as u64))
}

/// The claim `aud` is one name, or a list of them.
fn names_this_audience(audience: &Value) -> bool {
    match audience.as_array() {
        Some(names) => names.contains(&AUDIENCE.into()),
        None => audience == AUDIENCE,
    }
}

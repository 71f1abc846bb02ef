//! What a token allows.

use serde::{Deserialize, Serialize};

use crate::DELAYED_SUFFIX;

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

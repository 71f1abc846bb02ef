//! The file of secrets that tokens are signed with.

use std::path::Path;
use std::{fmt, io};

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

use super::{Denied, Grant, signing};
use crate::private_file;

const VERSION: u32 = 1;
const SECRET_BYTES_MIN: usize = 32;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    id: String,
    /// Its text is the key, as other JWT libraries take one.
    secret: String,
}

/// Signing keys, oldest first. The newest signs, and all verify.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    version: u32,
    #[serde(rename = "key")]
    keys: Vec<Key>,
}

impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ids()).finish()
    }
}

impl Keys {
    /// Their file's name in a state folder.
    pub const FILE_NAME: &str = "token-keys.toml";

    /// Reads a file, which is made with one key if there is none.
    pub fn read_or_create(path: &Path) -> io::Result<Self> {
        let first = || {
            let mut keys = Self { version: VERSION, keys: Vec::new() };
            keys.rotate().and_then(|_| keys.text())
        };
        private_file::read_or_create(path, first).and_then(|_| Self::read(path))
    }

    /// An error never quotes the file.
    pub(super) fn read(path: &Path) -> io::Result<Self> {
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o007 != 0 {
            return Err(io::Error::other(
                "every user of this machine has access to it; `chmod 600` it, or mount it with the mode 0440: \
                 for a Kubernetes Secret, set `defaultMode: 0440` on the volume and an `fsGroup` on the pod",
            ));
        }
        let text = std::fs::read_to_string(path)?;
        let malformed = |error: toml::de::Error| {
            let line =
                1 + text.bytes().take(error.span().unwrap_or_default().start).filter(|&byte| byte == b'\n').count();
            io::Error::other(format!(
                "line {line} is wrong; it holds a version, and a [[key]] with an id and a secret for each key"
            ))
        };
        match toml::from_str::<Self>(&text).map_err(malformed)? {
            Self { version, .. } if version != VERSION => {
                Err(io::Error::other(format!("it has version {version}; this program reads {VERSION}")))
            }
            Self { keys, .. } if keys.is_empty() || keys.iter().any(|key| key.secret.len() < SECRET_BYTES_MIN) => {
                Err(io::Error::other(format!(
                    "it needs at least one key, and {SECRET_BYTES_MIN} characters in each secret"
                )))
            }
            sound => Ok(sound),
        }
    }

    fn text(&self) -> io::Result<String> {
        toml::to_string(self).map_err(io::Error::other)
    }

    /// Replaces their file.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        private_file::replace(path, &self.text()?)
    }

    /// Oldest first.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(|key| key.id.as_str())
    }

    /// Adds a key, which signs from now on, and returns its id.
    pub fn rotate(&mut self) -> io::Result<String> {
        let random = ring::rand::generate(&ring::rand::SystemRandom::new())
            .map_err(|_| io::Error::other("the system has no randomness"))?;
        let bytes: [u8; 48] = random.expose();
        self.keys.push(Key { id: hex::encode(&bytes[..4]), secret: hex::encode(&bytes[16..]) });
        Ok(hex::encode(&bytes[..4]))
    }

    /// Removes a key, which ends its tokens. The error is for people.
    pub fn retire(&mut self, id: &str) -> Result<(), String> {
        match self.ids().filter(|known| *known != id).count() {
            0 => Err("that is the only key; rotate first".into()),
            left if left == self.keys.len() => Err(format!("there is no key {id:?}")),
            _ => {
                self.keys.retain(|key| key.id != id);
                Ok(())
            }
        }
    }

    /// Signs a token.
    pub fn mint(&self, grant: &Grant) -> io::Result<String> {
        signing::install();
        let key = self.keys.last().ok_or_else(|| io::Error::other("there is no key"))?;
        let header = Header { kid: Some(key.id.clone()), ..Header::new(Algorithm::HS256) };
        EncodingKey::from_secret(key.secret.as_bytes())
            .and_then(|key| jsonwebtoken::encode(&header, grant, &key))
            .map_err(io::Error::other)
    }

    /// What a token allows now. One that names no key is tried with each.
    pub fn verify(&self, token: &str) -> Result<Grant, Denied> {
        signing::install();
        if token.is_empty() {
            return Err(Denied::Missing);
        }
        let header = jsonwebtoken::decode_header(token).map_err(|_| Denied::Invalid)?;
        // Only the signature is checked here, so that a refusal of a claim can name it.
        let mut rules = Validation::new(Algorithm::HS256);
        rules.required_spec_claims.clear();
        rules.validate_exp = false;
        rules.validate_aud = false;
        let mut candidates = self.keys.iter().filter(|key| header.kid.as_ref().is_none_or(|id| *id == key.id));
        let decoded = candidates.find_map(|key| {
            let key = DecodingKey::from_secret(key.secret.as_bytes()).ok()?;
            jsonwebtoken::decode(token, &key, &rules).ok()
        });
        Grant::of_claims(decoded.ok_or(Denied::Invalid)?.claims, jsonwebtoken::get_current_timestamp())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Verifies a token as another library would sign it, with one claim set.
    fn verify_with(claim: &str, value: Value) -> Result<Grant, Denied> {
        signing::install();
        let mut keys = Keys { version: VERSION, keys: Vec::new() };
        keys.rotate().unwrap();
        let mut claims = json!({ "roles": ["view"], "stage": "main", "exp": 9_000_000_000_u64 });
        claims[claim] = value;
        let key = EncodingKey::from_secret(keys.keys[0].secret.as_bytes()).unwrap();
        keys.verify(&jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &key).unwrap())
    }

    #[test]
    fn claims_pass_as_other_libraries_write_them() {
        let sound = [
            ("exp", json!(9_000_000_000.25)),
            ("nbf", json!(1000.5)),
            ("iat", json!(1000.5)),
            ("iss", json!("matchmaker")),
            ("aud", json!("emberline")),
            ("aud", json!(["chat", "emberline"])),
            ("layers", json!(null)),
        ];
        for (claim, value) in sound {
            assert_eq!(verify_with(claim, value).map(|grant| grant.expires), Ok(9_000_000_000), "{claim}");
        }
    }

    #[test]
    fn a_refusal_of_a_well_signed_token_names_its_claim() {
        let unsound = [
            ("aud", json!("chat")),
            ("exp", json!("tomorrow")),
            ("exp", json!(null)),
            ("roles", json!("view")),
            ("stage", json!(null)),
            ("layers", json!([300])),
            ("sub", json!(7)),
        ];
        for (claim, value) in unsound {
            let denied = verify_with(claim, value);
            assert!(matches!(&denied, Err(Denied::Claim(cause)) if cause.contains(claim)), "{claim}: {denied:?}");
        }
        assert_eq!(verify_with("exp", json!(1000.5)), Err(Denied::Expired));
        assert_eq!(verify_with("nbf", json!(8_000_000_000.5)), Err(Denied::Expired));
    }
}

//! The file of secrets that tokens are signed with.

use std::path::Path;
use std::{fmt, io};

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

use super::grant::{Denied, Grant};
use super::signing;
use crate::private_file;

/// The version of the file's format.
const VERSION: u32 = 1;
/// An HS256 key must be at least as long as the hash (RFC 7518, section 3.2).
const SECRET_BYTES_MIN: usize = 32;
/// The number of random bytes in a new key's id.
const ID_BYTES: usize = 4;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    /// The name that a token's header gives as `kid`.
    id: String,
    /// The text itself is the key, since that is how other JWT libraries take one.
    secret: String,
}

/// The keys that tokens are signed with, oldest first. The newest signs, and all of them verify.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    version: u32,
    #[serde(rename = "key")]
    keys: Vec<Key>,
}

/// Only the ids are shown, so that no secret reaches a log.
impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ids()).finish()
    }
}

impl Keys {
    /// The name of the key file in a state folder.
    pub const FILE_NAME: &str = "token-keys.toml";

    /// Reads a key file, which is made with one key if there is none.
    pub fn read_or_create(path: &Path) -> io::Result<Self> {
        private_file::read_or_create(path, || {
            let mut keys = Self { version: VERSION, keys: Vec::new() };
            keys.rotate()?;
            keys.to_toml()
        })?;
        Self::read(path)
    }

    /// Reads a key file. An error never quotes the file, which holds secrets.
    pub(super) fn read(path: &Path) -> io::Result<Self> {
        #[cfg(unix)]
        check_privacy(path)?;
        let text = std::fs::read_to_string(path)?;
        let file: Self = toml::from_str(&text).map_err(|error| syntax_error(&text, &error))?;
        if file.version != VERSION {
            return Err(io::Error::other(format!("it has version {}; this program reads {VERSION}", file.version)));
        }
        if file.keys.is_empty() || file.keys.iter().any(|key| key.secret.len() < SECRET_BYTES_MIN) {
            let message = format!("it needs at least one key, and {SECRET_BYTES_MIN} characters in each secret");
            return Err(io::Error::other(message));
        }
        Ok(file)
    }

    fn to_toml(&self) -> io::Result<String> {
        toml::to_string(self).map_err(io::Error::other)
    }

    /// Replaces an existing key file with these keys.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        private_file::replace(path, &self.to_toml()?)
    }

    /// The ids of the keys, oldest first.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(|key| key.id.as_str())
    }

    /// Adds a key, which signs from now on, and returns its id.
    pub fn rotate(&mut self) -> io::Result<String> {
        let id = random_hex::<ID_BYTES>()?;
        let secret = random_hex::<SECRET_BYTES_MIN>()?;
        self.keys.push(Key { id: id.clone(), secret });
        Ok(id)
    }

    /// Removes a key, which ends its tokens. The error is for people.
    pub fn retire(&mut self, id: &str) -> Result<(), String> {
        let others = self.ids().filter(|known| *known != id).count();
        if others == 0 {
            return Err("that is the only key; rotate first".into());
        }
        if others == self.keys.len() {
            return Err(format!("there is no key {id:?}"));
        }
        self.keys.retain(|key| key.id != id);
        Ok(())
    }

    /// Signs a token with the newest key.
    pub fn mint(&self, grant: &Grant) -> io::Result<String> {
        signing::install();
        let key = self.keys.last().ok_or_else(|| io::Error::other("there is no key"))?;
        let header = Header { kid: Some(key.id.clone()), ..Header::new(Algorithm::HS256) };
        let encoding_key = EncodingKey::from_secret(key.secret.as_bytes()).map_err(io::Error::other)?;
        jsonwebtoken::encode(&header, grant, &encoding_key).map_err(io::Error::other)
    }

    /// What a token allows now. A token that names no key is tried with each.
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
            let decoding_key = DecodingKey::from_secret(key.secret.as_bytes()).ok()?;
            jsonwebtoken::decode(token, &decoding_key, &rules).ok()
        });
        let claims = decoded.ok_or(Denied::Invalid)?.claims;
        Grant::of_claims(claims, jsonwebtoken::get_current_timestamp())
    }
}

#[cfg(unix)]
fn check_privacy(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;

    /// The permission bits of users who are neither the file's owner nor in its group.
    const OTHERS: u32 = 0o007;
    if path.metadata()?.mode() & OTHERS != 0 {
        return Err(io::Error::other(
            "every user of this machine has access to it; `chmod 600` it, or mount it with the mode 0440: \
             for a Kubernetes Secret, set `defaultMode: 0440` on the volume and an `fsGroup` on the pod",
        ));
    }
    Ok(())
}

/// Names the line alone, since the parser's own message would quote it.
fn syntax_error(text: &str, error: &toml::de::Error) -> io::Error {
    let offset = error.span().unwrap_or_default().start;
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    io::Error::other(format!(
        "line {line} is wrong; it holds a version, and a [[key]] with an id and a secret for each key"
    ))
}

fn random_hex<const BYTES: usize>() -> io::Result<String> {
    let random = ring::rand::generate::<[u8; BYTES]>(&ring::rand::SystemRandom::new());
    let random = random.map_err(|_| io::Error::other("the system has no randomness"))?;
    Ok(hex::encode(random.expose()))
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

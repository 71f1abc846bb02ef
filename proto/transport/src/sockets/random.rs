//! Numbers from the system's source of randomness.

use ring::rand::{SystemRandom, generate};

/// A number that no other process is likely to pick, to identify an epoch or a session.
pub fn random_id() -> u64 {
    let random = generate(&SystemRandom::new()).expect("the system has a source of randomness");
    u64::from_le_bytes(random.expose())
}

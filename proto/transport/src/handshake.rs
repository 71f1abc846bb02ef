//! Reads the daemon's answer to a hello.

use emberline_proto::v1::{self, daemon_message::Kind, goodbye::Reason};

use crate::error::Error;

/// The welcome in the daemon's first message, given that our hello had the version `ours`. Any other answer is an error.
pub fn welcome_of(answer: Option<Kind>, ours: u32) -> Result<v1::Welcome, Error> {
    match answer {
        Some(Kind::Welcome(welcome)) if welcome.version == ours => Ok(welcome),
        Some(Kind::Welcome(welcome)) => Err(Error::Version { ours, theirs: welcome.version }),
        Some(Kind::Goodbye(goodbye)) if goodbye.reason() == Reason::WrongVersion => {
            Err(Error::Version { ours, theirs: goodbye.version })
        }
        Some(Kind::Goodbye(goodbye)) => Err(goodbye.into()),
        _ => Err(Error::Protocol("the daemon did not answer the hello with a welcome".into())),
    }
}

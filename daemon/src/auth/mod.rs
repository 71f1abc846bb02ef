//! Who may do what, and how the daemon proves who it is.
//!
//! Peers show signed, expiring tokens, whose claims `docs/security.md` describes. The daemon shows a certificate: a
//! lasting one to native clients, and a short-lived one to browsers.

mod access;
mod grant;
mod identity;
mod keys;
mod rotation;
mod signing;

pub(crate) use self::access::Access;
pub use self::grant::{Denied, Grant, Role};
pub(crate) use self::identity::Identity;
pub use self::keys::Keys;
pub(crate) use self::rotation::{BrowserCertificates, Clock};

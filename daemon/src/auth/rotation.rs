//! The certificates that browsers get. A browser trusts one by its hash only if it is valid for at most 14 days.
//!
//! # How it works
//! Time is cut into terms, each with a certificate of its own. A page is told the hashes of this term's and the next
//! one's, so what it was told stays good for at least a whole term. The term is read off the wall clock at each use, so
//! a machine that slept, or whose clock was set, needs no timer to catch up. An open connection is never disturbed.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use emberline_transport::CertificateHash;
use rustls::sign::CertifiedKey;

use crate::mutex::lock;

const DAY_SECONDS: u64 = 24 * 60 * 60;
/// The time for which one certificate is presented.
const TERM_SECONDS: u64 = 5 * DAY_SECONDS;
/// A certificate is valid this long before and after its term, for a browser whose clock is wrong.
const MARGIN_SECONDS: u64 = 4 * DAY_SECONDS;
const _: () = assert!(TERM_SECONDS + 2 * MARGIN_SECONDS < 14 * DAY_SECONDS);

/// Tells the date. Tests pass one that they can set.
pub(crate) type Clock = Box<dyn Fn() -> SystemTime + Send + Sync>;

/// The certificates of the present term and the next.
pub(crate) struct BrowserCertificates {
    clock: Clock,
    /// At most two certificates, by the number of their term. Their keys are never written anywhere.
    certificates: Mutex<BTreeMap<u64, Arc<CertifiedKey>>>,
}

impl BrowserCertificates {
    pub(crate) fn new(clock: Clock) -> Self {
        Self { clock, certificates: Mutex::default() }
    }

    /// The certificate to present now.
    pub(crate) fn current(&self) -> io::Result<Arc<CertifiedKey>> {
        let [current, _next] = self.current_and_next()?;
        Ok(current)
    }

    /// The hashes that a page is to trust.
    pub(crate) fn hashes(&self) -> io::Result<[CertificateHash; 2]> {
        Ok(self.current_and_next()?.map(|certified| CertificateHash::of(&certified.cert[0])))
    }

    fn current_and_next(&self) -> io::Result<[Arc<CertifiedKey>; 2]> {
        let since_1970 = (self.clock)().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let term = since_1970.as_secs() / TERM_SECONDS;
        let mut certificates = lock(&self.certificates);
        let mut take_or_issue = |term| match certificates.remove(&term) {
            Some(certificate) => Ok(certificate),
            None => issue(term),
        };
        let current = take_or_issue(term)?;
        let next = take_or_issue(term + 1)?;
        *certificates = BTreeMap::from([(term, current.clone()), (term + 1, next.clone())]);
        Ok([current, next])
    }
}

impl std::fmt::Debug for BrowserCertificates {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BrowserCertificates").finish_non_exhaustive()
    }
}

/// Makes a term's certificate. The key is ECDSA on P-256, the one kind that every browser must take.
fn issue(term: u64) -> io::Result<Arc<CertifiedKey>> {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).map_err(io::Error::other)?;
    let mut parameters = rcgen::CertificateParams::new(["localhost".to_owned()]).map_err(io::Error::other)?;
    let start = rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs(term * TERM_SECONDS);
    parameters.not_before = start - Duration::from_secs(MARGIN_SECONDS);
    parameters.not_after = start + Duration::from_secs(TERM_SECONDS + MARGIN_SECONDS);
    let certificate = parameters.self_signed(&key).map_err(io::Error::other)?;
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(key.serialize_der());
    emberline_transport::certified(vec![certificate.der().clone()], key.into()).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use emberline_proto::STREAM_VERSION;
    use emberline_proto::v1::{Hello, hello::Role};
    use rustls::client::verify_server_cert_signed_by_trust_anchor;
    use rustls::pki_types::UnixTime;
    use web_transport_quinn::{ClientBuilder, Session};

    use super::*;
    use crate::{Config, Daemon};

    /// A clock that tells the day that `days` holds, counted from 1970.
    fn clock(days: &Arc<AtomicU64>) -> Clock {
        let days = days.clone();
        Box::new(move || SystemTime::UNIX_EPOCH + Duration::from_secs(days.load(Relaxed) * DAY_SECONDS))
    }

    fn is_valid(certified: &CertifiedKey, day: u64) -> bool {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(certified.cert[0].clone()).unwrap();
        let algorithms = web_transport_quinn::crypto::default_provider().signature_verification_algorithms.all;
        let time = UnixTime::since_unix_epoch(Duration::from_secs(day * DAY_SECONDS));
        let parsed = (&certified.cert[0]).try_into().unwrap();
        verify_server_cert_signed_by_trust_anchor(&parsed, &roots, &[], time, algorithms).is_ok()
    }

    #[test]
    fn on_any_day_the_certificate_is_valid_four_days_either_way_and_for_under_fourteen() {
        let days = Arc::new(AtomicU64::new(20_000));
        let certificates = BrowserCertificates::new(clock(&days));
        for day in (20_000..20_012).chain([30_000, 19_000]) {
            days.store(day, Relaxed);
            let current = certificates.current().unwrap();
            let valid: Vec<_> = (day - 20..day + 20).filter(|&day| is_valid(&current, day)).collect();
            assert!(valid.contains(&(day - 4)) && valid.contains(&(day + 4)), "{day}: {valid:?}");
            assert!(valid[valid.len() - 1] - valid[0] < 14, "{day}: {valid:?}");
        }
    }

    async fn browse(daemon: &Daemon, hashes: [CertificateHash; 2]) -> Option<Session> {
        let client = ClientBuilder::new().with_server_certificate_hashes(hashes.map(|hash| hash.bytes().into()).into());
        let url = url::Url::parse(&format!("https://{}/", daemon.url().address())).unwrap();
        client.unwrap().connect(url).await.ok()
    }

    #[tokio::test]
    async fn a_running_daemon_rotates_with_overlap_and_native_pins_survive_it() {
        let days = Arc::new(AtomicU64::new(20_000));
        let daemon = Daemon::start_with(Config::new(Arc::default()), clock(&days)).unwrap();
        let url = daemon.url();
        let told = daemon.monitor().browser_certificates().unwrap();
        assert!(!told.contains(&url.pin.unwrap()));
        let early = browse(&daemon, told).await.unwrap();
        for (later_days, still_good) in [(0, true), (5, true), (10, false), (400, false)] {
            days.store(20_000 + later_days, Relaxed);
            assert_eq!(browse(&daemon, told).await.is_some(), still_good, "after {later_days} days");
            assert!(browse(&daemon, daemon.monitor().browser_certificates().unwrap()).await.is_some());
            let hello = Hello { version: STREAM_VERSION, role: Role::Viewer.into(), ..Hello::default() };
            emberline_transport::connect(&url, hello).await.unwrap();
        }
        assert!(early.close_reason().is_none());
    }
}

//! Decides which attempts to connect go on to a handshake.
//!
//! # How it works
//! Anyone can forge the source address of a first packet. A peer *proves* its address by answering a QUIC retry, or by
//! finishing a handshake, as one on TCP has. A retry costs a round trip, so it is asked for only under pressure: when many unproven
//! handshakes are open, or when an address has used half of its limit. Forged packets can then use up neither the
//! daemon's connections nor those of the address that they name.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex};

use crate::config::Limits;
use crate::mutex::lock;

/// Past this many unproven handshakes at once, or half of the limit on connections, a peer must prove its address.
const UNPROVEN_MAX: usize = 64;

/// The open connections of every transport, counted against the limits.
#[derive(Debug, Default)]
struct Counts {
    by_address: HashMap<IpAddr, usize>,
    all: usize,
    unproven: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Admission(Arc<Mutex<Counts>>);

#[derive(Debug)]
pub(super) enum Verdict {
    Admit(ConnectionPermit),
    /// The peer must answer a retry first.
    Prove,
    /// The peer has met the limit of this name.
    Refuse(&'static str),
}

impl Admission {
    pub(super) fn judge(&self, address: IpAddr, is_proven: bool, limits: &Limits) -> Verdict {
        let address = counted_address(address);
        let mut counts = lock(&self.0);
        let of_address = counts.by_address.get(&address).copied().unwrap_or(0);
        if counts.all >= limits.connections_max {
            return Verdict::Refuse("connections_max");
        }
        if of_address >= limits.address_connections_max {
            return Verdict::Refuse("address_connections_max");
        }
        let has_many_unproven = counts.unproven >= UNPROVEN_MAX.min(limits.connections_max / 2);
        let is_address_half_full = of_address >= limits.address_connections_max / 2;
        if !is_proven && (has_many_unproven || is_address_half_full) {
            return Verdict::Prove;
        }
        counts.by_address.insert(address, of_address + 1);
        counts.all += 1;
        counts.unproven += usize::from(!is_proven);
        Verdict::Admit(ConnectionPermit { counts: self.0.clone(), address, is_proven })
    }
}

/// One IPv6 customer has a whole /64, so all of that counts as one address.
fn counted_address(address: IpAddr) -> IpAddr {
    const PREFIX_MASK: u128 = u128::MAX << 64;
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & PREFIX_MASK).into(),
        address => address,
    }
}

/// One connection's share of the limits, which dropping it returns.
#[derive(Debug)]
pub(super) struct ConnectionPermit {
    counts: Arc<Mutex<Counts>>,
    address: IpAddr,
    is_proven: bool,
}

impl ConnectionPermit {
    /// Says that the handshake is done.
    pub(super) fn mark_proven(&mut self) {
        if !self.is_proven {
            self.is_proven = true;
            lock(&self.counts).unproven -= 1;
        }
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        let mut counts = lock(&self.counts);
        counts.all -= 1;
        counts.unproven -= usize::from(!self.is_proven);
        if let Some(of_address) = counts.by_address.remove(&self.address)
            && of_address > 1
        {
            counts.by_address.insert(self.address, of_address - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Admit, Prove, Refuse};
    use super::*;

    #[test]
    fn an_address_has_its_own_limit_and_forged_ones_cannot_fill_it_or_the_daemon() {
        let admission = Admission::default();
        let limits = Limits { address_connections_max: 4, ..Limits::default() };
        let unproven = |address: &str| admission.judge(address.parse().unwrap(), false, &limits);
        let proven = |address: &str| admission.judge(address.parse().unwrap(), true, &limits);
        let held = [
            unproven("2001:db8::1"),
            unproven("2001:db8::2"),
            unproven("2001:db8::3"),
            proven("2001:db8::4"),
            proven("2001:db8::5"),
            proven("2001:db8::6"),
        ];
        assert!(
            matches!(held, [Admit(_), Admit(_), Prove, Admit(_), Admit(_), Refuse("address_connections_max")]),
            "{held:?}"
        );

        let flood: Vec<_> = (0..200).map(|host| unproven(&format!("192.0.2.{host}"))).collect();
        assert_eq!(flood.iter().filter(|verdict| matches!(verdict, Admit(_))).count(), UNPROVEN_MAX - 2);

        drop(held);
        drop(flood);
        let counts = lock(&admission.0);
        assert_eq!(counts.all, 0);
        assert_eq!(counts.unproven, 0);
        assert!(counts.by_address.is_empty());
    }
}

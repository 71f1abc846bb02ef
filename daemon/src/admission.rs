//! Decides which attempts to connect go on to a handshake.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex};

use crate::{Limits, lock};

/// Past this many handshakes at once, or half of a limit, a peer must first prove its address. Forged ones can then use
/// up neither the daemon's places nor another's.
const UNPROVEN_MAX: usize = 64;

#[derive(Debug, Default)]
struct Counts {
    by_address: HashMap<IpAddr, usize>,
    all: usize,
    unproven: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Admission(Arc<Mutex<Counts>>);

#[derive(Debug)]
pub(crate) enum Verdict {
    Admit(Place),
    /// It must answer a retry first.
    Prove,
    /// With the limit's name.
    Refuse(&'static str),
}

/// One connection's share of the limits.
#[derive(Debug)]
pub(crate) struct Place {
    counts: Arc<Mutex<Counts>>,
    address: IpAddr,
    is_proven: bool,
}

/// One IPv6 customer has a whole /64.
fn customer(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl Admission {
    pub(crate) fn judge(&self, address: IpAddr, is_proven: bool, limits: &Limits) -> Verdict {
        let (address, mut counts) = (customer(address), lock(&self.0));
        let own = counts.by_address.get(&address).copied().unwrap_or(0);
        if counts.all >= limits.connections_max {
            return Verdict::Refuse("connections_max");
        } else if own >= limits.address_connections_max {
            return Verdict::Refuse("address_connections_max");
        } else if !is_proven
            && (counts.unproven >= UNPROVEN_MAX.min(limits.connections_max / 2)
                || own >= limits.address_connections_max / 2)
        {
            return Verdict::Prove;
        }
        counts.by_address.insert(address, own + 1);
        (counts.all, counts.unproven) = (counts.all + 1, counts.unproven + usize::from(!is_proven));
        Verdict::Admit(Place { counts: self.0.clone(), address, is_proven })
    }
}

impl Place {
    /// Says that the handshake is done.
    pub(crate) fn prove(&mut self) {
        lock(&self.counts).unproven -= usize::from(!std::mem::replace(&mut self.is_proven, true));
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.prove();
        let mut counts = lock(&self.counts);
        counts.all -= 1;
        if let Some(left @ 1..) = counts.by_address.remove(&self.address).map(|own| own - 1) {
            counts.by_address.insert(self.address, left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_its_own_limit_and_forged_ones_cannot_fill_it_or_the_daemon() {
        let (admission, limits) = (Admission::default(), Limits { address_connections_max: 4, ..Limits::default() });
        let judge = |address: &str, is_proven| admission.judge(address.parse().unwrap(), is_proven, &limits);
        let held = [
            ("2001:db8::1", false),
            ("2001:db8::2", false),
            ("2001:db8::3", false),
            ("2001:db8::4", true),
            ("2001:db8::5", true),
            ("2001:db8::6", true),
        ];
        let held = held.map(|(address, is_proven)| judge(address, is_proven));
        use Verdict::*;
        assert!(
            matches!(held, [Admit(_), Admit(_), Prove, Admit(_), Admit(_), Refuse("address_connections_max")]),
            "{held:?}"
        );
        let flood: Vec<_> = (0..200).map(|nth| judge(&format!("192.0.2.{nth}"), false)).collect();
        assert_eq!(flood.iter().filter(|verdict| matches!(verdict, Admit(_))).count(), UNPROVEN_MAX - 2);
        drop((held, flood));
        let counts = lock(&admission.0);
        assert_eq!((counts.all, counts.unproven, counts.by_address.len()), (0, 0, 0));
    }
}

//! Chance, time, and a stream's way across a network.

use std::collections::VecDeque;

/// The SplitMix64 generator, so that a seed gives the same run everywhere.
pub(super) struct Random(pub(super) u64);

impl Random {
    pub(super) fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) % limit
    }

    pub(super) fn one_in(&mut self, chances: u64) -> bool {
        self.below(chances) == 0
    }
}

/// One tick of a run.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) tick: u64,
    /// Whether things may go wrong in this tick.
    pub(super) has_faults: bool,
}

struct InFlight<T> {
    /// The tick at which the message arrives, unless one before it is later.
    arrival_tick: u64,
    message: T,
}

/// One direction of a reliable stream.
pub(super) struct Link<T> {
    delay_ticks: u64,
    in_flight: VecDeque<InFlight<T>>,
}

impl<T> Link<T> {
    pub(super) fn new(random: &mut Random) -> Self {
        Self { delay_ticks: random.below(10), in_flight: VecDeque::new() }
    }

    pub(super) fn send(&mut self, message: T, now: Moment, random: &mut Random) {
        let mut arrival_tick = now.tick + self.delay_ticks;
        // Each loss costs a little over a round trip.
        while now.has_faults && random.one_in(20) {
            arrival_tick += 2 * self.delay_ticks + 2;
        }
        self.in_flight.push_back(InFlight { arrival_tick, message });
    }

    pub(super) fn receive(&mut self, now: Moment) -> Option<T> {
        let arrived = self.in_flight.pop_front_if(|oldest| oldest.arrival_tick <= now.tick)?;
        Some(arrived.message)
    }
}

//! Chance, and a stream's way across a network.

use std::collections::VecDeque;

pub(super) struct Dice(pub(super) u64);

impl Dice {
    /// SplitMix64.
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

/// One way of a reliable stream. Times are in ticks.
pub(super) struct Link<T> {
    delay: u64,
    /// Each with when it arrives, unless one before it is later.
    flying: VecDeque<(u64, T)>,
}

impl<T> Link<T> {
    pub(super) fn new(dice: &mut Dice) -> Self {
        Self { delay: dice.below(10), flying: VecDeque::new() }
    }

    pub(super) fn send(&mut self, message: T, now: u64, is_lossy: bool, dice: &mut Dice) {
        let resends =
            std::iter::repeat_with(|| is_lossy && dice.one_in(20)).take_while(|&is_lost| is_lost).count() as u64;
        self.flying.push_back((now + self.delay + resends * (2 * self.delay + 2), message));
    }

    pub(super) fn receive(&mut self, now: u64) -> Option<T> {
        self.flying.pop_front_if(|(due, _)| *due <= now).map(|(_, message)| message)
    }
}

//! Moves a source to the next tick, before that tick's block is written or read.

use emberline_proto::Tick;
use prefetch_index::prefetch_index;

use super::state::Source;
use crate::tracks::{Groups, Particle};

/// Bounds grow with each new segment, so they are measured afresh this often to let them shrink too.
const MEASURE_PERIOD_TICKS: u64 = 256;

/// 2⁶⁴ divided by the golden ratio. The high bits of its multiples spread consecutive ids evenly.
const FIBONACCI_HASH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

impl Source {
    /// Starts the next tick. It frees the particles whose life is over, and appends to `due`, in ascending order, the
    /// slots whose segments have run out. If there are any, or any [`Source::due_groups`], the tick must have a block.
    #[inline(always)]
    pub fn advance(&mut self, due: &mut Vec<u32>) {
        self.tick = self.tick.next();
        self.pose_before = self.pose;
        self.is_new = false;
        if let Some(rows) = &mut self.rows {
            rows.advance();
            return;
        }
        let live_before = self.slots.live_count();
        self.slots.wake(self.wrapped_tick(), due, |attributes| leave_group(&mut self.groups, attributes));

        let has_emptied = live_before > 0 && self.slots.live_count() == 0;
        if has_emptied || self.is_tick_to_measure() {
            self.measure_ranges();
        }
    }

    /// Whether this is the tick of each period at which the source measures its bounds.
    #[inline(always)]
    fn is_tick_to_measure(&self) -> bool {
        // The id picks the tick, so that no tick measures all sources.
        let hash = self.header.id.0.wrapping_mul(FIBONACCI_HASH_FACTOR);
        let tick_of_period = hash >> (u64::BITS - MEASURE_PERIOD_TICKS.ilog2());
        self.tick.0 % MEASURE_PERIOD_TICKS == tick_of_period
    }

    /// Passes over `ticks` ticks that had no block. Returns false if some segments needed renewing in them.
    pub fn skip(&mut self, ticks: u64) -> bool {
        let start = self.wrapped_tick();
        let are_slots_covered = self.slots.skip(start, ticks, |attributes| leave_group(&mut self.groups, attributes));
        self.tick = Tick(self.tick.0 + ticks);
        are_slots_covered && self.due_groups().next().is_none()
    }

    /// The number of coming ticks in which no particle dies and no segment runs out, so that they can be skipped.
    pub fn quiet_ticks(&self) -> u64 {
        if self.groups.as_ref().is_some_and(|groups| groups.has_tracks() && groups.extent() > 0) {
            return 0;
        }
        let ticks_covered = |slot: usize| self.particle(slot).segment_end().wrapping_sub(self.wrapped_tick());
        self.slots.live_slots().map(ticks_covered).min().map_or(u64::MAX, u64::from)
    }

    /// The groups whose segments have run out and have not been renewed yet, in ascending order.
    #[inline]
    pub fn due_groups(&self) -> impl Iterator<Item = u32> + '_ {
        self.groups.iter().flat_map(|groups| groups.due(self.wrapped_tick()))
    }

    /// Ends a live slot's segments at the previous tick, which makes it due. The block must list the slot as cut.
    pub fn cut(&mut self, slot: usize) {
        let Particle { segment_start, span, .. } = *self.slots.particle(slot);
        let previous_tick = self.wrapped_tick().wrapping_sub(1);
        let ticks_kept = previous_tick.wrapping_sub(segment_start);
        for segment in self.slots.segments_mut(slot) {
            *segment = segment.cut(ticks_kept, span);
        }
        self.slots.set_span(slot, segment_start, ticks_kept);
    }

    /// Starts loading the slots that the next [`Source::advance`] will wake, and calls `on_slot` with each.
    ///
    /// A tick touches a few scattered slots of each source, so without this it mostly waits for memory.
    #[inline(always)]
    pub fn prefetch(&self, on_slot: impl FnMut(usize)) {
        self.slots.prefetch(self.tick.next().0 as u32, on_slot);
    }

    /// Starts loading what every tick reads. [`Source::prefetch`] scans some of that, so this should come earlier.
    #[inline(always)]
    pub fn prefetch_tables(&self) {
        self.slots.prefetch_pages();
        self.tracks.prefetch();
        prefetch_index(std::slice::from_ref(&self.header.origin), 0);
        prefetch_index(std::slice::from_ref(&self.pose), 0);
        prefetch_index(std::slice::from_ref(&self.pose_before), 0);
    }
}

/// Takes a particle out of its group, whose number is the last of its `attributes`.
#[inline(always)]
fn leave_group(groups: &mut Option<Box<Groups>>, attributes: &[u32]) {
    if let Some(groups) = groups
        && let Some(&number) = attributes.last()
    {
        groups.leave(number);
    }
}

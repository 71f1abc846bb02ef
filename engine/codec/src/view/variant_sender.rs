//! Sends one view the pages of variants that its plays need, each once.
//!
//! # How it works
//! The sender keeps a copy of the viewer's table: how many pages of each variant the stream has carried. A listed play
//! gets its pages as its age reaches them, so a first play is sent in tick order, and a later one costs none. A play that
//! is already under way enters once its earlier pages have been sent, as fast as the link has room for. Once the
//! table is half full, the variants that no listed play uses are forgotten, the longest unused first.
//!
//! A viewer also keeps whole variants beyond the stream, and says which: those are never sent.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::{Arc, PoisonError, RwLock};

use emberline_proto::{limits, v1};

use super::look_sender::LookSender;
use crate::source::{Source, SourceId};
use crate::variant::{Variant, VariantName};

#[derive(Debug, Default)]
struct Holdings {
    names: HashSet<VariantName>,
    /// How many times the viewer has let variants go.
    withdrawals: u64,
}

/// The whole variants that a viewer has said that it holds. Clones share one set, which serves all of its views.
#[derive(Clone, Debug, Default)]
pub struct HeldVariants(Arc<RwLock<Holdings>>);

impl HeldVariants {
    /// Takes what a viewer says. Names past the limit are passed over, and so are sent if they are needed.
    pub fn update(&self, message: &v1::HeldVariants) {
        let mut holdings = self.0.write().unwrap_or_else(PoisonError::into_inner);
        for &name in &message.removed {
            holdings.names.remove(&VariantName(name));
        }
        holdings.withdrawals += u64::from(!message.removed.is_empty());

        let room = limits::VIEW_VARIANTS_MAX - holdings.names.len();
        holdings.names.extend(message.added.iter().take(room).map(|&name| VariantName(name)));
    }

    fn contains(&self, name: VariantName) -> bool {
        self.0.read().unwrap_or_else(PoisonError::into_inner).names.contains(&name)
    }

    fn withdrawals(&self) -> u64 {
        self.0.read().unwrap_or_else(PoisonError::into_inner).withdrawals
    }
}

/// What the stream has carried of one variant.
#[derive(Debug, Default)]
struct Carried {
    pages: usize,
    bytes: usize,
    /// The number of listed plays of it.
    plays: usize,
    /// Its key in [`VariantSender::unused`], while it has no plays.
    unused_since: u64,
}

/// A play in the view's list.
#[derive(Debug)]
struct ListedPlay {
    variant: Arc<Variant>,
    /// The pages that it needed when it was last awake.
    pages_needed: usize,
    is_preload: bool,
}

/// The daemon's record of one view's variants.
#[derive(Debug, Default)]
pub(super) struct VariantSender {
    pub(super) held: HeldVariants,
    /// The viewer's count of withdrawals that has been acted on.
    withdrawals: u64,
    /// Each variant that has been sent, or has a listed play. The map is only looked up.
    table: HashMap<VariantName, Carried>,
    /// The size of all the pages in `table`.
    bytes: usize,
    /// The variants with no listed play, from the longest unused on.
    unused: BTreeMap<u64, VariantName>,
    release_count: u64,
    plays: BTreeMap<SourceId, ListedPlay>,
    /// The listed plays that may have nothing to draw, since the viewer has let their variants go or had no room.
    starved: VecDeque<SourceId>,
    /// The listed preloads whose pages may have yet to be sent.
    preloads: VecDeque<SourceId>,
}

impl VariantSender {
    /// How many of a variant's first `pages` the viewer lacks, as a range of their numbers.
    fn missing(&self, variant: &Variant, pages: usize) -> std::ops::Range<usize> {
        let sent = self.table.get(&variant.name()).map_or(0, |carried| carried.pages);
        // A play that has begun on the stream's copy goes on with that, even if another view has completed it.
        let is_needless = sent >= pages || (sent == 0 && self.held.contains(variant.name()));
        if is_needless { sent..sent } else { sent..pages }
    }

    /// The size of the pages that a source needs now and the viewer lacks. A preload needs none at once.
    pub(super) fn missing_bytes(&self, source: &Source) -> usize {
        let Some(play) = source.play().filter(|play| play.preload().is_none()) else { return 0 };
        let Some(variant) = play.variant() else { return 0 };
        let missing = self.missing(variant, play.pages_needed(source.tick()));
        variant.bytes_of_first(missing.end) - variant.bytes_of_first(missing.start)
    }

    /// What a source's pages take in a tick, if it is a first play.
    pub(super) fn bytes_per_tick(&self, source: &Source) -> usize {
        let Some(play) = source.play().filter(|play| play.preload().is_none()) else { return 0 };
        let Some(variant) = play.variant() else { return 0 };
        let pages = play.pages_needed(source.tick());
        // The page in hand was sent at its first tick, so it is the next that tells a first play from a later one.
        let is_at_end = variant.length().is_some() && pages == variant.page_count();
        if self.missing(variant, pages + usize::from(!is_at_end)).is_empty() {
            return 0;
        }
        let page_bytes = variant.bytes_of_first(pages) - variant.bytes_of_first(pages.saturating_sub(1));
        page_bytes / limits::VARIANT_PAGE_TICKS as usize
    }

    /// Whether the viewer's table can take what a source needs now.
    pub(super) fn has_room_for(&self, source: &Source) -> bool {
        let Some(play) = source.play() else { return true };
        let has_row = self.table.len() < limits::VIEW_VARIANTS_MAX || self.table.contains_key(&play.name());
        has_row && self.bytes + self.missing_bytes(source) <= limits::VIEW_VARIANT_BYTES_MAX
    }

    /// Starts a frame: makes room in the table, and acts on what the viewer has let go.
    pub(super) fn begin_frame(&mut self, frame: &mut v1::Frame) {
        while (self.bytes > limits::VIEW_VARIANT_BYTES_MAX / 2 || self.table.len() > limits::VIEW_VARIANTS_MAX / 2)
            && let Some((_, name)) = self.unused.pop_first()
            && let Some(carried) = self.table.remove(&name)
        {
            self.bytes -= carried.bytes;
            frame.forgotten_variants.push(name.0);
        }

        // The viewer may have let a variant go just before a play of it came, and would then draw nothing.
        let withdrawals = self.held.withdrawals();
        if withdrawals != self.withdrawals {
            self.withdrawals = withdrawals;
            let with_preload = |wanted| self.plays.iter().filter(move |(_, listed)| listed.is_preload == wanted);
            self.starved = with_preload(false).map(|(&id, _)| id).collect();
            self.preloads = with_preload(true).map(|(&id, _)| id).collect();
        }
    }

    /// Sends the pages that a play needs before it can enter, up to about `room_bytes` and at least one. Returns their size.
    pub(super) fn send_ahead(
        &mut self,
        source: &Source,
        room_bytes: usize,
        looks: &mut LookSender,
        frame: &mut v1::Frame,
    ) -> usize {
        let Some(play) = source.play().filter(|play| play.preload().is_none()) else { return 0 };
        let Some(variant) = play.variant() else { return 0 };
        let bytes_before = self.bytes;
        for page in self.missing(variant, play.pages_needed(source.tick())) {
            if self.bytes - bytes_before >= room_bytes || !self.send(variant, page + 1, looks, frame) {
                break;
            }
        }
        // The play may never enter, so its pages must be among those that can be forgotten.
        if self.bytes > bytes_before {
            self.release(variant.name());
        }
        self.bytes - bytes_before
    }

    /// Makes a variant the most recently used of those that can be forgotten, unless a listed play uses it.
    fn release(&mut self, name: VariantName) {
        let Some(carried) = self.table.get_mut(&name).filter(|carried| carried.plays == 0) else { return };
        self.unused.remove(&carried.unused_since);
        self.release_count += 1;
        carried.unused_since = self.release_count;
        self.unused.insert(self.release_count, name);
    }

    /// Notes that a source has entered the list.
    pub(super) fn add(&mut self, source: &Source) {
        let Some(play) = source.play() else { return };
        let Some(variant) = play.variant() else { return };
        let carried = self.table.entry(variant.name()).or_default();
        self.unused.remove(&std::mem::take(&mut carried.unused_since));
        carried.plays += 1;

        let id = source.header().id;
        let is_preload = play.preload().is_some();
        let pages_needed = play.pages_needed(source.tick());
        self.plays.insert(id, ListedPlay { variant: variant.clone(), pages_needed, is_preload });
        if is_preload {
            self.preloads.push_back(id);
        }
    }

    /// Notes that a source has left the list.
    pub(super) fn remove(&mut self, id: SourceId) {
        let Some(ListedPlay { variant, .. }) = self.plays.remove(&id) else { return };
        let Some(carried) = self.table.get_mut(&variant.name()) else { return };
        carried.plays -= 1;
        if carried.plays == 0 && carried.pages == 0 {
            self.table.remove(&variant.name());
        } else {
            self.release(variant.name());
        }
    }

    /// Adds to `frame` the pages that a listed source has come to need.
    pub(super) fn supply(&mut self, source: &Source, looks: &mut LookSender, frame: &mut v1::Frame) {
        let Some(play) = source.play() else { return };
        let Some(listed) = self.plays.get_mut(&source.header().id).filter(|listed| !listed.is_preload) else { return };
        listed.pages_needed = play.pages_needed(source.tick());
        if let Some(variant) = play.variant()
            && !self.send(variant, play.pages_needed(source.tick()), looks, frame)
        {
            // The play may fall asleep before there is room.
            self.starved.push_front(source.header().id);
        }
    }

    /// Adds to `frame` the pages that starved plays lack, up to about `room_bytes`. Returns their size.
    pub(super) fn supply_starved(&mut self, room_bytes: usize, looks: &mut LookSender, frame: &mut v1::Frame) -> usize {
        let bytes_before = self.bytes;
        let queue = std::mem::take(&mut self.starved);
        self.starved = self.supply_queue(queue, room_bytes, looks, frame);
        self.bytes - bytes_before
    }

    /// Adds to `frame` the pages of preloads, up to about `spare_bytes`.
    pub(super) fn supply_preloads(&mut self, spare_bytes: usize, looks: &mut LookSender, frame: &mut v1::Frame) {
        let queue = std::mem::take(&mut self.preloads);
        self.preloads = self.supply_queue(queue, spare_bytes, looks, frame);
    }

    /// Supplies plays in order, a page at a time, while there is room. Returns those that still wait.
    fn supply_queue(
        &mut self,
        mut queue: VecDeque<SourceId>,
        room_bytes: usize,
        looks: &mut LookSender,
        frame: &mut v1::Frame,
    ) -> VecDeque<SourceId> {
        let bytes_before = self.bytes;
        while let Some(id) = queue.front() {
            let Some(listed) = self.plays.get(id) else {
                queue.pop_front();
                continue;
            };
            let variant = listed.variant.clone();
            let missing = self.missing(&variant, listed.pages_needed);
            if missing.is_empty() {
                queue.pop_front();
            } else if self.bytes - bytes_before >= room_bytes || !self.send(&variant, missing.start + 1, looks, frame) {
                break;
            }
        }
        queue
    }

    /// Sends what the viewer lacks of a variant's first `pages`. Returns false if one of its tables has no room.
    fn send(&mut self, variant: &Variant, pages: usize, looks: &mut LookSender, frame: &mut v1::Frame) -> bool {
        let missing = self.missing(variant, pages);
        if missing.is_empty() {
            return true;
        }
        let bytes = variant.bytes_of_first(missing.end) - variant.bytes_of_first(missing.start);
        let needed_looks = if missing.start == 0 { variant.looks() } else { &[] };
        if self.bytes + bytes > limits::VIEW_VARIANT_BYTES_MAX || !looks.send(needed_looks, frame) {
            return false;
        }

        let carried = self.table.entry(variant.name()).or_default();
        carried.pages = missing.end;
        carried.bytes += bytes;
        self.bytes += bytes;
        let message = variant.to_message(missing);
        match frame.variants.last_mut() {
            Some(latest) if latest.name == message.name => latest.pages.extend(message.pages),
            _ => frame.variants.push(message),
        }
        true
    }
}

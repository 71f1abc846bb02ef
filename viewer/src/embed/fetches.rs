//! Which assets a host with its own renderer has been given, and which it is still to get.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use emberline_proto::AssetHash;

/// Past this many assets, those that the view no longer uses are forgotten.
const KNOWN_MAX: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq)]
enum FetchState {
    Requested,
    Arrived,
    Failed,
}

#[derive(Debug, Default)]
pub(super) struct Fetches {
    states: HashMap<AssetHash, FetchState>,
}

impl Fetches {
    /// Up to `limit` of the assets in use that have not been requested. From now on they count as requested.
    pub(super) fn take_requests<I>(&mut self, in_use: impl Fn() -> I, limit: usize) -> Vec<AssetHash>
    where
        I: Iterator<Item = AssetHash>,
    {
        if self.states.len() > KNOWN_MAX {
            self.states = in_use().filter_map(|hash| Some((hash, *self.states.get(&hash)?))).collect();
        }
        let mut requests = Vec::new();
        for hash in in_use() {
            if requests.len() == limit {
                break;
            }
            if let Entry::Vacant(entry) = self.states.entry(hash) {
                entry.insert(FetchState::Requested);
                requests.push(hash);
            }
        }
        requests
    }

    pub(super) fn note_answer(&mut self, hash: AssetHash, is_usable: bool) {
        self.states.insert(hash, if is_usable { FetchState::Arrived } else { FetchState::Failed });
    }

    pub(super) fn has_arrived(&self, hash: AssetHash) -> bool {
        self.states.get(&hash) == Some(&FetchState::Arrived)
    }

    pub(super) fn has_answer(&self, hash: AssetHash) -> bool {
        self.states.get(&hash).is_some_and(|&state| state != FetchState::Requested)
    }

    pub(super) fn forget(&mut self, hash: AssetHash) {
        self.states.remove(&hash);
    }

    /// Has the assets that failed requested again. Another daemon, or the same one restarted, may have them.
    pub(super) fn forget_failures(&mut self) {
        self.states.retain(|_, state| *state != FetchState::Failed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_asset_is_asked_for_once_as_there_is_room_and_only_a_failed_one_again() {
        let good = AssetHash::of(b"a");
        let bad = AssetHash::of(b"b");
        let slow = AssetHash::of(b"c");
        let in_use = || [good, bad, slow, good, bad, slow].into_iter();
        let mut fetches = Fetches::default();
        assert_eq!(fetches.take_requests(in_use, 2), [good, bad]);
        assert_eq!(fetches.take_requests(in_use, 2), [slow]);

        fetches.note_answer(good, true);
        fetches.note_answer(bad, false);
        assert_eq!(fetches.take_requests(in_use, 2), []);
        assert!(fetches.has_arrived(good));
        assert!(!fetches.has_arrived(bad));
        assert!(!fetches.has_arrived(slow));

        fetches.forget_failures();
        assert_eq!(fetches.take_requests(in_use, 2), [bad]);
    }
}

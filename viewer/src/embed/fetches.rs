//! Which assets a host with its own renderer has been given, and which it is still to get.

use std::collections::HashMap;

use emberline_proto::AssetHash;

/// Past this many, the assets that the view no longer uses are forgotten.
const KNOWN_MAX: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fetch {
    Asked,
    Come,
    Failed,
}

#[derive(Debug, Default)]
pub(super) struct Fetches(HashMap<AssetHash, Fetch>);

impl Fetches {
    /// Up to `room` of the assets in use that have not been asked for. From now on they count as asked for.
    pub(super) fn ask<I: Iterator<Item = AssetHash>>(&mut self, used: impl Fn() -> I, room: usize) -> Vec<AssetHash> {
        if self.0.len() > KNOWN_MAX {
            self.0 = used().filter_map(|hash| Some((hash, *self.0.get(&hash)?))).collect();
        }
        let is_new = |&hash: &AssetHash| !self.0.contains_key(&hash) && self.0.insert(hash, Fetch::Asked).is_none();
        used().filter(is_new).take(room).collect()
    }

    pub(super) fn answered(&mut self, hash: AssetHash, usable: bool) {
        self.0.insert(hash, if usable { Fetch::Come } else { Fetch::Failed });
    }

    pub(super) fn has_come(&self, hash: AssetHash) -> bool {
        self.0.get(&hash) == Some(&Fetch::Come)
    }

    pub(super) fn forget(&mut self, hash: AssetHash) {
        self.0.remove(&hash);
    }

    /// Another daemon, or the same one restarted, may have what the last one lacked.
    pub(super) fn forget_failures(&mut self) {
        self.0.retain(|_, fetch| *fetch != Fetch::Failed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_asset_is_asked_for_once_as_there_is_room_and_only_a_failed_one_again() {
        let all @ [good, bad, slow] = [b"a", b"b", b"c"].map(|content| AssetHash::of(content));
        let (mut fetches, used) = (Fetches::default(), || all.into_iter().chain(all));
        assert_eq!(fetches.ask(used, 2), [good, bad]);
        assert_eq!(fetches.ask(used, 2), [slow]);
        fetches.answered(good, true);
        fetches.answered(bad, false);
        assert_eq!(fetches.ask(used, 2), []);
        assert_eq!(all.map(|hash| fetches.has_come(hash)), [true, false, false]);
        fetches.forget_failures();
        assert_eq!(fetches.ask(used, 2), [bad]);
    }
}

//! Tells a daemon which variants a viewer holds, so that it sends none of them.

use std::collections::BTreeSet;

use emberline_codec::VariantName;
use emberline_proto::v1::{self, client_message::Kind};

/// One message names at most this many variants, which takes half of what a viewer's message may.
const NAMES_PER_MESSAGE: usize = 4096;

/// The messages that take a daemon's set of held variants from `before` to `now`.
pub(crate) fn held_variant_messages(before: &BTreeSet<VariantName>, now: &BTreeSet<VariantName>) -> Vec<Kind> {
    let removed: Vec<_> = before.difference(now).map(|name| name.0).collect();
    let added: Vec<_> = now.difference(before).map(|name| name.0).collect();
    // Removals go first, since they may make room for the additions.
    let removals =
        removed.chunks(NAMES_PER_MESSAGE).map(|names| v1::HeldVariants { removed: names.into(), ..Default::default() });
    let additions =
        added.chunks(NAMES_PER_MESSAGE).map(|names| v1::HeldVariants { added: names.into(), ..Default::default() });
    removals.chain(additions).map(Kind::HeldVariants).collect()
}

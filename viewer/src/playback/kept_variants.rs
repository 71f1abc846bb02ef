//! The whole variants that a viewer keeps, and who has yet to be told of them: the daemon, and the disk cache.

use std::collections::BTreeSet;
use std::sync::Arc;

use emberline_codec::{Variant, VariantName, VariantStore};
use emberline_proto::v1::client_message::Kind;

use crate::net::held_variant_messages;

/// A viewer's store of variants, over all its connections.
#[derive(Debug, Default)]
pub(super) struct KeptVariants {
    pub(super) store: VariantStore,
    /// The variants that the present connection has been told of.
    announced: BTreeSet<VariantName>,
    /// Whether the store may differ from that.
    needs_announcing: bool,
    /// The variants that have been downloaded, and have not been handed to the disk cache.
    unsaved: BTreeSet<VariantName>,
}

impl KeptVariants {
    /// Starts a connection, which knows of none.
    pub(super) fn connected(&mut self) {
        self.announced.clear();
        self.needs_announcing = true;
    }

    /// Takes a variant that a disk cache had.
    pub(super) fn add_cached(&mut self, variant: Variant) {
        let name = variant.name();
        if self.store.get(name).is_none() {
            self.store.insert(Arc::new(variant));
            self.follow_store();
        }
        self.unsaved.remove(&name);
    }

    fn follow_store(&mut self) {
        let news = self.store.take_news();
        self.needs_announcing |= !news.added.is_empty() || !news.removed.is_empty();
        self.unsaved.extend(news.added.iter().map(|variant| variant.name()));
        for name in &news.removed {
            self.unsaved.remove(name);
        }
    }

    /// The variants that have been downloaded since the last call.
    pub(super) fn take_unsaved(&mut self) -> Vec<Arc<Variant>> {
        self.follow_store();
        std::mem::take(&mut self.unsaved).into_iter().filter_map(|name| self.store.get(name)).collect()
    }

    /// The messages that bring the daemon up to date.
    pub(super) fn take_messages(&mut self) -> Vec<Kind> {
        self.follow_store();
        if !std::mem::take(&mut self.needs_announcing) {
            return Vec::new();
        }
        let before = std::mem::replace(&mut self.announced, self.store.names().into_iter().collect());
        held_variant_messages(&before, &self.announced)
    }
}

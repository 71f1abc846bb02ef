//! The variants that one stream has carried, and the store that stands behind them.
//!
//! A bad variant is no error of the stream: its plays draw nothing, it is reported once, and all else goes on.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_proto::{limits, v1};

use crate::error::{DecodeError, require_at_most};
use crate::look::Look;
use crate::variant::{Variant, VariantName, VariantStore};

/// The most faults that wait to be taken.
const FAULTS_MAX: usize = 64;

/// A variant that is damaged or over a limit. Its plays are not drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("variant {name} of {producer:?} is not drawn, since {cause}")]
pub struct VariantFault {
    /// The variant's name.
    pub name: VariantName,
    /// The name of the variant's first look, which begins with its effect's.
    pub producer: String,
    /// What is wrong with it.
    pub cause: DecodeError,
}

/// A stream's table of variants. Its encoder decides what it holds.
#[derive(Clone, Debug, Default)]
pub(super) struct VariantTable {
    variants: BTreeMap<VariantName, Arc<Variant>>,
    /// The size of the pages of all `variants`.
    bytes: usize,
    /// Where whole variants go, and where those that the stream does not carry come from.
    store: Option<VariantStore>,
    faults: Vec<VariantFault>,
}

impl VariantTable {
    pub(super) fn with_store(store: VariantStore) -> Self {
        Self { store: Some(store), ..Self::default() }
    }

    /// An empty table with the same store.
    pub(super) fn emptied(&self) -> Self {
        Self { store: self.store.clone(), ..Self::default() }
    }

    /// All the table's pages, as a frame carries them.
    pub(super) fn to_messages(&self) -> Vec<v1::VariantPages> {
        self.variants().map(|variant| variant.to_message(0..variant.page_count())).collect()
    }

    /// Applies what a frame says of variants. `looks` is the stream's table, with the frame's own.
    pub(super) fn apply(&mut self, frame: &v1::Frame, looks: &BTreeMap<u64, Arc<Look>>) -> Result<(), DecodeError> {
        for &name in &frame.forgotten_variants {
            self.forget(VariantName(name));
        }
        for message in &frame.variants {
            let name = VariantName(message.name);
            if message.first == 0 || !self.variants.contains_key(&name) {
                self.forget(name);
                require_at_most(self.variants.len() + 1, limits::VIEW_VARIANTS_MAX, "variants")?;
                // A look that is missing shows as a source of an unknown look, in this variant alone.
                let known = message.looks.iter().take(limits::VARIANT_SOURCES_MAX).map_while(|id| looks.get(id));
                self.variants.insert(name, Arc::new(Variant::new(name, known.cloned().collect())));
            }
            let variant = self.variants[&name].clone();
            if !variant.is_damaged()
                && let Err(cause) = self.add_pages(&variant, message)
            {
                self.condemn(&variant, cause);
            }
        }
        Ok(())
    }

    fn forget(&mut self, name: VariantName) {
        if let Some(variant) = self.variants.remove(&name) {
            self.bytes = self.bytes.saturating_sub(variant.bytes());
        }
    }

    fn add_pages(&mut self, variant: &Arc<Variant>, message: &v1::VariantPages) -> Result<(), DecodeError> {
        let offered_bytes: usize = message.pages.iter().map(|page| page.len()).sum();
        require_at_most(self.bytes + offered_bytes, limits::VIEW_VARIANT_BYTES_MAX, "bytes of variants")?;

        let bytes_before = variant.bytes();
        let outcome = variant.extend(message);
        self.bytes += variant.bytes() - bytes_before;
        outcome?;

        if let Some(store) = &self.store
            && variant.length().is_some()
        {
            store.insert(variant.clone());
        }
        Ok(())
    }

    /// Finds a variant in the table, or else in the store.
    pub(super) fn find(&self, name: VariantName) -> Option<Arc<Variant>> {
        // The store is asked either way, since that is how it knows what is in use.
        let stored = self.store.as_ref().and_then(|store| store.get(name));
        self.variants.get(&name).cloned().or(stored)
    }

    /// Marks a variant as damaged, and reports it unless that has been done.
    pub(super) fn condemn(&mut self, variant: &Variant, cause: DecodeError) {
        if !variant.condemn(cause.clone()) {
            return;
        }
        if let Some(store) = &self.store {
            store.remove(variant.name());
        }
        if self.faults.len() < FAULTS_MAX {
            let producer = variant.looks().first().map_or(String::new(), |look| look.name.clone());
            self.faults.push(VariantFault { name: variant.name(), producer, cause });
        }
    }

    pub(super) fn take_faults(&mut self) -> Vec<VariantFault> {
        std::mem::take(&mut self.faults)
    }

    /// The variants that the stream has carried, and that are not damaged.
    pub(super) fn variants(&self) -> impl Iterator<Item = &Arc<Variant>> {
        self.variants.values().filter(|variant| !variant.is_damaged())
    }
}

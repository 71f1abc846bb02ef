//! A variant, which grows page by page until it is whole.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use bytes::Bytes;
use emberline_proto::{limits, v1};

use super::page::Page;
use crate::error::{DecodeError, require, require_at_most};
use crate::look::Look;

/// Names a variant by a hash of all that determines it, so that it has its name before it is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariantName(pub u64);

impl fmt::Display for VariantName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// The pages that have come so far.
#[derive(Debug, Default)]
struct Pages {
    list: Vec<Arc<Page>>,
    /// The size of all pages up to and including each.
    running_bytes: Vec<usize>,
}

/// One play of an effect, encoded. Whoever makes or receives it adds pages, while any number of plays read it.
#[derive(Debug)]
pub struct Variant {
    name: VariantName,
    looks: Vec<Arc<Look>>,
    pages: RwLock<Pages>,
    /// What is wrong with it, once a page or a block has been found to be damaged.
    damage: OnceLock<DecodeError>,
}

impl Variant {
    /// A variant with no pages yet, whose sources name these looks.
    pub fn new(name: VariantName, looks: Vec<Arc<Look>>) -> Self {
        Self { name, looks, pages: RwLock::default(), damage: OnceLock::new() }
    }

    /// Checks a variant that a cache or a recording held, from its page 0 on.
    pub fn from_stored(stored: v1::StoredVariant) -> Result<Self, DecodeError> {
        require_at_most(stored.looks.len(), limits::VARIANT_SOURCES_MAX, "looks in a variant")?;
        let looks = stored.looks.into_iter().map(|look| Look::new(look).map(Arc::new));
        let pages = stored.pages.unwrap_or_default();
        let variant = Self::new(VariantName(pages.name), looks.collect::<Result<_, _>>()?);
        variant.extend(&pages)?;
        Ok(variant)
    }

    /// The variant's name.
    pub fn name(&self) -> VariantName {
        self.name
    }

    /// The looks of the variant's sources.
    pub fn looks(&self) -> &[Arc<Look>] {
        &self.looks
    }

    fn read(&self) -> RwLockReadGuard<'_, Pages> {
        self.pages.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Checks the next page, and adds it.
    pub fn push_page(&self, bytes: Bytes) -> Result<(), DecodeError> {
        let mut pages = self.pages.write().unwrap_or_else(PoisonError::into_inner);
        let number = pages.list.len();
        let total_bytes = pages.running_bytes.last().unwrap_or(&0) + bytes.len();
        require_at_most(number + 1, limits::VARIANT_PAGES_MAX, "pages in a variant")?;
        require_at_most(total_bytes, limits::VARIANT_BYTES_MAX, "bytes in a variant")?;

        let latest = pages.list.last();
        require(latest.is_none_or(|page| page.length.is_none()), "a page after the last")?;
        let first_source = latest.map_or(0, |page| page.first_source + page.sources.len());
        let page = Page::new(bytes, number, first_source, &self.looks)?;
        pages.list.push(Arc::new(page));
        pages.running_bytes.push(total_bytes);
        Ok(())
    }

    /// Adds those of a message's pages that it lacks.
    pub fn extend(&self, message: &v1::VariantPages) -> Result<(), DecodeError> {
        let known = self.page_count().checked_sub(message.first as usize);
        let known = known.ok_or(DecodeError::Invalid("a page out of order"))?;
        for page in message.pages.iter().skip(known) {
            // A slice would keep the whole frame that it came in alive.
            self.push_page(Bytes::copy_from_slice(page))?;
        }
        Ok(())
    }

    /// The number of pages so far.
    pub fn page_count(&self) -> usize {
        self.read().list.len()
    }

    /// The variant's length in ticks, once it is whole.
    pub fn length(&self) -> Option<u32> {
        self.read().list.last()?.length
    }

    /// The size of the first `count` pages, or of all if there are fewer.
    pub fn bytes_of_first(&self, count: usize) -> usize {
        let running_bytes = &self.read().running_bytes;
        running_bytes[..count.min(running_bytes.len())].last().copied().unwrap_or(0)
    }

    /// The size of all pages so far.
    pub fn bytes(&self) -> usize {
        self.bytes_of_first(usize::MAX)
    }

    pub(crate) fn page(&self, number: usize) -> Option<Arc<Page>> {
        self.read().list.get(number).cloned()
    }

    /// The page that has a tick, or else the latest.
    pub(crate) fn page_nearest(&self, tick: u64) -> Option<Arc<Page>> {
        let list = &self.read().list;
        let number = usize::try_from(tick / u64::from(limits::VARIANT_PAGE_TICKS)).unwrap_or(usize::MAX);
        list.get(number).or(list.last()).cloned()
    }

    /// Some of the pages so far, as a frame carries them.
    pub(crate) fn to_message(&self, numbers: Range<usize>) -> v1::VariantPages {
        let looks = self.looks.iter().map(|look| look.id().0);
        v1::VariantPages {
            name: self.name.0,
            first: numbers.start as u32,
            looks: if numbers.start == 0 { looks.collect() } else { Vec::new() },
            pages: self.read().list[numbers].iter().map(|page| page.bytes.clone()).collect(),
        }
    }

    /// Some of the pages so far, with the looks themselves if they begin at page 0.
    pub fn to_stored(&self, numbers: Range<usize>) -> v1::StoredVariant {
        let looks = self.looks.iter().map(|look| v1::Look::clone(look));
        v1::StoredVariant {
            looks: if numbers.start == 0 { looks.collect() } else { Vec::new() },
            pages: Some(v1::VariantPages { looks: Vec::new(), ..self.to_message(numbers) }),
        }
    }

    /// Whether a page or a block has been found to be damaged. No play draws it then.
    pub fn is_damaged(&self) -> bool {
        self.damage.get().is_some()
    }

    /// Marks the variant as damaged. Returns whether that is news.
    pub(crate) fn condemn(&self, cause: DecodeError) -> bool {
        self.damage.set(cause).is_ok()
    }
}

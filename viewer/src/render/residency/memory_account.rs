//! One account of all the memory that assets and post-processing take.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What memory is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Category {
    /// The pages of shared vertex and index buffers.
    GpuMeshes,
    /// Decoded models, without their clips and images.
    CpuMeshes,
    /// Assets that wait to be admitted or uploaded.
    Staging,
    /// Decoded textures and models' images, with their mipmaps.
    DecodedTextures,
    /// Arrays that textures of one size share.
    TextureArrays,
    /// Textures that are in no array.
    SingleTextures,
    /// Clips, and the joints of each animated placement.
    Animations,
    /// The lists that transparent things are sorted in.
    Sorting,
    /// The textures that post-processing, soft particles and distortion draw into.
    Targets,
}

impl Category {
    /// Every category.
    pub const ALL: &[Self] = &[
        Self::GpuMeshes,
        Self::CpuMeshes,
        Self::Staging,
        Self::DecodedTextures,
        Self::TextureArrays,
        Self::SingleTextures,
        Self::Animations,
        Self::Sorting,
        Self::Targets,
    ];
}

/// An amount of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The total number of bytes.
    pub bytes: u64,
    /// The number of things that hold those bytes.
    pub entries: u64,
}

impl Usage {
    /// Whether either the bytes or the entries are past a ceiling's.
    pub(super) fn exceeds(self, ceiling: Self) -> bool {
        self.bytes > ceiling.bytes || self.entries > ceiling.entries
    }

    /// The usage with one more entry of this size.
    pub(super) fn with_entry(self, bytes: u64) -> Self {
        Self { bytes: self.bytes + bytes, entries: self.entries + 1 }
    }
}

/// One category's [`Usage`], which charges change through a shared reference.
#[derive(Debug, Default)]
struct Total {
    bytes: AtomicU64,
    entries: AtomicU64,
}

/// The memory that a renderer holds, by category. A clone reads the same totals, and outlives the renderer.
#[derive(Clone, Debug, Default)]
pub struct MemoryAccount {
    totals: Arc<[Total; Category::ALL.len()]>,
}

impl MemoryAccount {
    /// What a category holds now.
    pub fn usage(&self, category: Category) -> Usage {
        let total = self.total(category);
        Usage { bytes: total.bytes.load(Relaxed), entries: total.entries.load(Relaxed) }
    }

    /// The bytes that all the categories hold together.
    pub fn total_bytes(&self) -> u64 {
        Category::ALL.iter().map(|&category| self.usage(category).bytes).sum()
    }

    /// Adds an entry to a category, until the charge is dropped.
    pub(crate) fn charge(&self, category: Category, bytes: u64) -> Charge {
        let total = self.total(category);
        total.bytes.fetch_add(bytes, Relaxed);
        total.entries.fetch_add(1, Relaxed);
        Charge { memory_account: self.clone(), category, bytes }
    }

    fn total(&self, category: Category) -> &Total {
        &self.totals[category as usize]
    }
}

/// One entry of a memory account. It is kept beside the memory that it stands for, so that both are dropped together.
#[derive(Debug)]
pub(crate) struct Charge {
    memory_account: MemoryAccount,
    pub(super) category: Category,
    pub(super) bytes: u64,
}

impl Drop for Charge {
    fn drop(&mut self) {
        let total = self.memory_account.total(self.category);
        total.bytes.fetch_sub(self.bytes, Relaxed);
        total.entries.fetch_sub(1, Relaxed);
    }
}

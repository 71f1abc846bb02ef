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
    /// What post-processing, soft particles and distortion draw into.
    Targets,
}

impl Category {
    /// Each one.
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
    /// In all.
    pub bytes: u64,
    /// The things that hold them.
    pub entries: u64,
}

impl Usage {
    pub(crate) fn exceeds(self, ceiling: Self) -> bool {
        self.bytes > ceiling.bytes || self.entries > ceiling.entries
    }

    /// With one more entry of this size.
    pub(crate) fn and(self, bytes: u64) -> Self {
        Self { bytes: self.bytes + bytes, entries: self.entries + 1 }
    }
}

/// A renderer's totals. A clone reads the same ones, and outlives the renderer.
#[derive(Clone, Debug, Default)]
pub struct MemoryAccount(Arc<[[AtomicU64; 2]; Category::ALL.len()]>);

impl MemoryAccount {
    /// What a category holds now.
    pub fn usage(&self, category: Category) -> Usage {
        let [bytes, entries] = self.0[category as usize].each_ref().map(|count| count.load(Relaxed));
        Usage { bytes, entries }
    }

    /// The bytes of all categories.
    pub fn total_bytes(&self) -> u64 {
        Category::ALL.iter().map(|&category| self.usage(category).bytes).sum()
    }

    pub(crate) fn charge(&self, category: Category, bytes: u64) -> Charge {
        let [total, entries] = &self.0[category as usize];
        total.fetch_add(bytes, Relaxed);
        entries.fetch_add(1, Relaxed);
        Charge { memory_account: self.clone(), category, bytes }
    }
}

/// One entry of the ledger, for as long as it is held beside what it stands for.
#[derive(Debug)]
pub(crate) struct Charge {
    memory_account: MemoryAccount,
    pub(crate) category: Category,
    pub(crate) bytes: u64,
}

impl Drop for Charge {
    fn drop(&mut self) {
        let [total, entries] = &self.memory_account.0[self.category as usize];
        total.fetch_sub(self.bytes, Relaxed);
        entries.fetch_sub(1, Relaxed);
    }
}

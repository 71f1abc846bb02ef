//! The ceilings of a renderer's caches, and of the loading that one frame may do.

use std::time::Duration;

use super::memory_account::Usage;

pub(super) const MIB: u64 = 1 << 20;

/// The ceilings of a renderer's caches, fixed for its life. A zero takes the default. Only what nothing in the view
/// uses is evicted to meet them; such an asset is called *unowned*.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Budgets {
    /// The bytes of all models on the GPU, and the number of unowned ones. A model that does not fit is not drawn.
    pub gpu_meshes: Usage,
    /// The ceiling on decoded models.
    pub cpu_meshes: Usage,
    /// The ceiling on assets that wait to be uploaded. Nothing more is requested or queued while it is full.
    pub staging: Usage,
    /// The ceiling on decoded textures.
    pub decoded_textures: Usage,
    /// The bytes of all texture arrays. A texture that does not fit in one becomes a single texture.
    pub array_bytes: u64,
    /// The bytes of the texture arrays' layers that are unowned.
    pub unowned_array_bytes: u64,
    /// The ceiling on single textures that are unowned.
    pub single_textures: Usage,
    /// The bytes of clips and joints, and the number of decoded models that have clips.
    pub animations: Usage,
    /// Sorting's lists are kept from frame to frame up to this size.
    pub sorting_bytes: u64,
    /// The width and height of the largest picture that post-processing's targets are reserved for.
    pub canvas: [u32; 2],
    /// The loading that one frame may do.
    pub pace: Pace,
}

/// The loading that one frame may do. What does not fit resumes in the next. A zero takes the default.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pace {
    /// The time that a frame may spend on loading.
    pub time: Duration,
    /// The time that a frame may spend on loading until the view has first been whole.
    pub waiting_time: Duration,
    /// The number of finished loads that a frame admits.
    pub loads: u64,
    /// The decoded size of the loads that a frame admits. One load is admitted however large it is.
    pub adopted_bytes: u64,
    /// The number of placements of models that a frame registers.
    pub entity_operations: u64,
    /// The bytes of assets that a frame sends to the GPU, in whole rows of texels.
    pub upload_bytes: u64,
    /// The number of evicted assets whose GPU memory a frame frees.
    pub retirements: u64,
    /// The share of the upload that is kept for what the view needs now, up to 1.
    pub destination_share: f64,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            gpu_meshes: Usage { bytes: 1024 * MIB, entries: 50 },
            cpu_meshes: Usage { bytes: 128 * MIB, entries: 100 },
            staging: Usage { bytes: 128 * MIB, entries: 256 },
            decoded_textures: Usage { bytes: 64 * MIB, entries: 1024 },
            array_bytes: 128 * MIB,
            unowned_array_bytes: 64 * MIB,
            single_textures: Usage { bytes: 32 * MIB, entries: 256 },
            animations: Usage { bytes: 64 * MIB, entries: 512 },
            sorting_bytes: 16 * MIB,
            canvas: [3840, 2160],
            pace: Pace {
                time: Duration::from_millis(2),
                waiting_time: Duration::from_millis(8),
                loads: 64,
                adopted_bytes: 8 * MIB,
                entity_operations: 4096,
                upload_bytes: 8 * MIB,
                retirements: 64,
                destination_share: 0.75,
            },
        }
    }
}

impl Budgets {
    /// The budgets with the default in place of each setting that is zero or out of range.
    pub(super) fn with_defaults(self) -> Self {
        let default = Self::default();
        Self {
            gpu_meshes: usage_or(self.gpu_meshes, default.gpu_meshes),
            cpu_meshes: usage_or(self.cpu_meshes, default.cpu_meshes),
            staging: usage_or(self.staging, default.staging),
            decoded_textures: usage_or(self.decoded_textures, default.decoded_textures),
            array_bytes: nonzero_or(self.array_bytes, default.array_bytes),
            unowned_array_bytes: nonzero_or(self.unowned_array_bytes, default.unowned_array_bytes),
            single_textures: usage_or(self.single_textures, default.single_textures),
            animations: usage_or(self.animations, default.animations),
            sorting_bytes: nonzero_or(self.sorting_bytes, default.sorting_bytes),
            canvas: [0, 1].map(|axis| nonzero_or(self.canvas[axis], default.canvas[axis])),
            pace: self.pace.or(default.pace),
        }
    }
}

impl Pace {
    fn or(self, default: Self) -> Self {
        let is_share = self.destination_share > 0.0 && self.destination_share <= 1.0;
        Self {
            time: nonzero_or(self.time, default.time),
            waiting_time: nonzero_or(self.waiting_time, default.waiting_time),
            loads: nonzero_or(self.loads, default.loads),
            adopted_bytes: nonzero_or(self.adopted_bytes, default.adopted_bytes),
            entity_operations: nonzero_or(self.entity_operations, default.entity_operations),
            upload_bytes: nonzero_or(self.upload_bytes, default.upload_bytes),
            retirements: nonzero_or(self.retirements, default.retirements),
            destination_share: if is_share { self.destination_share } else { default.destination_share },
        }
    }
}

fn nonzero_or<T: Default + PartialEq>(given: T, default: T) -> T {
    if given == T::default() { default } else { given }
}

fn usage_or(given: Usage, default: Usage) -> Usage {
    Usage { bytes: nonzero_or(given.bytes, default.bytes), entries: nonzero_or(given.entries, default.entries) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_that_is_not_positive_takes_the_default_and_the_rest_stay() {
        let mut given = Budgets { array_bytes: 0, staging: Usage { bytes: 7, entries: 0 }, ..Budgets::default() };
        given.pace.destination_share = f64::NAN;
        given.pace.time = Duration::ZERO;
        let expected = Budgets { staging: Usage { bytes: 7, entries: 256 }, ..Budgets::default() };
        assert_eq!(given.with_defaults(), expected);
    }
}

//! The alpha of textures, which is all that sight needs of them.

use std::collections::HashMap;
use std::sync::Arc;

use emberline_effects::Texture;
use emberline_proto::AssetHash;
use glam::Vec2;

use crate::scene::Instances;

/// Every map has this side, which leaves 32 texels across each cell of an 8 by 8 flipbook. A smaller texture is enlarged
/// smoothly, so that reading one texel is as good as blending four.
pub(super) const SIDE_TEXELS: usize = 256;

/// Past this many maps, which take 64 MiB, all are forgotten.
const MAPS_MAX: usize = 1024;

/// The texels' alphas, row by row from the top.
#[derive(Debug)]
pub(super) struct AlphaMap([u8; SIDE_TEXELS * SIDE_TEXELS]);

impl AlphaMap {
    fn of(texture: &Texture) -> Option<Self> {
        let texels = texture.resized(SIDE_TEXELS as u32).ok()?;
        let alphas: Vec<_> = texels.pixels().map(|texel| texel[3]).collect();
        alphas.try_into().ok().map(Self)
    }

    /// Returns the alpha at some texture coordinates.
    #[inline(always)]
    pub(super) fn at(&self, uv: Vec2, repeats: bool) -> f32 {
        let uv = if repeats { uv.fract_gl() } else { uv };
        // The cast to a byte keeps each within the map.
        let [column, row] = (uv * SIDE_TEXELS as f32).to_array().map(|texels| texels as u8);
        self.texel(u16::from_be_bytes([row, column]))
    }

    /// Returns the alpha of a texel, by its place among all.
    #[inline(always)]
    pub(super) fn texel(&self, index: u16) -> f32 {
        f32::from(self.0[usize::from(index)]) * (1.0 / f32::from(u8::MAX))
    }
}

/// The maps that have been needed so far. The table is only looked up, so its order reaches no answer.
#[derive(Debug, Default)]
pub(super) struct AlphaMaps(HashMap<AssetHash, Option<Arc<AlphaMap>>>);

impl AlphaMaps {
    /// Returns the map of a texture that some instance uses, and decodes it if this is its first use.
    pub(super) fn get(&mut self, hash: AssetHash, instances: &Instances) -> Option<Arc<AlphaMap>> {
        if self.0.len() >= MAPS_MAX {
            self.0.clear();
        }
        // The library may have been reloaded since the instance was spawned, so its own effect is asked.
        let decode = || {
            let mut textures = instances.live().flat_map(|(_, instance)| instance.effect.textures());
            AlphaMap::of(textures.find(|texture| texture.hash == hash)?).map(Arc::new)
        };
        self.0.entry(hash).or_insert_with(decode).clone()
    }
}

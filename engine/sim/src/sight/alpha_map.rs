//! The alpha of textures, which is all that sight needs of them.

use std::collections::HashMap;
use std::sync::Arc;

use emberline_effects::Texture;
use emberline_proto::AssetHash;
use glam::Vec2;

use crate::scene::Instances;

/// A larger texture is made this small. It leaves 32 texels across each cell of an 8 by 8 flipbook.
const SIDE_TEXELS_MAX: u32 = 256;

/// Past this many maps, which take 64 MiB, all are forgotten.
const MAPS_MAX: usize = 1024;

#[derive(Debug)]
pub(super) struct AlphaMap {
    width: usize,
    height: usize,
    /// The texels' alphas, row by row from the top.
    alphas: Vec<u8>,
}

impl AlphaMap {
    fn of(texture: &Texture) -> Option<Self> {
        let texels = texture.thumbnail(SIDE_TEXELS_MAX).ok()?;
        let alphas = texels.pixels().map(|texel| texel[3]).collect();
        Some(Self { width: texels.width() as usize, height: texels.height() as usize, alphas })
    }

    /// Returns the alpha at some texture coordinates, blended from the four nearest texels.
    #[inline(always)]
    pub(super) fn at(&self, uv: Vec2, repeats: bool) -> f32 {
        let uv = if repeats { uv.fract_gl() } else { uv };
        let size = Vec2::new(self.width as f32, self.height as f32);
        // Unlike `clamp`, this makes a number of NaN.
        let texel = (uv * size - 0.5).max(Vec2::ZERO).min(size - 1.0);
        let left = texel.x as usize;
        let top = texel.y as usize;
        let right = (left + 1).min(self.width - 1);
        let bottom = (top + 1).min(self.height - 1);

        let blend = |first: f32, second: f32, share: f32| first + (second - first) * share;
        let along_row = |row: usize| {
            let alphas = &self.alphas[row * self.width..];
            blend(alphas[left].into(), alphas[right].into(), texel.x - left as f32)
        };
        blend(along_row(top), along_row(bottom), texel.y - top as f32) / f32::from(u8::MAX)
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

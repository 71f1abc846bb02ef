//! Which textures and programs a host holds. All hosts share this policy, and only carry out its changes.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use emberline_proto::AssetHash;

use super::program::{GraphShape, Kind, Program};
use crate::assets::shared_model::SharedModel;
use crate::assets::{Asset, Picture};

/// Past either of these, assets that the view does not use are freed, the oldest first.
const ASSET_BYTES_KEPT: usize = 256 << 20;
const ASSETS_KEPT: usize = 4096;
/// Past this many programs, those that a frame does not use are freed.
const PROGRAMS_KEPT: usize = 256;

/// Names one of a host's textures. The first is 1, and no number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureId(pub u32);

/// Names one of a host's programs. The first is 1, and no number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProgramId(pub u32);

/// Something that a host is to make or to free.
#[derive(Clone, Debug)]
pub enum Change {
    /// Makes a texture of all the picture's levels. Its format must be plain RGBA8, which is not decoded from sRGB.
    AddTexture(TextureId, Arc<Picture>),
    /// Frees a texture, which no later batch names.
    RemoveTexture(TextureId),
    /// Compiles a program.
    AddProgram(ProgramId, Program),
    /// Frees a program, which no later batch names.
    RemoveProgram(ProgramId),
}

#[derive(Debug)]
struct HeldAsset {
    hash: AssetHash,
    /// The names of its pictures.
    pictures: Vec<AssetHash>,
    bytes: usize,
}

#[derive(Debug)]
struct HeldProgram {
    id: ProgramId,
    /// Whether the frame in hand draws with it.
    is_used: bool,
}

#[derive(Debug, Default)]
pub(super) struct Resources {
    /// The changes of the frame in hand.
    pub(super) changes: Vec<Change>,
    /// The assets, in the order that they came in.
    assets: VecDeque<HeldAsset>,
    asset_bytes: usize,
    /// The texture of each picture, by the name that draws know it by.
    textures: HashMap<AssetHash, TextureId>,
    models: HashMap<AssetHash, Arc<SharedModel>>,
    programs: HashMap<Kind<GraphShape>, HeldProgram>,
    last_texture: u32,
    last_program: u32,
}

impl Resources {
    pub(super) fn begin_frame(&mut self) {
        self.changes.clear();
        for program in self.programs.values_mut() {
            program.is_used = false;
        }
    }

    pub(super) fn add(&mut self, hash: AssetHash, asset: Asset) {
        if self.textures.contains_key(&hash) || self.models.contains_key(&hash) {
            return;
        }
        let bytes = asset.heap_bytes();
        self.asset_bytes += bytes;
        self.assets.push_back(HeldAsset {
            hash,
            pictures: asset.pictures.iter().map(|named| named.name).collect(),
            bytes,
        });
        self.models.extend(asset.model.map(|model| (hash, model)));
        for named in asset.pictures {
            self.last_texture += 1;
            let id = TextureId(self.last_texture);
            self.textures.insert(named.name, id);
            self.changes.push(Change::AddTexture(id, Arc::new(named.picture)));
        }
    }

    pub(super) fn texture(&self, name: AssetHash) -> Option<TextureId> {
        self.textures.get(&name).copied()
    }

    pub(super) fn model(&self, hash: AssetHash) -> Option<&SharedModel> {
        self.models.get(&hash).map(Arc::as_ref)
    }

    /// The id of a program for the frame in hand. The host is given the program if it lacks it.
    pub(super) fn use_program(&mut self, program: &Program) -> ProgramId {
        let held = self.programs.entry(program.key()).or_insert_with(|| {
            self.last_program += 1;
            let id = ProgramId(self.last_program);
            self.changes.push(Change::AddProgram(id, program.clone()));
            HeldProgram { id, is_used: true }
        });
        held.is_used = true;
        held.id
    }

    /// Frees the programs that the frame in hand has not used, if there are too many.
    pub(super) fn trim_programs(&mut self) {
        if self.programs.len() > PROGRAMS_KEPT {
            let unused = self.programs.extract_if(|_, held| !held.is_used);
            self.changes.extend(unused.map(|(_, held)| Change::RemoveProgram(held.id)));
        }
    }

    /// Frees assets that are not in use while there are too many, and returns their hashes.
    pub(super) fn trim_assets(&mut self, in_use: impl Iterator<Item = AssetHash>) -> Vec<AssetHash> {
        let mut freed = Vec::new();
        if !self.is_over_budget() {
            return freed;
        }
        let in_use: HashSet<_> = in_use.collect();
        while self.is_over_budget()
            && let Some(oldest) = self.assets.iter().position(|held| !in_use.contains(&held.hash))
            && let Some(held) = self.assets.remove(oldest)
        {
            self.asset_bytes -= held.bytes;
            self.models.remove(&held.hash);
            let textures = held.pictures.iter().filter_map(|name| self.textures.remove(name));
            self.changes.extend(textures.map(Change::RemoveTexture));
            freed.push(held.hash);
        }
        freed
    }

    fn is_over_budget(&self) -> bool {
        self.asset_bytes > ASSET_BYTES_KEPT || self.assets.len() > ASSETS_KEPT
    }

    /// Starts again with a host that holds nothing.
    pub(super) fn forget(&mut self) {
        *self = Self { last_texture: self.last_texture, last_program: self.last_program, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use image::RgbaImage;

    use super::*;

    fn hash_of(number: usize) -> AssetHash {
        AssetHash::of(&number.to_le_bytes())
    }

    fn add_texture(resources: &mut Resources, number: usize) {
        resources.add(hash_of(number), Asset::from_texture(hash_of(number), RgbaImage::new(1, 1).into()));
    }

    #[test]
    fn past_the_budget_the_oldest_asset_that_is_not_in_use_is_freed() {
        let mut resources = Resources::default();
        for number in 0..=ASSETS_KEPT {
            add_texture(&mut resources, number);
        }
        resources.begin_frame();

        assert_eq!(resources.trim_assets([hash_of(0)].into_iter()), [hash_of(1)]);
        assert!(matches!(resources.changes[..], [Change::RemoveTexture(TextureId(2))]));
        assert_eq!(resources.texture(hash_of(0)), Some(TextureId(1)));
        assert_eq!(resources.texture(hash_of(1)), None);
    }

    #[test]
    fn a_resource_comes_once_and_again_under_a_new_id_when_the_host_has_lost_it() {
        let mut resources = Resources::default();
        for _ in 0..2 {
            add_texture(&mut resources, 0);
            assert_eq!(resources.use_program(&Program(Kind::Sprite)), ProgramId(1));
        }
        assert_eq!(resources.changes.len(), 2);

        resources.forget();
        add_texture(&mut resources, 0);
        resources.use_program(&Program(Kind::Sprite));
        assert!(matches!(
            resources.changes[..],
            [Change::AddTexture(TextureId(2), _), Change::AddProgram(ProgramId(2), _)]
        ));
    }
}

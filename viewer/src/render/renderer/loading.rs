//! How a renderer gets its assets, and lets them go.

use emberline_codec::Replica;
use emberline_proto::AssetHash;

use super::Renderer;
use super::resources::DeviceResources;
use crate::assets::{Asset, Picture};
use crate::error::Error;
use crate::render::models::Models;
use crate::render::residency::{MemoryAccount, WorkMeter};

impl Renderer {
    /// Up to `limit` assets that the last frame's sources need, and that have not been asked for. Answer each with
    /// [`Self::supply`]. Until an asset is resident, what uses it is not drawn.
    pub fn take_requests(&mut self, limit: usize) -> Vec<AssetHash> {
        self.catalog.take_requests(limit)
    }

    /// Takes an asset, or the reason that there is none, which becomes a notice. Later frames upload it.
    pub fn supply(&mut self, hash: AssetHash, asset: Result<Asset, String>) {
        let asset = asset.and_then(|asset| if asset.sound.is_some() { Err("it is a sound".into()) } else { Ok(asset) });
        self.catalog.supply(hash, asset, &mut self.notices);
    }

    /// Has whatever was never answered, or was refused, requested again, as a new connection needs.
    pub fn forget_requests(&mut self) {
        self.catalog.forget_requests();
    }

    /// Whether the last frame was whole: each asset on the GPU or refused, and each pipeline and pass in use.
    pub fn is_ready(&self) -> bool {
        self.catalog.is_ready() && !self.is_compiling() && !self.models.has_waiting
    }

    /// Makes a texture resident at once, for a producer's own draws, until the renderer restarts.
    pub fn add_texture(&mut self, hash: AssetHash, picture: &Picture) -> Result<(), Error> {
        self.resources.store.pin(hash, &mut self.catalog);
        self.supply(hash, Ok(Asset::from_texture(hash, picture.clone())));
        self.finish_loading()?;
        if self.resources.store.slot(hash).is_none() {
            return Err(Error::Texture(format!("there is no room for {hash}")));
        }
        Ok(())
    }

    /// Makes the assets of a replica's sources resident at once, from files at hand.
    pub fn load_assets<F: AsRef<[u8]>>(
        &mut self,
        replica: &Replica,
        file_of: impl Fn(AssetHash) -> Option<F>,
    ) -> Result<(), Error> {
        self.catalog.follow(replica.sources());
        self.finish_loading()?;
        // They go one at a time, so that staging never fills and stops the requests.
        while let Some(hash) = self.take_requests(1).pop() {
            let asset = match file_of(hash) {
                Some(file) => Asset::decode(hash, file.as_ref()),
                None => Err("it is missing".to_owned()),
            };
            self.supply(hash, asset);
            self.finish_loading()?;
        }
        Ok(())
    }

    /// Uploads all that has been supplied, at no pace.
    fn finish_loading(&mut self) -> Result<(), Error> {
        let DeviceResources { gpu, store, .. } = &mut self.resources;
        while store.is_busy(&self.catalog) {
            // Memory retires only when the GPU has finished the frames that could use it.
            gpu.finish()?;
            store.update(gpu, &mut self.catalog, &mut WorkMeter::default(), &mut self.notices);
        }
        Ok(())
    }

    /// The account of the memory that the renderer's assets and targets take.
    pub fn memory_account(&self) -> &MemoryAccount {
        &self.catalog.memory_account
    }

    /// Waits for the GPU and for compiling, and lets go of every asset and target. The memory account then reads zero.
    pub fn shut_down(&mut self) -> Result<(), Error> {
        self.resources.gpu.finish()?;
        self.chain.release();
        self.resources.pass.pipelines.finish_compiling();
        self.resources.pass.copies.free_all();
        self.resources.pass.graphs.prepare(&self.resources.gpu, &self.resources.store, std::iter::empty());
        self.resources.trim_scratch(0);
        self.sorting_charge = None;
        self.models = Models::default();
        self.resources.store.release_all(&mut self.catalog);
        self.resources.producers.geometry.retained.sweep();
        Ok(())
    }
}

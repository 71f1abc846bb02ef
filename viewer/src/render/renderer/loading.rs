//! How a renderer gets its assets, and lets them go.

use emberline_codec::Replica;
use emberline_proto::AssetHash;

use super::Renderer;
use crate::residency::{Allowance, MemoryAccount};
use crate::{Asset, Error, Picture};

impl Renderer {
    /// Up to `limit` assets that the last frame's sources need, and that have not been asked for. Answer each with
    /// [`Self::supply`]. Until an asset is resident, what uses it is not drawn.
    pub fn take_requests(&mut self, limit: usize) -> Vec<AssetHash> {
        self.catalog.take_requests(limit)
    }

    /// Takes an asset, or the reason that there is none, which becomes a notice. Later frames upload it.
    pub fn supply(&mut self, hash: AssetHash, asset: Result<Asset, String>) {
        self.catalog.supply(hash, asset, &mut self.notices);
    }

    /// Has whatever was never answered, or was refused, requested again, as a new connection needs.
    pub fn forget_requests(&mut self) {
        self.catalog.forget_requests();
    }

    /// Whether the last frame was whole: each asset on the GPU or refused, and each pipeline and pass in use.
    pub fn is_ready(&self) -> bool {
        self.catalog.is_ready() && !self.is_compiling() && !self.models.waiting
    }

    /// Makes a texture resident at once, for a producer's own draws, until the renderer restarts.
    pub fn add_texture(&mut self, hash: AssetHash, picture: &Picture) -> Result<(), Error> {
        self.device.store.pin(hash, &mut self.catalog);
        self.supply(hash, Ok(Asset::texture(hash, picture.clone())));
        self.publish_all()?;
        self.device.store.slot(hash).map(drop).ok_or_else(|| Error::Texture(format!("there is no room for {hash}")))
    }

    /// Makes the assets of a replica's sources resident at once, from files at hand.
    pub fn load_assets<F: AsRef<[u8]>>(
        &mut self,
        replica: &Replica,
        file_of: impl Fn(AssetHash) -> Option<F>,
    ) -> Result<(), Error> {
        self.catalog.follow(replica.sources());
        self.publish_all()?;
        while let Some(hash) = self.take_requests(1).pop() {
            let file = file_of(hash).ok_or_else(|| "it is missing".to_owned());
            self.supply(hash, file.and_then(|file| Asset::decode(hash, file.as_ref())));
            self.publish_all()?;
        }
        Ok(())
    }

    fn publish_all(&mut self) -> Result<(), Error> {
        let device = &mut self.device;
        while device.store.is_busy(&self.catalog) {
            device.gpu.finish()?;
            device.store.publish(&device.gpu, &mut self.catalog, &mut Allowance::default(), &mut self.notices);
        }
        Ok(())
    }

    /// The memory that its assets and targets take.
    pub fn memory_account(&self) -> &MemoryAccount {
        &self.catalog.memory_account
    }

    /// Waits for the GPU and for compiling, and lets go of every asset and target, after which the ledger reads zero.
    pub fn shut_down(&mut self) -> Result<(), Error> {
        self.device.gpu.finish()?;
        self.chain.release();
        self.device.pass.pipelines.collect(true);
        self.device.pass.copies.age(true);
        self.device.trim_scratch(0);
        (self.models, self.sorting) = Default::default();
        self.device.store.release_all(&mut self.catalog);
        self.device.producers.geometry.retention.sweep();
        Ok(())
    }
}

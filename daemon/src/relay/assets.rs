//! An edge's assets: each is fetched once from the origin of a stage that needs it, checked, and kept.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use emberline_proto::{AssetHash, limits, v1};
use futures_util::StreamExt;
use prost::Message;
use tokio::sync::{OnceCell, Semaphore};

use super::Relay;
use super::chunks::Joiner;
use crate::lock;

/// Past either, the least recently asked for go.
const KEPT_BYTES_MAX: usize = 512 << 20;
const KEPT_MAX: usize = 4096;
const FETCHES_MAX: usize = 8;
/// For each chunk, before asking again.
const PATIENCE: Duration = Duration::from_secs(1);

type Slot = Arc<OnceCell<Bytes>>;

#[derive(Debug)]
pub(crate) struct Cache {
    /// The latest last. Viewers that ask at once share a slot, and so a fetch.
    slots: Mutex<VecDeque<(AssetHash, Slot)>>,
    fetches: Semaphore,
}

impl Default for Cache {
    fn default() -> Self {
        Self { slots: Mutex::default(), fetches: Semaphore::new(FETCHES_MAX) }
    }
}

impl Cache {
    fn slot(&self, hash: AssetHash) -> Slot {
        let mut slots = lock(&self.slots);
        let known = slots.iter().rposition(|(held, _)| *held == hash).and_then(|at| slots.remove(at));
        // A hash that led nowhere takes no asset's place.
        slots.retain(|(_, slot)| slot.initialized() || Arc::strong_count(slot) > 1);
        let size = |(_, slot): &(AssetHash, Slot)| slot.get().map_or(0, Bytes::len);
        let mut bytes: usize = slots.iter().map(size).sum();
        while bytes > KEPT_BYTES_MAX || slots.len() >= KEPT_MAX {
            bytes -= slots.pop_front().as_ref().map_or(0, size).min(bytes);
        }
        let slot = known.map(|(_, slot)| slot).unwrap_or_default();
        slots.push_back((hash, slot.clone()));
        slot
    }
}

impl Relay {
    /// `None` if the stage's origin has no such asset. It waits for as long as the origin cannot be reached.
    pub(crate) async fn asset(&self, stage: &str, hash: AssetHash) -> Option<Bytes> {
        let fetching = async || loop {
            let attempt = tokio::time::sleep(PATIENCE);
            match self.fetch(stage, hash).await {
                Some(content) => return (AssetHash::of(&content) == hash).then_some(content).ok_or(()),
                None => attempt.await,
            }
        };
        self.assets.slot(hash).get_or_try_init(fetching).await.ok().cloned()
    }

    async fn fetch(&self, stage: &str, hash: AssetHash) -> Option<Bytes> {
        let (_place, client) = (self.assets.fetches.acquire().await.ok()?, self.client.wait().await);
        let inbox = format!("{}.asset.{:016x}", self.prefix, emberline_transport::random_id());
        let (mut chunks, mut joiner) =
            (client.subscribe(inbox.clone()).await.ok()?, Joiner::new(limits::ASSET_BYTES_MAX));
        self.request(stage, v1::RelayRequest { asset: hash.to_bytes(), ..Default::default() }, Some(inbox)).await;
        loop {
            let message = tokio::time::timeout(PATIENCE, chunks.next()).await.ok()??;
            // NATS itself answers, with a status, when nobody listens.
            let chunk = v1::RelayChunk::decode(message.payload).ok().filter(|_| message.status.is_none())?;
            let joined = Some(joiner.join(chunk)).filter(|joined| !joined.after_gap)?;
            if joined.message.is_some() {
                return joined.message;
            }
        }
    }
}

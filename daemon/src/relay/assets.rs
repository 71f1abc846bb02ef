//! An edge's assets: each is fetched once from the origin of a stage that needs it, checked, and kept.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use emberline_proto::{AssetHash, limits, v1};
use futures_util::StreamExt;
use prost::Message;
use tokio::sync::{OnceCell, Semaphore};

use super::chunks::Joiner;
use super::client::RelayClient;
use crate::mutex::lock;

/// The most bytes of assets that are kept. Past it, those that were asked for least recently go.
const KEPT_BYTES_MAX: usize = 512 << 20;
/// The most assets that are kept. Past it, those that were asked for least recently go.
const KEPT_ASSETS_MAX: usize = 4096;
/// The most assets that are fetched at once.
const FETCHES_MAX: usize = 8;
/// How long each chunk may take before the asset is asked for again. It is also the least time between two attempts.
const CHUNK_TIMEOUT: Duration = Duration::from_secs(1);

/// An asset that has come, or is being fetched. Viewers that ask at once share a slot, and so a fetch.
#[derive(Debug)]
struct Slot {
    hash: AssetHash,
    content: OnceCell<Bytes>,
}

impl Slot {
    fn bytes(&self) -> usize {
        self.content.get().map_or(0, Bytes::len)
    }
}

/// The origin answered with content of another hash. It sends an asset that it lacks as empty.
struct NoSuchAsset;

/// The assets that an edge has fetched.
#[derive(Debug)]
pub(super) struct AssetCache {
    /// The slot that was asked for most recently is last.
    slots: Mutex<VecDeque<Arc<Slot>>>,
    fetch_permits: Semaphore,
}

impl AssetCache {
    pub(super) fn new() -> Self {
        Self { slots: Mutex::default(), fetch_permits: Semaphore::new(FETCHES_MAX) }
    }

    /// Returns `None` if the stage's origin has no such asset. It waits for as long as the origin cannot be reached.
    pub(super) async fn get(&self, relay: &RelayClient, stage: &str, hash: AssetHash) -> Option<Bytes> {
        let slot = self.slot(hash);
        let content = slot.content.get_or_try_init(|| self.fetch(relay, stage, hash)).await;
        content.ok().cloned()
    }

    /// Finds or makes an asset's slot, and makes room for it.
    fn slot(&self, hash: AssetHash) -> Arc<Slot> {
        let mut slots = lock(&self.slots);
        let known_index = slots.iter().rposition(|slot| slot.hash == hash);
        let known = known_index.and_then(|index| slots.remove(index));

        // A hash that led nowhere, and that nobody waits for, must push no asset out.
        slots.retain(|slot| slot.content.initialized() || Arc::strong_count(slot) > 1);
        let mut bytes: usize = slots.iter().map(|slot| slot.bytes()).sum();
        while (bytes > KEPT_BYTES_MAX || slots.len() >= KEPT_ASSETS_MAX)
            && let Some(oldest) = slots.pop_front()
        {
            // Its fetch may have finished since the sum was taken.
            bytes = bytes.saturating_sub(oldest.bytes());
        }

        let slot = known.unwrap_or_else(|| Arc::new(Slot { hash, content: OnceCell::new() }));
        slots.push_back(slot.clone());
        slot
    }

    async fn fetch(&self, relay: &RelayClient, stage: &str, hash: AssetHash) -> Result<Bytes, NoSuchAsset> {
        loop {
            let next_attempt = tokio::time::sleep(CHUNK_TIMEOUT);
            match self.try_fetch(relay, stage, hash).await {
                Some(content) if AssetHash::of(&content) == hash => return Ok(content),
                Some(_) => return Err(NoSuchAsset),
                None => next_attempt.await,
            }
        }
    }

    /// Asks once. Returns `None` if no whole answer came.
    async fn try_fetch(&self, relay: &RelayClient, stage: &str, hash: AssetHash) -> Option<Bytes> {
        let _permit = self.fetch_permits.acquire().await.ok()?;
        let reply_subject = relay.new_asset_subject();
        let mut messages = relay.nats.wait().await.subscribe(reply_subject.clone()).await.ok()?;
        let request = v1::RelayRequest { asset: hash.to_bytes(), ..Default::default() };
        relay.request(stage, request, Some(reply_subject)).await;

        let mut joiner = Joiner::new(limits::ASSET_BYTES_MAX);
        loop {
            let message = tokio::time::timeout(CHUNK_TIMEOUT, messages.next()).await.ok()??;
            // NATS itself answers, with a status, when nobody listens.
            if message.status.is_some() {
                return None;
            }
            let joined = joiner.join(v1::RelayChunk::decode(message.payload).ok()?);
            if joined.is_after_gap {
                return None;
            }
            if joined.message.is_some() {
                return joined.message;
            }
        }
    }
}

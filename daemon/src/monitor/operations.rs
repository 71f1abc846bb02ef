//! What an operator can ask of a stage or a viewer.

use std::time::Duration;

use emberline_proto::v1::{self, goodbye::Reason};
use emberline_sim::EmitterDump;

use super::Monitor;
use crate::stage::{Answer, Question, StageHandle};
use crate::{Grant, Role};

const TEST_SECONDS: std::ops::RangeInclusive<f64> = 0.1..=600.0;
/// How long a link to a picture works.
const LINK_SECONDS: u64 = 15 * 60;

/// Why an operator's request had no effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OperationError {
    /// The name is unknown.
    #[error("no stage of that name is open")]
    NoStage,
    /// The id is unknown.
    #[error("no such viewer is connected to the stage")]
    NoViewer,
    /// It is a delayed twin, or a relayed stage.
    #[error("this stage only repeats another; ask that one")]
    NotSimulated,
    /// The daemon is not set up for recording.
    #[error("the daemon has no folder for recordings; start it with --record DIR")]
    NoFolder,
    /// The disk has not kept up.
    #[error("the stage's earlier recordings are still being written")]
    Busy,
    /// What was asked for is wrong.
    #[error("{0}")]
    Refused(String),
}

/// An effect that an operator plays to see whether viewers get it.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestEffect {
    /// Its name in the library.
    pub effect: String,
    /// In the world.
    #[serde(default)]
    pub position: [f64; 3],
    /// Every view sees layer 0.
    #[serde(default)]
    pub layer: u32,
    /// It is stopped after this long, 10 s by default.
    pub seconds: Option<f64>,
}

impl Monitor {
    fn open(&self, stage: &str) -> Result<std::sync::Arc<StageHandle>, OperationError> {
        self.stages.find(stage).ok_or(OperationError::NoStage)
    }

    /// The state of a stage's first 10,000 root emitters.
    pub async fn emitters(&self, stage: &str) -> Result<Vec<EmitterDump>, OperationError> {
        self.open(stage)?.dump_emitters().await.ok_or(OperationError::NoStage)
    }

    /// Starts or stops recording a stage, at its next tick.
    pub async fn record(&self, stage: &str, on: bool) -> Result<(), OperationError> {
        tracing::info!(?stage, on, "an operator sets recording");
        self.open(stage)?.operate(v1::Record { on }.into()).await
    }

    /// Plays an effect for a while. Returns its id.
    pub async fn spawn(&self, stage: &str, test: TestEffect) -> Result<u64, OperationError> {
        let seconds = Some(test.seconds.unwrap_or(10.0)).filter(|seconds| TEST_SECONDS.contains(seconds));
        let seconds = seconds.ok_or_else(|| OperationError::Refused("seconds must be from 0.1 to 600".into()))?;
        // It is far from a game's own ids, and JSON's numbers hold it.
        let (handle, id) = (self.open(stage)?, 1 << 48 | emberline_transport::random_id() >> 32);
        handle
            .operate(v1::Spawn { layer: Some(test.layer), ..v1::Spawn::new(id, &test.effect, test.position) }.into())
            .await?;
        tracing::info!(?stage, effect = ?test.effect, id, "an operator plays a test effect");
        tokio::spawn(async move {
            if tokio::time::timeout(Duration::from_secs_f64(seconds), handle.ended()).await.is_err() {
                // It is refused if the effect has ended by itself.
                _ = handle.operate(v1::Stop { id }.into()).await;
            }
        });
        Ok(id)
    }

    /// A short-lived token that views one stage or recording, and no more of it than `holder` may. `None` if the daemon
    /// asks for no tokens.
    pub fn link_token(&self, stage: &str, holder: &Grant) -> Result<Option<String>, OperationError> {
        if stage.ends_with('*') && self.needs_tokens() {
            return Err(OperationError::Refused("a token for a name that ends in * would cover other stages".into()));
        }
        let grant = Grant {
            roles: vec![Role::View],
            stage: stage.into(),
            layers: holder.layers.clone(),
            sender: None,
            expires: holder.expires.min(jsonwebtoken::get_current_timestamp() + LINK_SECONDS),
        };
        self.stages.access.mint(&grant).map_err(|error| OperationError::Refused(error.to_string()))
    }

    /// Ends a stage, as a game server's event does.
    pub async fn close(&self, stage: &str) -> Result<(), OperationError> {
        tracing::info!(?stage, "an operator closes the stage");
        self.open(stage)?.operate(v1::CloseStage {}.into()).await
    }

    /// Ends the connection of a viewer whose stage `covers` takes. It does not reconnect by itself.
    pub fn disconnect(&self, viewer: u64, covers: impl Fn(&str) -> bool) -> Result<(), OperationError> {
        let viewer =
            self.stages.viewers.find(viewer).filter(|viewer| covers(&viewer.stage)).ok_or(OperationError::NoViewer)?;
        tracing::info!(stage = ?viewer.stage, viewer = viewer.id, "an operator disconnects a viewer");
        viewer.dismiss(Reason::Disconnected, "an operator disconnected this viewer");
        Ok(())
    }

    /// Why a viewer does or does not see an effect, from the decisions of the stage's next tick.
    pub async fn explain(&self, stage: &str, question: Question) -> Result<Answer, OperationError> {
        if question.effect.is_none() && question.id.is_none() {
            return Err(OperationError::Refused("name an effect, an id or both".into()));
        }
        let (handle, viewers) = (self.open(stage)?, &self.stages.viewers);
        let subject = |id| viewers.find(id).filter(|viewer| viewer.stage == stage).ok_or(OperationError::NoViewer);
        let subject = question.viewer.map(subject).transpose()?.map(|viewer| viewer.subject(question.view));
        handle.explain(question, subject).await.ok_or(OperationError::NoStage)
    }
}

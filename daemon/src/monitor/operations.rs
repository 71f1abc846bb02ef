//! What an operator can ask of a stage or a viewer.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use emberline_proto::v1::{self, goodbye::Reason};
use emberline_sim::EmitterDump;

use super::reading::Monitor;
use crate::auth::{Grant, Role};
use crate::stage::{Answer, Ending, OperationError, Question, StageHandle};

/// How long a test effect may be asked to play.
const TEST_SECONDS: RangeInclusive<f64> = 0.1..=600.0;
const DEFAULT_TEST_SECONDS: f64 = 10.0;
/// A test effect's id is this, with 32 random bits. It is far from a game's own ids, and JSON's numbers hold it.
const TEST_ID_BASE: u64 = 1 << 48;
/// How long a link to a picture works.
const LINK_SECONDS: u64 = 15 * 60;

/// An effect that an operator plays to see whether viewers get it.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestEffect {
    /// The effect's name in the library.
    pub effect: String,
    /// The position in the world at which the effect plays.
    #[serde(default)]
    pub position: [f64; 3],
    /// The layer on which the effect plays. The default is layer 0, which every view sees.
    #[serde(default)]
    pub layer: u32,
    /// The time after which the effect is stopped, which is 10 s by default.
    pub seconds: Option<f64>,
}

impl Monitor {
    fn find_stage(&self, name: &str) -> Result<Arc<StageHandle>, OperationError> {
        self.state.stages.registry.find(name).ok_or(OperationError::NoStage)
    }

    /// The state of a stage's first 10,000 root emitters.
    pub async fn emitters(&self, stage: &str) -> Result<Vec<EmitterDump>, OperationError> {
        self.find_stage(stage)?.dump_emitters().await.ok_or(OperationError::NoStage)
    }

    /// Starts or stops recording a stage, at its next tick.
    pub async fn record(&self, stage: &str, on: bool) -> Result<(), OperationError> {
        tracing::info!(?stage, on, "an operator sets recording");
        self.find_stage(stage)?.operate(v1::Record { on }.into()).await
    }

    /// Plays an effect for a while. Returns the id of its instance.
    pub async fn spawn(&self, stage: &str, test: TestEffect) -> Result<u64, OperationError> {
        let seconds = test.seconds.unwrap_or(DEFAULT_TEST_SECONDS);
        if !TEST_SECONDS.contains(&seconds) {
            return Err(OperationError::Refused("seconds must be from 0.1 to 600".into()));
        }
        let handle = self.find_stage(stage)?;
        let id = TEST_ID_BASE | (emberline_transport::random_id() >> 32);
        let spawn = v1::Spawn { layer: Some(test.layer), ..v1::Spawn::new(id, &test.effect, test.position) };
        handle.operate(spawn.into()).await?;
        tracing::info!(?stage, effect = ?test.effect, id, "an operator plays a test effect");
        tokio::spawn(stop_later(handle, id, Duration::from_secs_f64(seconds)));
        Ok(id)
    }

    /// Mints a short-lived token that views one stage or recording, and no more of it than `holder` may. Returns `None`
    /// if the daemon asks for no tokens.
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
        self.state.access.mint(&grant).map_err(|error| OperationError::Refused(error.to_string()))
    }

    /// Ends a stage, as a game server's event does.
    pub async fn close(&self, stage: &str) -> Result<(), OperationError> {
        tracing::info!(?stage, "an operator closes the stage");
        self.find_stage(stage)?.operate(v1::CloseStage {}.into()).await
    }

    /// Ends the connection of a viewer whose stage `covers` takes. The viewer does not reconnect by itself.
    pub fn disconnect(&self, viewer: u64, covers: impl Fn(&str) -> bool) -> Result<(), OperationError> {
        let viewer = self.state.viewers.find(viewer).filter(|viewer| covers(&viewer.stage));
        let viewer = viewer.ok_or(OperationError::NoViewer)?;
        tracing::info!(stage = ?viewer.stage, viewer = viewer.id, "an operator disconnects a viewer");
        viewer.dismiss(Ending { reason: Reason::Disconnected, message: "an operator disconnected this viewer" });
        Ok(())
    }

    /// Says why a viewer does or does not see an effect, from the decisions of the stage's next tick.
    pub async fn explain(&self, stage: &str, question: Question) -> Result<Answer, OperationError> {
        if question.effect.is_none() && question.id.is_none() {
            return Err(OperationError::Refused("name an effect, an id or both".into()));
        }
        let handle = self.find_stage(stage)?;
        let subject = match question.viewer {
            Some(id) => {
                let viewer = self.state.viewers.find(id).filter(|viewer| viewer.stage == stage);
                Some(viewer.ok_or(OperationError::NoViewer)?.subject(question.view))
            }
            None => None,
        };
        handle.explain(question, subject).await.ok_or(OperationError::NoStage)
    }
}

/// Stops a test effect after a while, unless its stage ends first.
async fn stop_later(stage: Arc<StageHandle>, id: u64, delay: Duration) {
    if tokio::time::timeout(delay, stage.ended()).await.is_err() {
        // This is refused if the effect has ended by itself.
        _ = stage.operate(v1::Stop { id }.into()).await;
    }
}

//! `/api/live`: the API's answers again and again, as server-sent events.
//!
//! An event is made only when its connection has room for it, so a reader that stalls costs nothing and has no backlog.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use emberline_daemon::{Monitor, Role, StageDetail, Status, ViewerList, ViolationStatus};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Interval, MissedTickBehavior};

use super::api::{self, Filter};
use crate::bearer::{Bearer, Rejection};

/// The time between two events. With a viewer's quarter of a second between reports, a violation shows within a second.
const PERIOD: Duration = Duration::from_millis(400);
/// The most streams that may be open at once.
const STREAMS_MAX: usize = 256;
const TOPICS: [&str; 4] = ["daemon", "stage", "viewers", "tripwires"];

pub(super) fn routes() -> Router<Monitor> {
    let stream_permits = Arc::new(Semaphore::new(STREAMS_MAX));
    Router::new().route("/api/live", get(open_stream).layer(Extension(stream_permits)))
}

#[derive(serde::Deserialize)]
struct TopicsQuery {
    /// The names of the topics that are wanted, with commas between them.
    topics: Option<String>,
}

/// One event, with a key for each topic that was asked for.
#[derive(Default, serde::Serialize)]
struct Update {
    #[serde(skip_serializing_if = "Option::is_none")]
    daemon: Option<Status>,
    /// The inner `None` is a stage that is not open, which is null in the JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<Option<StageDetail>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    viewers: Option<ViewerList>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tripwires: Option<Vec<ViolationStatus>>,
}

/// One open stream.
struct Subscription {
    bearer: Bearer,
    topics: String,
    filter: Filter,
    timer: Interval,
    _permit: OwnedSemaphorePermit,
}

impl Subscription {
    fn wants(&self, topic: &str) -> bool {
        self.topics.split(',').any(|wanted| wanted == topic)
    }

    /// The token is checked each time, so a stream ends when its token does.
    fn update(&self) -> Result<Update, Rejection> {
        let Self { bearer, filter, .. } = self;
        bearer.require(Role::Operate, None)?;
        let mut update = Update::default();
        if self.wants("daemon") {
            update.daemon = Some(bearer.status()?);
        }
        if self.wants("stage") {
            update.stage = Some(api::find_stage(bearer, filter.stage.as_deref().unwrap_or_default())?);
        }
        if self.wants("viewers") {
            update.viewers = Some(api::list_viewers(bearer, filter)?);
        }
        if self.wants("tripwires") {
            update.tripwires = Some(api::list_tripwires(bearer, filter)?);
        }
        Ok(update)
    }
}

async fn open_stream(
    bearer: Bearer,
    Query(query): Query<TopicsQuery>,
    Query(filter): Query<Filter>,
    Extension(stream_permits): Extension<Arc<Semaphore>>,
) -> Result<Response, Rejection> {
    bearer.require(Role::Operate, filter.stage.as_deref())?;
    let topics = query.topics.unwrap_or("daemon".into());
    if topics.split(',').any(|topic| !topic.is_empty() && !TOPICS.contains(&topic)) {
        return Ok((StatusCode::BAD_REQUEST, format!("the topics are {}\n", TOPICS.join(", "))).into_response());
    }
    let Ok(_permit) = stream_permits.try_acquire_owned() else {
        let message = format!("the daemon is at its limit of {STREAMS_MAX} open dashboards\n");
        return Ok((StatusCode::SERVICE_UNAVAILABLE, message).into_response());
    };

    let mut timer = tokio::time::interval(PERIOD);
    timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let subscription = Subscription { bearer, topics, filter, timer, _permit };
    let events = futures_util::stream::unfold(subscription, async |mut subscription| {
        subscription.timer.tick().await;
        let update = subscription.update().ok()?;
        Some((Event::default().json_data(update), subscription))
    });
    // nginx would otherwise hold events back until its buffer is full.
    Ok(([("x-accel-buffering", "no")], Sse::new(events)).into_response())
}

//! `/api/live`: the API's answers again and again, as server-sent events.
//!
//! An event is made only when its connection has room for it, so a reader that stalls costs nothing and has no backlog.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use emberline_daemon::{Monitor, Role, StageDetail, Status, ViewerList, ViolationStatus};
use tokio::sync::Semaphore;
use tokio::time::MissedTickBehavior;

use crate::api::{self, Filter};
use crate::guard::{Bearer, Rejection};

/// With a viewer's quarter of a second between reports, a violation shows within a second.
const PERIOD: Duration = Duration::from_millis(400);
const STREAMS_MAX: usize = 256;
const TOPICS: [&str; 4] = ["daemon", "stage", "viewers", "tripwires"];

#[derive(serde::Deserialize)]
struct Topics {
    /// With commas between.
    topics: Option<String>,
}

#[derive(serde::Serialize)]
struct Update {
    #[serde(skip_serializing_if = "Option::is_none")]
    daemon: Option<Status>,
    /// It is null while the stage is not open.
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<Option<StageDetail>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    viewers: Option<ViewerList>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tripwires: Option<Vec<ViolationStatus>>,
}

/// The token is checked each time, so a stream ends when its token does.
fn update(bearer: &Bearer, topics: &str, filter: &Filter) -> Result<Update, Rejection> {
    let [daemon, stage, viewers, tripwires] = TOPICS.map(|topic| topics.split(',').any(|wanted| wanted == topic));
    bearer.allows(Role::Operate, None)?;
    Ok(Update {
        daemon: daemon.then(|| bearer.status()).transpose()?,
        stage: stage.then(|| api::stage(bearer, filter.stage.as_deref().unwrap_or_default())).transpose()?,
        viewers: viewers.then(|| api::viewers(bearer, filter)).transpose()?,
        tripwires: tripwires.then(|| api::tripwires(bearer, filter)).transpose()?,
    })
}

pub(crate) fn routes() -> Router<Monitor> {
    let places = Arc::new(Semaphore::new(STREAMS_MAX));
    let open = move |bearer, Query(Topics { topics }), Query(filter)| {
        std::future::ready(stream(bearer, topics.unwrap_or("daemon".into()), filter, places))
    };
    Router::new().route("/api/live", get(open))
}

fn stream(bearer: Bearer, topics: String, filter: Filter, places: Arc<Semaphore>) -> Result<Response, Rejection> {
    bearer.allows(Role::Operate, filter.stage.as_deref())?;
    if topics.split(',').any(|topic| !topic.is_empty() && !TOPICS.contains(&topic)) {
        return Ok((StatusCode::BAD_REQUEST, format!("the topics are {}\n", TOPICS.join(", "))).into_response());
    }
    let Ok(place) = places.try_acquire_owned() else {
        let full = format!("the daemon is at its limit of {STREAMS_MAX} open dashboards\n");
        return Ok((StatusCode::SERVICE_UNAVAILABLE, full).into_response());
    };
    let mut ticks = tokio::time::interval(PERIOD);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let events = futures_util::stream::unfold((ticks, (bearer, topics, filter, place)), async |(mut ticks, held)| {
        ticks.tick().await;
        let update = update(&held.0, &held.1, &held.2).ok()?;
        Some((Event::default().json_data(update), (ticks, held)))
    });
    // nginx would otherwise hold events back until its buffer is full.
    Ok(([("x-accel-buffering", "no")], Sse::new(events)).into_response())
}

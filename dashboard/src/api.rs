//! The JSON API. `docs/api.md` describes it.

use std::collections::BTreeMap;

use axum::extract::{DefaultBodyLimit, Path, Query};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use emberline_daemon::{Monitor, OperationError, Question, Role, StageDetail, TestEffect, ViewerList, ViolationStatus};

use crate::guard::{Bearer, Rejection};

/// In one list of viewers, violations or recordings.
const ROWS_MAX: usize = 500;
const BODY_BYTES_MAX: usize = 4096;

/// Narrows a list.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Filter {
    /// A stage's whole name.
    pub(crate) stage: Option<String>,
    /// A viewer's id, or part of its address; or part of a recording's name.
    find: String,
}

pub(crate) fn routes() -> Router<Monitor> {
    Router::new()
        .route("/api/daemon", get(async |bearer: Bearer| bearer.status().map(Json)))
        .route("/api/history", get(history))
        .route(
            "/api/effects",
            get(async |bearer: Bearer| bearer.allows(Role::Operate, None).map(|_| Json(bearer.monitor.effects()))),
        )
        .route("/api/recordings", get(recordings))
        .route("/api/tripwires", get(async |bearer: Bearer, Query(filter)| tripwires(&bearer, &filter).map(Json)))
        .route("/api/viewers", get(async |bearer: Bearer, Query(filter)| viewers(&bearer, &filter).map(Json)))
        .route("/api/viewers/{id}", delete(disconnect))
        .route("/api/stages", get(async |bearer: Bearer| bearer.status().map(|status| Json(status.stages))))
        .route("/api/stages/{stage}", get(detail).delete(close))
        .route("/api/stages/{stage}/emitters", get(emitters))
        .route("/api/stages/{stage}/effects", post(spawn))
        .route("/api/stages/{stage}/link", post(link))
        .route("/api/stages/{stage}/recording", put(record::<true>).delete(record::<false>))
        .route("/api/stages/{stage}/why", get(why))
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
}

/// Whether a stage is both covered by the token and wanted.
fn selection(bearer: &Bearer, filter: &Filter) -> Result<impl Fn(&str) -> bool, Rejection> {
    let grant = bearer.allows(Role::Operate, filter.stage.as_deref())?;
    Ok(move |stage: &str| grant.covers(stage) && filter.stage.as_ref().is_none_or(|wanted| wanted == stage))
}

pub(crate) fn tripwires(bearer: &Bearer, filter: &Filter) -> Result<Vec<ViolationStatus>, Rejection> {
    Ok(bearer.monitor.violations(selection(bearer, filter)?, ROWS_MAX))
}

pub(crate) fn viewers(bearer: &Bearer, filter: &Filter) -> Result<ViewerList, Rejection> {
    let (selected, find) = (selection(bearer, filter)?, filter.find.trim());
    let is_found = |id, address: std::net::SocketAddr| {
        find.is_empty() || find.parse().map_or_else(|_| address.to_string().contains(find), |wanted: u64| wanted == id)
    };
    Ok(bearer.monitor.viewers(|id, stage, address| selected(stage) && is_found(id, address), ROWS_MAX))
}

pub(crate) fn stage(bearer: &Bearer, stage: &str) -> Result<Option<StageDetail>, Rejection> {
    Ok(bearer.operating(stage)?.stage(stage))
}

async fn detail(bearer: Bearer, Path(name): Path<String>) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(stage(&bearer, &name)?.ok_or(OperationError::NoStage)?))
}

async fn history(bearer: Bearer, Query(filter): Query<Filter>) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(BTreeMap::from_iter(bearer.monitor.history(selection(&bearer, &filter)?))))
}

async fn recordings(bearer: Bearer, Query(filter): Query<Filter>) -> Result<impl IntoResponse, Rejection> {
    let grant = bearer.allows(Role::Operate, None)?;
    let mut files = tokio::task::spawn_blocking(move || bearer.monitor.recordings()).await.unwrap_or_default();
    files.retain(|file| grant.covers(&file.name) && file.name.contains(filter.find.trim()));
    files.truncate(ROWS_MAX);
    Ok(Json(files))
}

async fn disconnect(bearer: Bearer, Path(id): Path<u64>) -> Result<StatusCode, Rejection> {
    bearer.monitor.disconnect(id, selection(&bearer, &Filter::default())?)?;
    Ok(StatusCode::NO_CONTENT)
}

async fn close(bearer: Bearer, Path(stage): Path<String>) -> Result<StatusCode, Rejection> {
    bearer.operating(&stage)?.close(&stage).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn emitters(bearer: Bearer, Path(stage): Path<String>) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(bearer.operating(&stage)?.emitters(&stage).await?))
}

async fn spawn(
    bearer: Bearer,
    Path(stage): Path<String>,
    Json(test): Json<TestEffect>,
) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(serde_json::json!({ "id": bearer.operating(&stage)?.spawn(&stage, test).await? })))
}

/// It needs both roles: operating does not imply viewing, and a viewer could otherwise outlast its own key.
async fn link(bearer: Bearer, Path(stage): Path<String>) -> Result<impl IntoResponse, Rejection> {
    let holder = bearer.allows(Role::View, Some(&stage))?;
    let token = bearer.operating(&stage)?.link_token(&stage, &holder)?;
    Ok(Json(serde_json::json!({ "token": token })))
}

async fn record<const ON: bool>(bearer: Bearer, Path(stage): Path<String>) -> Result<StatusCode, Rejection> {
    bearer.operating(&stage)?.record(&stage, ON).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn why(
    bearer: Bearer,
    Path(stage): Path<String>,
    Query(question): Query<Question>,
) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(bearer.operating(&stage)?.explain(&stage, question).await?))
}

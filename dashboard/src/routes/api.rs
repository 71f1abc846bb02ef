//! The JSON API.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use axum::extract::{DefaultBodyLimit, Path, Query};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use emberline_daemon::{Monitor, OperationError, Question, Role, StageDetail, TestEffect, ViewerList, ViolationStatus};
use serde_json::json;

use crate::bearer::{Bearer, Rejection};

/// The most rows in one list of viewers, violations or recordings.
const ROWS_MAX: usize = 500;
/// The size of the largest request body that is read.
const BODY_BYTES_MAX: usize = 4096;

pub(super) fn routes() -> Router<Monitor> {
    Router::new()
        .route("/api/daemon", get(daemon))
        .route("/api/history", get(history))
        .route("/api/effects", get(effects))
        .route("/api/recordings", get(recordings))
        .route("/api/tripwires", get(tripwires))
        .route("/api/viewers", get(viewers))
        .route("/api/viewers/{id}", delete(disconnect_viewer))
        .route("/api/stages", get(stages))
        .route("/api/stages/{stage}", get(stage).delete(close_stage))
        .route("/api/stages/{stage}/emitters", get(emitters))
        .route("/api/stages/{stage}/effects", post(spawn_test_effect))
        .route("/api/stages/{stage}/link", post(link_token))
        .route("/api/stages/{stage}/recording", put(start_recording).delete(stop_recording))
        .route("/api/stages/{stage}/why", get(why))
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
}

/// The query parameters that narrow a list.
#[derive(Debug, Default, serde::Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    /// The whole name of the one stage that is wanted.
    pub(super) stage: Option<String>,
    /// A viewer's id, or part of its address; or part of a recording's name.
    find: String,
}

impl Filter {
    /// Checks the token, and returns a test of whether a stage is both covered by it and wanted.
    fn stages(&self, bearer: &Bearer) -> Result<impl Fn(&str) -> bool, Rejection> {
        let grant = bearer.require(Role::Operate, self.stage.as_deref())?;
        Ok(move |stage: &str| grant.covers(stage) && self.stage.as_ref().is_none_or(|wanted| wanted == stage))
    }

    /// A whole number is an id, and anything else is part of an address.
    fn finds_viewer(&self, id: u64, address: SocketAddr) -> bool {
        let find = self.find.trim();
        match find.parse::<u64>() {
            Ok(wanted_id) => wanted_id == id,
            Err(_) => find.is_empty() || address.to_string().contains(find),
        }
    }
}

// The live stream gives these three answers too.

pub(super) fn list_tripwires(bearer: &Bearer, filter: &Filter) -> Result<Vec<ViolationStatus>, Rejection> {
    Ok(bearer.monitor.violations(filter.stages(bearer)?, ROWS_MAX))
}

pub(super) fn list_viewers(bearer: &Bearer, filter: &Filter) -> Result<ViewerList, Rejection> {
    let is_selected = filter.stages(bearer)?;
    Ok(bearer.monitor.viewers(|id, stage, address| is_selected(stage) && filter.finds_viewer(id, address), ROWS_MAX))
}

pub(super) fn find_stage(bearer: &Bearer, name: &str) -> Result<Option<StageDetail>, Rejection> {
    Ok(bearer.operating(name)?.stage(name))
}

async fn daemon(bearer: Bearer) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(bearer.status()?))
}

async fn history(bearer: Bearer, Query(filter): Query<Filter>) -> Result<impl IntoResponse, Rejection> {
    let histories = bearer.monitor.history(filter.stages(&bearer)?);
    Ok(Json(BTreeMap::from_iter(histories)))
}

async fn effects(bearer: Bearer) -> Result<impl IntoResponse, Rejection> {
    bearer.require(Role::Operate, None)?;
    Ok(Json(bearer.monitor.effects()))
}

async fn recordings(bearer: Bearer, Query(filter): Query<Filter>) -> Result<impl IntoResponse, Rejection> {
    let grant = bearer.require(Role::Operate, None)?;
    let mut files = tokio::task::spawn_blocking(move || bearer.monitor.recordings()).await.unwrap_or_default();
    files.retain(|file| grant.covers(&file.name) && file.name.contains(filter.find.trim()));
    files.truncate(ROWS_MAX);
    Ok(Json(files))
}

async fn tripwires(bearer: Bearer, Query(filter): Query<Filter>) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(list_tripwires(&bearer, &filter)?))
}

async fn viewers(bearer: Bearer, Query(filter): Query<Filter>) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(list_viewers(&bearer, &filter)?))
}

async fn disconnect_viewer(bearer: Bearer, Path(id): Path<u64>) -> Result<StatusCode, Rejection> {
    let grant = bearer.require(Role::Operate, None)?;
    bearer.monitor.disconnect(id, |stage| grant.covers(stage))?;
    Ok(StatusCode::NO_CONTENT)
}

async fn stages(bearer: Bearer) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(bearer.status()?.stages))
}

async fn stage(bearer: Bearer, Path(name): Path<String>) -> Result<impl IntoResponse, Rejection> {
    let detail = find_stage(&bearer, &name)?.ok_or(OperationError::NoStage)?;
    Ok(Json(detail))
}

async fn close_stage(bearer: Bearer, Path(stage): Path<String>) -> Result<StatusCode, Rejection> {
    bearer.operating(&stage)?.close(&stage).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn emitters(bearer: Bearer, Path(stage): Path<String>) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(bearer.operating(&stage)?.emitters(&stage).await?))
}

async fn spawn_test_effect(
    bearer: Bearer,
    Path(stage): Path<String>,
    Json(test): Json<TestEffect>,
) -> Result<impl IntoResponse, Rejection> {
    let id = bearer.operating(&stage)?.spawn(&stage, test).await?;
    Ok(Json(json!({ "id": id })))
}

/// This needs both roles: operating does not imply viewing, and a viewer could otherwise outlast its own key.
async fn link_token(bearer: Bearer, Path(stage): Path<String>) -> Result<impl IntoResponse, Rejection> {
    let holder = bearer.require(Role::View, Some(&stage))?;
    let token = bearer.operating(&stage)?.link_token(&stage, &holder)?;
    Ok(Json(json!({ "token": token })))
}

async fn start_recording(bearer: Bearer, Path(stage): Path<String>) -> Result<StatusCode, Rejection> {
    bearer.operating(&stage)?.record(&stage, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn stop_recording(bearer: Bearer, Path(stage): Path<String>) -> Result<StatusCode, Rejection> {
    bearer.operating(&stage)?.record(&stage, false).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn why(
    bearer: Bearer,
    Path(stage): Path<String>,
    Query(question): Query<Question>,
) -> Result<impl IntoResponse, Rejection> {
    Ok(Json(bearer.operating(&stage)?.explain(&stage, question).await?))
}

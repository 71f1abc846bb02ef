//! `/view`: the browser viewer's files, and what it needs to reach the daemon's UDP port.

use std::io::Read;

use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Json, Router};
use emberline_daemon::{Monitor, Role};

use crate::guard::Bearer;

/// Each file's name, and its content as gzip.
type Bundle = &'static [(&'static str, &'static [u8])];

/// Empty unless `scripts/build-web` ran before this crate was built.
const BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));
const PAGE: &str = "index.html";
const NO_VIEWER: &str = include_str!("../page/no-viewer.html");
const MEDIA_TYPES: [(&str, &str); 4] = [
    (".html", "text/html; charset=utf-8"),
    (".css", "text/css; charset=utf-8"),
    (".js", "text/javascript; charset=utf-8"),
    (".wasm", "application/wasm"),
];

pub(crate) fn routes() -> Router<Monitor> {
    Router::new()
        .route(
            "/view",
            get(async |State(monitor): State<Monitor>, asked| page(BUNDLE, monitor.advertised_port(), &asked)),
        )
        .route("/view/", get(without_slash))
        .route("/view/{name}", get(async |Path(name): Path<String>, asked| file(BUNDLE, &name, &asked)))
        .route("/api/transport", get(transport))
}

/// The page's own links are relative, so that a proxy may serve it under any path.
async fn without_slash(RawQuery(query): RawQuery) -> Redirect {
    Redirect::temporary(&format!("../view?{}", query.unwrap_or_default()))
}

/// No other origin gets leave to read it, so no other site's page can open a session.
async fn transport(bearer: Bearer) -> Response {
    if let Err(rejection) = bearer.allows(Role::View, None) {
        return rejection.into_response();
    }
    let monitor = bearer.monitor;
    match monitor.browser_certificates() {
        Ok(hashes) => {
            let hashes = hashes.map(|hash| hash.to_string());
            Json(serde_json::json!({
                "ip": monitor.address().ip(),
                "host": monitor.advertised_host(),
                "port": monitor.advertised_port(),
                "certificates": hashes,
            }))
            .into_response()
        }
        Err(error) => {
            (StatusCode::INTERNAL_SERVER_ERROR, format!("cannot make a certificate: {error}\n")).into_response()
        }
    }
}

/// Only the page knows the name that it was reached by, so its policy names the UDP port on any host.
fn page(bundle: Bundle, udp_port: u16, asked: &HeaderMap) -> Response {
    if bundle.is_empty() {
        return (StatusCode::NOT_FOUND, Html(NO_VIEWER)).into_response();
    }
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; \
         connect-src 'self' https://*:{udp_port}; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    );
    ([(header::CONTENT_SECURITY_POLICY, policy)], file(bundle, PAGE, asked)).into_response()
}

fn file(bundle: Bundle, name: &str, asked: &HeaderMap) -> Response {
    let found = bundle.iter().find(|(known, _)| *known == name).map(|(_, gzip)| *gzip);
    let Some((gzip, (_, media_type))) = found.zip(MEDIA_TYPES.into_iter().find(|(end, _)| name.ends_with(end))) else {
        return (StatusCode::NOT_FOUND, "the browser viewer has no such file\n").into_response();
    };
    // A gzip file ends with its content's checksum and length.
    let tag = format!("W/\"{:016x}\"", gzip.last_chunk().copied().map_or(0, u64::from_be_bytes));
    let is_held = listed(asked, header::IF_NONE_MATCH).any(|held| held == tag);
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::ETAG, &tag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::VARY, "accept-encoding"),
    ];
    if is_held {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    if listed(asked, header::ACCEPT_ENCODING).any(is_gzip) {
        return (headers, [(header::CONTENT_ENCODING, "gzip")], gzip).into_response();
    }
    let mut plain = Vec::new();
    match flate2::read::GzDecoder::new(gzip).read_to_end(&mut plain) {
        Ok(_) => (headers, plain).into_response(),
        Err(error) => {
            (StatusCode::INTERNAL_SERVER_ERROR, format!("the embedded file is damaged: {error}\n")).into_response()
        }
    }
}

fn listed(asked: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = &str> {
    asked
        .get_all(name)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.split(','))
        .map(str::trim)
}

/// A weight of zero refuses the coding.
fn is_gzip(coding: &str) -> bool {
    let (name, weight) = coding.split_once(';').unwrap_or((coding, ""));
    name.trim().eq_ignore_ascii_case("gzip") && weight.trim().trim_start_matches("q=").parse() != Ok(0.0_f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundle() -> Bundle {
        let mut gzip = Vec::new();
        flate2::read::GzEncoder::new(&b"page"[..], Default::default()).read_to_end(&mut gzip).unwrap();
        vec![(PAGE, &*gzip.leak())].leak()
    }

    fn asking(name: header::HeaderName, value: &str) -> HeaderMap {
        HeaderMap::from_iter([(name, value.parse().unwrap())])
    }

    async fn body(response: Response) -> Vec<u8> {
        axum::body::to_bytes(response.into_body(), 1 << 16).await.unwrap().into()
    }

    #[tokio::test]
    async fn a_build_without_the_viewer_says_how_to_add_it() {
        let said = String::from_utf8(body(page(&[], 4700, &HeaderMap::new())).await).unwrap();
        assert!(said.contains("scripts/build-web") && said.contains("wasm32-unknown-unknown"), "{said}");
    }

    #[tokio::test]
    async fn a_file_goes_compressed_only_to_those_who_take_gzip() {
        let bundle = bundle();
        for (codings, compressed) in [("br, GZIP", true), ("gzip;q=0.5", true), ("gzip; q=0", false), ("br", false)] {
            let response = file(bundle, PAGE, &asking(header::ACCEPT_ENCODING, codings));
            assert_eq!(response.headers().contains_key(header::CONTENT_ENCODING), compressed, "{codings}");
            assert_eq!(body(response).await, if compressed { bundle[0].1 } else { b"page" });
        }
        assert_eq!(file(bundle, "../index.html", &HeaderMap::new()).status(), StatusCode::NOT_FOUND);
    }

    #[test]
    fn a_file_that_is_held_is_not_sent_again_but_its_policy_follows_the_port() {
        let first = page(bundle(), 4700, &HeaderMap::new());
        let again =
            page(bundle(), 4800, &asking(header::IF_NONE_MATCH, first.headers()[header::ETAG].to_str().unwrap()));
        assert_eq!(again.status(), StatusCode::NOT_MODIFIED);
        assert!(again.headers()[header::CONTENT_SECURITY_POLICY].to_str().unwrap().contains("https://*:4800;"));
        assert_eq!(page(bundle(), 4700, &asking(header::IF_NONE_MATCH, "W/\"old\"")).status(), StatusCode::OK);
    }
}

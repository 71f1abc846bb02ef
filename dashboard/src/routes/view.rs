//! `/view`: the browser viewer's files.

use std::io::Read;

use axum::Router;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use emberline_daemon::Monitor;

/// One of the browser viewer's files.
#[derive(Clone, Copy)]
struct BundledFile {
    name: &'static str,
    /// The file's content, compressed.
    gzip: &'static [u8],
}

type Bundle = &'static [BundledFile];

/// The build script lists the files. There are none unless `scripts/build-web` ran before this crate was built.
const BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));
const PAGE: &str = "index.html";
/// The page that a build without the browser viewer shows in its place.
const NO_VIEWER: &str = include_str!("../../page/no-viewer.html");

pub(super) fn routes() -> Router<Monitor> {
    Router::new()
        .route("/view", get(view_page))
        .route("/view/", get(without_slash))
        .route("/view/{name}", get(view_file))
}

async fn view_page(State(monitor): State<Monitor>, request_headers: HeaderMap) -> Response {
    page(BUNDLE, monitor.advertised_port(), &request_headers)
}

async fn view_file(Path(name): Path<String>, request_headers: HeaderMap) -> Response {
    file(BUNDLE, &name, &request_headers)
}

/// The page's own links are relative, so that a proxy may serve it under any path.
async fn without_slash(RawQuery(query): RawQuery) -> Redirect {
    Redirect::temporary(&format!("../view?{}", query.unwrap_or_default()))
}

fn page(bundle: Bundle, udp_port: u16, request_headers: &HeaderMap) -> Response {
    if bundle.is_empty() {
        return (StatusCode::NOT_FOUND, Html(NO_VIEWER)).into_response();
    }
    // Only the page knows the name that it was reached by, so its policy names the UDP port on any host.
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; \
         connect-src 'self' https://*:{udp_port}; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    );
    ([(header::CONTENT_SECURITY_POLICY, policy)], file(bundle, PAGE, request_headers)).into_response()
}

fn file(bundle: Bundle, name: &str, request_headers: &HeaderMap) -> Response {
    let found = bundle.iter().find(|file| file.name == name);
    let Some((&BundledFile { gzip, .. }, media_type)) = found.zip(media_type(name)) else {
        return (StatusCode::NOT_FOUND, "the browser viewer has no such file\n").into_response();
    };
    // A gzip file ends with its content's checksum and length, which make a tag that costs no hashing.
    let tag = format!("W/\"{:016x}\"", gzip.last_chunk().copied().map_or(0, u64::from_be_bytes));
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::ETAG, &tag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::VARY, "accept-encoding"),
    ];
    if list_items(request_headers, header::IF_NONE_MATCH).any(|held_tag| held_tag == tag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    if list_items(request_headers, header::ACCEPT_ENCODING).any(accepts_gzip) {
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

fn media_type(file_name: &str) -> Option<&'static str> {
    let (_, extension) = file_name.rsplit_once('.')?;
    match extension {
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        "js" => Some("text/javascript; charset=utf-8"),
        "wasm" => Some("application/wasm"),
        _ => None,
    }
}

/// The items of a header that is a list with commas, and that may be given several times.
fn list_items(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let lists = headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    lists.flat_map(|list| list.split(',')).map(str::trim)
}

/// Whether one item of `Accept-Encoding` accepts gzip. A weight of zero refuses it.
fn accepts_gzip(coding: &str) -> bool {
    let (name, weight) = coding.split_once(';').unwrap_or((coding, ""));
    let is_refused = weight.trim().trim_start_matches("q=").parse() == Ok(0.0_f32);
    name.trim().eq_ignore_ascii_case("gzip") && !is_refused
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundle() -> Bundle {
        let mut gzip = Vec::new();
        flate2::read::GzEncoder::new(&b"page"[..], Default::default()).read_to_end(&mut gzip).unwrap();
        vec![BundledFile { name: PAGE, gzip: gzip.leak() }].leak()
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
            assert_eq!(body(response).await, if compressed { bundle[0].gzip } else { b"page" });
        }
        assert_eq!(file(bundle, "../index.html", &HeaderMap::new()).status(), StatusCode::NOT_FOUND);
    }

    #[test]
    fn a_file_that_is_held_is_not_sent_again_but_its_policy_follows_the_port() {
        let first = page(bundle(), 4700, &HeaderMap::new());
        let tag = first.headers()[header::ETAG].to_str().unwrap();
        let again = page(bundle(), 4800, &asking(header::IF_NONE_MATCH, tag));
        assert_eq!(again.status(), StatusCode::NOT_MODIFIED);
        assert!(again.headers()[header::CONTENT_SECURITY_POLICY].to_str().unwrap().contains("https://*:4800;"));
        assert_eq!(page(bundle(), 4700, &asking(header::IF_NONE_MATCH, "W/\"old\"")).status(), StatusCode::OK);
    }
}

//! The files of the dashboard's page, which are inside the binary.

use axum::Router;
use axum::http::header;
use axum::routing::get;
use emberline_daemon::Monitor;

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

struct PageFile {
    path: &'static str,
    media_type: &'static str,
    content: &'static str,
}

/// Embeds a file of the folder `page`, to be served under its own name.
macro_rules! page_file {
    ($name:literal, $media_type:expr) => {
        PageFile {
            path: concat!("/", $name),
            media_type: $media_type,
            content: include_str!(concat!("../../page/", $name)),
        }
    };
}

const FILES: &[PageFile] = &[
    PageFile { path: "/", ..page_file!("index.html", HTML) },
    page_file!("dashboard.css", "text/css; charset=utf-8"),
    page_file!("icon.svg", "image/svg+xml"),
    page_file!("api.js", SCRIPT),
    page_file!("chart.js", SCRIPT),
    page_file!("dom.js", SCRIPT),
    page_file!("format.js", SCRIPT),
    page_file!("main.js", SCRIPT),
    page_file!("overview.js", SCRIPT),
    page_file!("recordings.js", SCRIPT),
    page_file!("stage.js", SCRIPT),
    page_file!("tripwires.js", SCRIPT),
    page_file!("viewers.js", SCRIPT),
    page_file!("why.js", SCRIPT),
];

pub(super) fn routes() -> Router<Monitor> {
    let mut router = Router::new();
    for file in FILES {
        router = router.route(file.path, get(([(header::CONTENT_TYPE, file.media_type)], file.content)));
    }
    router
}

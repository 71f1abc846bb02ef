//! `emberline serve` on loopback, and the requests that tests make of it.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use super::folder::Folder;
use super::process::{Background, Finished};

/// A loopback address with a port that the system picks.
pub const FREE_PORT: &str = "127.0.0.1:0";

/// A daemon that is ready. Its state folder is `state`, within its own folder.
pub struct Daemon {
    pub process: Background,
    /// The URL of its stage `main`.
    pub url: String,
    /// The address and port of its dashboard.
    http_address: String,
    pub folder: Folder,
}

impl Daemon {
    /// Starts a daemon with the default settings, in an empty folder.
    pub fn plain() -> Self {
        Self::start(Folder::empty(), &[])
    }

    pub fn start(folder: Folder, flags: &[&str]) -> Self {
        Self::start_at(FREE_PORT, folder, flags)
    }

    /// Starts a daemon on the UDP address `listen`.
    pub fn start_at(listen: &str, folder: Folder, flags: &[&str]) -> Self {
        let mut command =
            folder.command(&["serve", "--listen", listen, "--http", FREE_PORT, "--state-dir", "state", "--json"]);
        Self::when_ready(Background::start(command.args(flags)), folder)
    }

    /// Waits for the line that `serve --json` prints when it is ready.
    pub fn when_ready(mut process: Background, folder: Folder) -> Self {
        let ready: Value = serde_json::from_str(&process.first_line()).unwrap();
        let http_address = ready["http"].as_str().unwrap().strip_prefix("http://").unwrap();
        assert!(http_address.starts_with("127.0.0.1:"), "{ready}");
        Self { process, url: ready["url"].as_str().unwrap().into(), http_address: http_address.into(), folder }
    }

    /// Reads and drops the daemon's log, so that it never fills its pipe.
    pub fn without_log(mut self) -> Self {
        let mut log = self.process.child.stderr.take().unwrap();
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        self
    }

    /// The URL of one of its stages.
    #[cfg(all(unix, feature = "viewer"))]
    pub fn stage_url(&self, name: &str) -> emberline_transport::Url {
        emberline_transport::Url { stage: name.into(), ..self.url.parse().unwrap() }
    }

    /// Plays lines of events to its stage `main`, with `emberline send`.
    pub fn send(&self, lines: &str) -> Finished {
        Finished::with_input(&mut self.folder.command(&["send", &self.url, "-"]), lines)
    }

    /// Whether it accepts a spawn of this effect.
    pub fn can_spawn(&self, effect: &str) -> bool {
        self.send(&json!({ "spawn": { "effect": effect } }).to_string()).status == 0
    }

    /// Mints a token with the daemon's keys. `flags` are more words for `emberline token`.
    pub fn mint_token(&self, flags: &str) -> String {
        self.folder.run_line(&format!("token --state-dir state {flags}")).stdout.trim().to_owned()
    }

    /// The value of a metric, whose name is given with its labels and without `emberline_`. One that is missing is 0.
    #[cfg(feature = "viewer")]
    pub fn metric(&self, name: &str) -> f64 {
        let prefix = format!("emberline_{name} ");
        let metrics = self.get("/metrics");
        metrics.lines().find_map(|line| line.strip_prefix(&prefix)?.parse().ok()).unwrap_or(0.0)
    }

    /// The whole HTTP response to a `GET` with an empty token.
    pub fn get(&self, path: &str) -> String {
        self.get_with_token(path, "")
    }

    pub fn get_with_token(&self, path: &str, token: &str) -> String {
        self.request(&format!("GET {path}"), &format!("Authorization: Bearer {token}"))
    }

    /// The whole HTTP response to a method and a path, as `GET /healthz`.
    pub fn request(&self, method_and_path: &str, headers: &str) -> String {
        let mut stream = TcpStream::connect(&self.http_address).unwrap();
        write!(stream, "{method_and_path} HTTP/1.0\r\n{headers}\r\n\r\n").unwrap();
        std::io::read_to_string(stream).unwrap()
    }
}

//! The `emberline` binary, run as its users run it.

#[cfg(all(unix, feature = "viewer"))]
mod cameras;
mod files;
#[cfg(all(target_os = "linux", feature = "viewer"))]
mod hardship;
mod importing;
mod kept;
mod recordings;
#[cfg(all(unix, feature = "viewer"))]
mod relays;
#[cfg(unix)]
mod reloading;
#[cfg(feature = "viewer")]
mod replacing;
mod serving;
mod settings;
#[cfg(feature = "viewer")]
mod viewing;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

const EXAMPLE: &str = include_str!("../../../docs/campfire.jsonl");

/// The command, in `folder`, with no display.
fn emberline(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_emberline"));
    command
        .current_dir(folder)
        .args(arguments)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("RUST_LOG")
        .env("EMBERLINE_CACHE_DIR", folder.join("cache"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    fn of(mut child: Child, input: &str) -> Self {
        // A command that fails early does not read its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    /// Standard output must be nothing but JSON lines.
    #[track_caller]
    fn json(&self) -> Vec<Value> {
        assert_eq!(self.status, 0, "{self:?}");
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn assert_fails(&self, status: i32, causes: &[&str]) {
        assert!(self.status == status && causes.iter().all(|cause| self.err.contains(cause)), "{self:?}");
    }
}

fn run(folder: &Path, arguments: &[&str]) -> Ran {
    Ran::of(emberline(folder, arguments).spawn().unwrap(), "")
}

/// Waits for a state. Only a broken build takes as long as the limit, however busy the machine is.
#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A child that is killed if a test fails first.
struct Running(Child);

impl Running {
    fn first_line(&mut self) -> String {
        BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().expect("it ended without a word").unwrap()
    }

    fn send_signal(&self, signal: &str) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -s {signal} {}", self.0.id())]).status().unwrap().success()
        );
    }

    /// Sends a signal by name, and returns the exit status.
    fn signal(&mut self, signal: &str) -> Option<i32> {
        self.send_signal(signal);
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// An X server, and its `DISPLAY`.
#[cfg(feature = "viewer")]
fn virtual_display() -> (Running, String) {
    let xvfb = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"])
        .stdout(Stdio::piped())
        .spawn();
    let mut xvfb = Running(xvfb.expect("Xvfb is not installed"));
    let display = format!(":{}", xvfb.first_line());
    (xvfb, display)
}

struct Served {
    daemon: Running,
    url: String,
    http: String,
    folder: TempDir,
}

fn serve_in(folder: TempDir, more: &[&str]) -> Served {
    serve_at("127.0.0.1:0", folder, more)
}

fn serve_at(listen: &str, folder: TempDir, more: &[&str]) -> Served {
    let arguments =
        [&["serve", "--listen", listen, "--http", "127.0.0.1:0", "--state-dir", "state", "--json"], more].concat();
    let mut daemon = Running(emberline(folder.path(), &arguments).spawn().unwrap());
    let ready: Value = serde_json::from_str(&daemon.first_line()).unwrap();
    assert!(ready["http"].as_str().unwrap().starts_with("http://127.0.0.1:"));
    Served {
        daemon,
        url: ready["url"].as_str().unwrap().into(),
        http: ready["http"].as_str().unwrap()["http://".len()..].into(),
        folder,
    }
}

fn serve() -> Served {
    serve_in(folder_with(&[]), &[])
}

impl Served {
    /// Its log is read and dropped, so that it never fills its pipe.
    fn without_log(mut self) -> Self {
        let mut log = self.daemon.0.stderr.take().unwrap();
        std::thread::spawn(move || std::io::copy(&mut log, &mut std::io::sink()));
        self
    }

    fn metric(&self, name: &str) -> f64 {
        self.get("/metrics", "")
            .lines()
            .find_map(|line| line.strip_prefix("emberline_")?.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
            .unwrap_or(0.0)
    }

    fn stage(&self, name: &str) -> emberline_transport::Url {
        emberline_transport::Url { stage: name.into(), ..self.url.parse().unwrap() }
    }

    fn get(&self, path: &str, token: &str) -> String {
        self.request(&format!("GET {path}"), &format!("Authorization: Bearer {token}"))
    }

    fn request(&self, request: &str, headers: &str) -> String {
        let mut stream = std::net::TcpStream::connect(&self.http).unwrap();
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n\r\n").unwrap();
        std::io::read_to_string(stream).unwrap()
    }

    fn send(&self, lines: &str) -> Ran {
        Ran::of(emberline(self.folder.path(), &["send", &self.url, "-"]).spawn().unwrap(), lines)
    }
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

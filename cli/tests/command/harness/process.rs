//! Child processes: those that have ended, and those that run beside a test.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStderr, Command};

use serde_json::Value;

/// What a command that has ended left behind.
#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Runs a command to its end, with no input.
    pub fn of(command: &mut Command) -> Self {
        Self::with_input(command, "")
    }

    /// Runs a command to its end, with `input` on its standard input.
    pub fn with_input(command: &mut Command, input: &str) -> Self {
        let mut child = command.spawn().unwrap();
        // A command that fails early does not read its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        Self::wait_for(child)
    }

    pub fn wait_for(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Every line of standard output. The command must have succeeded, and printed nothing but JSON.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.assert_succeeds();
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The first of [`Self::json_lines`].
    #[track_caller]
    pub fn json(&self) -> Value {
        self.json_lines().remove(0)
    }

    #[track_caller]
    pub fn assert_succeeds(&self) {
        assert_eq!(self.status, 0, "{self:?}");
    }

    /// Asserts that the command ended with `status`, and that standard error holds each of `causes`.
    #[track_caller]
    pub fn assert_fails(&self, status: i32, causes: &[&str]) {
        assert_eq!(self.status, status, "{self:?}");
        for cause in causes {
            assert!(self.stderr.contains(cause), "{cause:?} is not in {self:?}");
        }
    }
}

/// A child that runs beside a test, and is killed if the test ends first.
pub struct Background {
    pub child: Child,
}

impl Background {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot run {program:?}; is it installed? {error}"));
        Self { child }
    }

    /// Waits for the first line of standard output.
    pub fn first_line(&mut self) -> String {
        let mut lines = BufReader::new(self.child.stdout.as_mut().unwrap()).lines();
        lines.next().expect("it ended without a word").unwrap()
    }

    /// The lines of standard error, as they come. It can be called once.
    pub fn log_lines(&mut self) -> Lines<BufReader<ChildStderr>> {
        BufReader::new(self.child.stderr.take().unwrap()).lines()
    }

    /// All of standard error, once the child has ended.
    pub fn whole_log(&mut self) -> String {
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }

    /// Sends a signal by name, as `TERM`.
    pub fn send_signal(&self, signal: &str) {
        let kill = format!("kill -s {signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Sends a signal by name, waits for the child to end, and returns its exit status.
    pub fn stop_with(&mut self, signal: &str) -> Option<i32> {
        self.send_signal(signal);
        self.child.wait().unwrap().code()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// An X server with no screen.
#[cfg(feature = "viewer")]
pub struct VirtualDisplay {
    pub server: Background,
    /// The value of `DISPLAY` that leads to it.
    pub name: String,
}

#[cfg(feature = "viewer")]
impl VirtualDisplay {
    pub fn start() -> Self {
        let mut command = Command::new("Xvfb");
        // With `-displayfd`, it picks a free display and prints its number.
        command.args(["-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"]);
        let mut server = Background::start(command.stdout(std::process::Stdio::piped()));
        let name = format!(":{}", server.first_line());
        Self { server, name }
    }
}

"""What the Python tests share: a way to run commands, and a real daemon from the workspace's debug build."""

import json
import re
import subprocess
import time
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = ROOT / "target/debug/emberline"
ARENA = ROOT / "sdk/python/arena"

# The longest that a command may take. Some of them compile a part of the workspace.
COMMAND_SECONDS_MAX = 900


def run(*command, **options):
    """Runs a command, which must succeed, and returns what it printed."""
    done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=COMMAND_SECONDS_MAX, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def poll_until_true(poll, seconds_max, pause_seconds):
    """Calls `poll` until it gives a truthy value, and returns that."""
    deadline = time.monotonic() + seconds_max
    while not (value := poll()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause_seconds)
    return value


def manual_blocks(page, language):
    """Returns the text of each of a page's code blocks in a language."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


class Daemon:
    """A running daemon that asks for tokens."""

    def __init__(self, ready, state):
        """`ready` is the JSON that the daemon printed when it started, and `state` is its state folder."""
        self.address = ready["url"]
        self.http = ready["http"].rstrip("/")
        self.state = state

    def token(self, role):
        """Makes a token of a role."""
        return run(BINARY, "token", "--role", role, "--state-dir", self.state).strip()

    def url(self, role):
        """Returns the default stage's URL, with a token of a role."""
        return f"{self.address}&token={self.token(role)}"

    def metric(self, name):
        """Returns a metric's value. Its name has its labels, and no `emberline_`."""
        request = Request(f"{self.http}/metrics", headers={"Authorization": f"Bearer {self.token('operate')}"})
        with urlopen(request) as response:
            values = dict(line.rsplit(" ", 1) for line in response.read().decode().splitlines())
        return float(values[f"emberline_{name}"])

    def view_summary(self):
        """Runs a headless viewer for two seconds, and returns its counters."""
        flags = ["--headless", "--seconds", "2", "--size", "160x90", "--json"]
        return json.loads(run(BINARY, "view", self.url("view"), *flags))


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    """Starts a daemon on free ports of loopback, with the example game's library. The test works in its own folder."""
    monkeypatch.setenv("EMBERLINE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    addresses = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    command = [BINARY, "serve", *addresses, "--state-dir", "state", "--tokens", "required", "--json"]
    command += ["--effects", ARENA / "art"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            ready = json.loads(process.stdout.readline())
            yield Daemon(ready, tmp_path / "state")
        finally:
            process.terminate()

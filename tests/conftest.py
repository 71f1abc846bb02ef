"""A real daemon that asks for tokens, from the workspace's debug build."""

import json
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = ROOT / "target/debug/emberline"


def run(*command, **options):
    done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Daemon:
    def __init__(self, ready, state):
        self.address, self.http, self.state = ready["url"], ready["http"].rstrip("/"), state

    def token(self, role):
        return run(BINARY, "token", "--role", role, "--state-dir", self.state).strip()

    def url(self, role):
        return f"{self.address}&token={self.token(role)}"

    def drawn(self):
        arguments = ["--headless", "--seconds", "2", "--size", "160x90", "--json"]
        return json.loads(run(BINARY, "view", self.url("view"), *arguments))


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBERLINE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    addresses = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    command = [BINARY, "serve", *addresses, "--state-dir", "state", "--tokens", "required", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield Daemon(json.loads(process.stdout.readline()), tmp_path / "state")
        finally:
            process.terminate()

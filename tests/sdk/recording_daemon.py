"""A daemon that can be restarted, and that can say which events it has taken."""

import json
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from conftest import ARENA, BINARY, run

TYPED_CALLS = Path(__file__).with_name("typed_calls.jsonl")

# A program that has not ended by then is taken to hang.
PROGRAM_SECONDS_MAX = 60


class RecordingDaemon:
    """A running daemon on loopback, with the example game's library."""

    def __init__(self, folder):
        self.folder = folder
        self.start("127.0.0.1:0")

    def start(self, address):
        command = [BINARY, "serve", "--listen", address, "--http", "127.0.0.1:0", "--json", "--effects", ARENA / "art"]
        command += ["--state-dir", self.folder / "state", "--record", self.folder / "recordings"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        self.url = json.loads(self.process.stdout.readline())["url"]

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            self.process.communicate()

    def run_across_restart(self, *command, **options):
        """Runs a program with the URL, and returns the lines that it prints.

        The daemon stops when the program prints `stop the daemon`, and starts again at `start the daemon`.
        """
        limited = ["timeout", str(PROGRAM_SECONDS_MAX), *command, self.url]
        lines = []
        with subprocess.Popen(limited, stdout=subprocess.PIPE, text=True, **options) as program:
            for line in program.stdout:
                if line == "stop the daemon\n":
                    self.stop()
                elif line == "start the daemon\n":
                    self.start(urlsplit(self.url).netloc)
                else:
                    lines.append(line.rstrip())
        assert program.returncode == 0, lines
        return lines

    def recorded_events(self, stage):
        """Returns the events that a stage took, without their times. The daemon must have stopped."""
        [recording] = (self.folder / "recordings").glob(f"{stage}-*.mcap")
        exported = self.folder / f"{stage}.jsonl"
        run(BINARY, "recording", "export", recording, "--out", exported)
        events = [json.loads(line) for line in exported.read_text().splitlines()]
        return [{kind: keys for kind, keys in event.items() if kind != "at"} for event in events]

    def assert_took_the_typed_calls(self):
        """Checks that the default stage has taken just what `emberline send` makes of `typed_calls.jsonl`."""
        run(BINARY, "send", urlsplit(self.url)._replace(path="/expected").geturl(), TYPED_CALLS)
        self.stop()

        expected = self.recorded_events("expected")
        lines = TYPED_CALLS.read_text().splitlines()
        assert [list(event) for event in expected] == [list(json.loads(line)) for line in lines]
        assert self.recorded_events("main") == expected

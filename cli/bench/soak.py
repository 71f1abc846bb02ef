"""Churns a daemon's viewers, events, stages and library on loopback, and fails if its memory grows. Linux only.

Usage: python3 cli/bench/soak.py PROGRAM [MINUTES]
"""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DEFAULT_MINUTES = 30
EFFECTS = ["campfire", "explosion", "fireworks", "fountain", "mage", "portal", "sparks", "edited"]
INSTANCES = 24
VIEWERS = 10
# `crowd` settles for 2 s first, so a round takes about 3 s.
WATCHING_SECONDS = 1
# Beside the stage `main`, each round plays on a passing stage, which is closed after this many rounds.
ROUNDS_PER_STAGE = 7
# The run is reported in this many equal parts.
PARTS = 6
# The last part may take this many times the memory of the second. The first is the warm-up.
GROWTH_MAX = 1.1


def replace_instances(program: str, url: str, then_close: bool) -> None:
    """Clears a stage, and spawns its instances again in new places."""
    events: list[object] = [{"clear": {}}]
    for instance_id in range(1, INSTANCES + 1):
        effect = EFFECTS[instance_id % len(EFFECTS)]
        events.append({"spawn": {"id": instance_id, "effect": effect, "position": [random.uniform(-9, 9), 0, 0]}})
    if then_close:
        events.append({"close_stage": {}})
    lines = "\n".join(json.dumps(event) for event in events)
    subprocess.run([program, "send", url, "-"], input=lines, text=True, check=True, capture_output=True)


def play_round(program: str, url: str, effect_file: Path, round_number: int) -> None:
    """Edits an effect, replaces each instance of two stages, and has a crowd come to one and go."""
    rate = 100 + round_number % 100
    size = 0.1 + round_number * 1e-4
    effect_file.write_text(f"version = 1\n[[emitter]]\nemit.rate = {rate}\nbirth.size = {size}")

    passing_url = url.replace("/main", f"/match-{round_number // ROUNDS_PER_STAGE}")
    is_last_round_of_stage = (round_number + 1) % ROUNDS_PER_STAGE == 0
    replace_instances(program, url, then_close=False)
    replace_instances(program, passing_url, then_close=is_last_round_of_stage)

    crowd = [program, "crowd", url, "--viewers", str(VIEWERS), "--seconds", str(WATCHING_SECONDS)]
    subprocess.run(crowd, check=True, capture_output=True)


def resident_mebibytes(process_id: int) -> float:
    status = Path(f"/proc/{process_id}/status").read_text()
    kibibytes = int(re.findall(r"VmRSS:\s+(\d+)", status)[0])
    return kibibytes / 1024


def soak(program: str, minutes: float, folder: Path) -> list[float]:
    """Runs a daemon in `folder`, and returns its resident mebibytes after each round."""
    effect_file = folder / "fx/edited.toml"
    effect_file.parent.mkdir()
    effect_file.write_text("version = 1\n[[emitter]]\nemit.rate = 1")
    flags = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--state-dir", "state", "--effects", "fx", "--json"]
    samples: list[float] = []
    with subprocess.Popen([program, "serve", *flags], cwd=folder, stdout=subprocess.PIPE) as daemon:
        try:
            assert daemon.stdout
            url = json.loads(daemon.stdout.readline())["url"]
            deadline = time.monotonic() + 60 * minutes
            while time.monotonic() < deadline:
                play_round(program, url, effect_file, round_number=len(samples))
                samples.append(resident_mebibytes(daemon.pid))
        finally:
            daemon.terminate()
    return samples


def median_of_each_part(samples: list[float]) -> list[float]:
    medians = []
    for part in range(PARTS):
        start = len(samples) * part // PARTS
        end = len(samples) * (part + 1) // PARTS
        medians.append(statistics.median(samples[start:end]))
    return medians


def main() -> int:
    program = str(Path(sys.argv[1]).resolve())
    minutes = float(sys.argv[2]) if len(sys.argv) > 2 else DEFAULT_MINUTES
    with tempfile.TemporaryDirectory() as scratch:
        samples = soak(program, minutes, Path(scratch))
    medians = median_of_each_part(samples)
    print(json.dumps({"rounds": len(samples), "resident_mebibytes_by_sixth": medians}))
    has_grown = medians[-1] > GROWTH_MAX * medians[1]
    return 1 if has_grown else 0


if __name__ == "__main__":
    sys.exit(main())

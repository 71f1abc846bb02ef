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

EFFECTS = ["campfire", "explosion", "fireworks", "fountain", "mage", "portal", "sparks", "edited"]
ROUND_SECONDS, VIEWERS, ROUNDS_PER_STAGE = 3, 10, 7
GROWTH_MAX = 1.1


def churn(program: str, url: str, effect: Path, nth: int) -> None:
    """Edits an effect, replaces each instance of two stages, and has a crowd come to one and go."""
    effect.write_text(f"version = 1\n[[emitter]]\nemit.rate = {100 + nth % 100}\nbirth.size = {0.1 + nth * 1e-4}")
    passing = url.replace("/main", f"/match-{nth // ROUNDS_PER_STAGE}")
    for stage in [url, passing]:
        spawns = [
            {"spawn": {"id": key, "effect": EFFECTS[key % len(EFFECTS)], "position": [random.uniform(-9, 9), 0, 0]}}
            for key in range(1, 25)
        ]
        closing: list[object] = [{"close_stage": {}}] * (stage == passing and (nth + 1) % ROUNDS_PER_STAGE == 0)
        lines = "\n".join(json.dumps(event) for event in [{"clear": {}}, *spawns, *closing])
        subprocess.run([program, "send", stage, "-"], input=lines, text=True, check=True, capture_output=True)
    crowd = [program, "crowd", url, "--viewers", str(VIEWERS), "--seconds", str(ROUND_SECONDS - 2)]
    subprocess.run(crowd, check=True, capture_output=True)


def soak(program: str, minutes: float, folder: Path) -> list[float]:
    """Resident mebibytes after each round."""
    (folder / "fx").mkdir()
    (effect := folder / "fx/edited.toml").write_text("version = 1\n[[emitter]]\nemit.rate = 1")
    flags = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--state-dir", "state", "--effects", "fx", "--json"]
    samples: list[float] = []
    with subprocess.Popen([program, "serve", *flags], cwd=folder, stdout=subprocess.PIPE) as daemon:
        try:
            assert daemon.stdout
            url, end = json.loads(daemon.stdout.readline())["url"], time.monotonic() + 60 * minutes
            while time.monotonic() < end:
                churn(program, url, effect, len(samples))
                status = Path(f"/proc/{daemon.pid}/status").read_text()
                samples.append(int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024)
        finally:
            daemon.terminate()
    return samples


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rounds = soak(str(Path(sys.argv[1]).resolve()), float(sys.argv[2]) if sys.argv[2:] else 30, Path(scratch))
    sixths = [statistics.median(rounds[len(rounds) * nth // 6 : len(rounds) * (nth + 1) // 6]) for nth in range(6)]
    print(json.dumps({"rounds": len(rounds), "resident_mebibytes_by_sixth": sixths}))
    sys.exit(sixths[-1] > GROWTH_MAX * sixths[1])

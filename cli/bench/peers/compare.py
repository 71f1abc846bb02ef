"""Measures Emberline and its outside peers in one run. Prints JSON, and saves a plot. `scripts/peers` sets it up."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import panda
import video
from matplotlib import pyplot

HERE = Path(__file__).parent
EMBER, PEER = "#d9480f", "#74808c"


def figures(*command: str | Path) -> Any:
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout or "null")


def measure(program: str, meshopt: str, folder: Path) -> dict[str, Any]:
    peers = {"quarks.core": figures("node", HERE / "quarks.js")}
    peers["Panda3D"] = {"ballistic": panda.measure(1), "plaza": panda.measure(5)}
    sim = figures(program, "bench", "sim", "--scale", "10", "--json")
    if any(abs(run["particles"] / sim["particles"] - 1) > 0.05 for peer in peers.values() for run in peer.values()):
        sys.exit(f"a peer has the wrong number of particles: {peers}")
    figures(program, "bench", "inputs", "--out", folder)
    decibels = video.psnr(folder, *video.RAW, folder / "stream.rgba")
    curves = {pixels: video.curve(folder, pixels) for pixels in ["yuv420p", "yuv444p"]}
    return {
        "sim": sim,
        "peers": peers,
        "wire": figures(program, "bench", "wire", "--json"),
        "meshopt_bits_per_particle_tick": figures(meshopt, folder / "instances.bin"),
        "psnr": decibels,
        "x264": curves,
        "x264_kilobits_at_that_psnr": {pixels: video.rate_at(points, decibels) for pixels, points in curves.items()},
    }


def plot(found: dict[str, Any], path: str) -> None:
    figure, (time, bits, pictures) = pyplot.subplots(1, 3, figsize=(13, 3.4), layout="constrained")
    sim, wire = found["sim"], found["wire"]
    times = {"Emberline": sim["ns_per_particle_tick"], "scalar reference": sim["reference_ns_per_particle_tick"]}
    times |= {name: peer["plaza"]["ns_per_particle_tick"] for name, peer in found["peers"].items()}
    sizes = {
        "Emberline": wire["bits_per_particle_tick"],
        "delta and zstd": wire["baseline_bits_per_particle_tick"],
        "meshoptimizer": found["meshopt_bits_per_particle_tick"],
    }
    for axes, bars, title in [(time, times, "ns a particle-tick"), (bits, sizes, "bits a particle-tick")]:
        drawn = axes.barh(list(bars), list(bars.values()), color=[EMBER] + [PEER] * (len(bars) - 1))
        axes.bar_label(drawn, fmt="%.3g", padding=3)
        axes.invert_yaxis()
        axes.margins(x=0.15)
        axes.set_title(title)
    for (pixels, points), line in zip(found["x264"].items(), ["o--", "o-"], strict=True):
        pictures.semilogx(*zip(*points, strict=True), line, color=PEER, label=f"x264, {pixels}")
    pictures.semilogx(wire["kilobits_per_second"], found["psnr"], "D", color=EMBER, label="Emberline")
    pictures.set(title="PSNR in dB, by kbit/s")
    pictures.legend()
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        result = measure(sys.argv[1], sys.argv[2], Path(scratch))
    print(json.dumps(result, indent=1))
    plot(result, sys.argv[3])

"""Measures Emberline and its outside peers in one run. Prints JSON, and saves a plot. `scripts/peers` sets it up.

Usage: python3 compare.py EMBERLINE MESHOPT PLOT
"""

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
EMBERLINE_COLOR = "#d9480f"
PEER_COLOR = "#74808c"
# Times are comparable only if a peer's particle count is within this fraction of Emberline's.
PARTICLE_COUNT_TOLERANCE = 0.05
# The pixel formats that x264 is measured in, each with the style of its line in the plot.
LINE_STYLES = {"yuv420p": "o--", "yuv444p": "o-"}


def run_for_json(*command: str | Path) -> Any:
    """Runs a program, and returns the JSON that it prints, or None if it prints nothing."""
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output) if output else None


def check_particle_counts(peers: dict[str, Any], expected: float) -> None:
    for scenes in peers.values():
        for result in scenes.values():
            if abs(result["particles"] / expected - 1) > PARTICLE_COUNT_TOLERANCE:
                sys.exit(f"a peer has the wrong number of particles: {peers}")


def measure(emberline: str, meshopt: str, folder: Path) -> dict[str, Any]:
    peers = {
        "quarks.core": run_for_json("node", HERE / "quarks.js"),
        "Panda3D": {"ballistic": panda.measure(motion_count=1), "plaza": panda.measure(motion_count=5)},
    }
    sim = run_for_json(emberline, "bench", "sim", "--scale", "10", "--json")
    check_particle_counts(peers, sim["particles"])

    run_for_json(emberline, "bench", "inputs", "--out", folder)
    decibels = video.psnr(folder, *video.RAW_INPUT, folder / "stream.rgba")
    curves = {pixel_format: video.curve(folder, pixel_format) for pixel_format in LINE_STYLES}
    rates = {pixel_format: video.rate_at(points, decibels) for pixel_format, points in curves.items()}
    return {
        "sim": sim,
        "peers": peers,
        "wire": run_for_json(emberline, "bench", "wire", "--json"),
        "meshopt_bits_per_particle_tick": run_for_json(meshopt, folder / "instances.bin"),
        "psnr": decibels,
        "x264": curves,
        "x264_kilobits_at_that_psnr": rates,
    }


def plot_bars(axes: Any, title: str, values: dict[str, float]) -> None:
    """Draws one bar for each value. The first is Emberline's."""
    colors = [EMBERLINE_COLOR] + [PEER_COLOR] * (len(values) - 1)
    bars = axes.barh(list(values), list(values.values()), color=colors)
    axes.bar_label(bars, fmt="%.3g", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set_title(title)


def plot_picture_quality(axes: Any, results: dict[str, Any]) -> None:
    for pixel_format, points in results["x264"].items():
        rates = [point.kilobits_per_second for point in points]
        decibels = [point.decibels for point in points]
        axes.semilogx(rates, decibels, LINE_STYLES[pixel_format], color=PEER_COLOR, label=f"x264, {pixel_format}")
    stream_rate = results["wire"]["kilobits_per_second"]
    axes.semilogx(stream_rate, results["psnr"], "D", color=EMBERLINE_COLOR, label="Emberline")
    axes.set(title="PSNR in dB, by kbit/s")
    axes.legend()


def plot(results: dict[str, Any], path: str) -> None:
    times = {
        "Emberline": results["sim"]["ns_per_particle_tick"],
        "scalar reference": results["sim"]["reference_ns_per_particle_tick"],
    }
    for name, scenes in results["peers"].items():
        times[name] = scenes["plaza"]["ns_per_particle_tick"]
    sizes = {
        "Emberline": results["wire"]["bits_per_particle_tick"],
        "delta and zstd": results["wire"]["baseline_bits_per_particle_tick"],
        "meshoptimizer": results["meshopt_bits_per_particle_tick"],
    }

    chart, (time_axes, size_axes, quality_axes) = pyplot.subplots(1, 3, figsize=(13, 3.4), layout="constrained")
    plot_bars(time_axes, "ns a particle-tick", times)
    plot_bars(size_axes, "bits a particle-tick", sizes)
    plot_picture_quality(quality_axes, results)
    chart.savefig(path, dpi=90)


def main() -> None:
    emberline, meshopt, plot_path = sys.argv[1:4]
    with tempfile.TemporaryDirectory() as scratch:
        results = measure(emberline, meshopt, Path(scratch))
    print(json.dumps(results, indent=1))
    plot(results, plot_path)


if __name__ == "__main__":
    main()

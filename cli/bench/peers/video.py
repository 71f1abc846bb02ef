"""The pictures of `bench inputs` through x264, as PSNR against bit rate."""

import math
import re
import subprocess
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

# The length of the files that `bench inputs` writes.
SECONDS = 2
# The options that go before the path of such a file.
RAW_INPUT = ["-f", "rawvideo", "-pixel_format", "rgba", "-video_size", "1920x1080", "-framerate", "60", "-i"]
# The constant rate factors that x264 is run at, from the lowest quality to the highest.
RATE_FACTORS = [36, 30, 24, 18, 12, 6, 1]


class Point(NamedTuple):
    """The size and the quality of one encoding."""

    kilobits_per_second: float
    decibels: float


def ffmpeg(*arguments: str | Path) -> str:
    """Runs ffmpeg, and returns its log."""
    return subprocess.run(["ffmpeg", "-y", *arguments], check=True, capture_output=True, text=True).stderr


def psnr(folder: Path, *input_arguments: str | Path) -> float:
    """The PSNR of an input against the exact pictures, over the red, green and blue of all frames."""
    # Both inputs are renumbered, so that their frames are paired in order whatever their time stamps.
    prepare = "format=gbrp,settb=1/60,setpts=N"
    graph = f"[0]{prepare}[seen];[1]{prepare}[exact];[seen][exact]psnr"
    log = ffmpeg(*input_arguments, *RAW_INPUT, folder / "exact.rgba", "-lavfi", graph, "-f", "null", "-")
    return float(re.findall(r"average:(\S+)", log)[-1])


def curve(folder: Path, pixel_format: str) -> list[Point]:
    """Encodes the exact pictures at each quality."""
    video = folder / "video.h264"
    points = []
    for rate_factor in RATE_FACTORS:
        codec = ["-c:v", "libx264", "-preset", "veryfast", "-tune", "zerolatency", "-crf", str(rate_factor)]
        ffmpeg(*RAW_INPUT, folder / "exact.rgba", *codec, "-pix_fmt", pixel_format, video)
        kilobits = video.stat().st_size * 8e-3
        points.append(Point(kilobits / SECONDS, psnr(folder, "-i", video)))
    return points


def rate_at(points: list[Point], decibels: float) -> float | None:
    """The rate that gives a quality, interpolated on a logarithmic scale. It is None if the curve misses it."""
    for low, high in pairwise(points):
        if low.decibels <= decibels <= high.decibels:
            along = (decibels - low.decibels) / (high.decibels - low.decibels)
            return low.kilobits_per_second * math.pow(high.kilobits_per_second / low.kilobits_per_second, along)
    return None

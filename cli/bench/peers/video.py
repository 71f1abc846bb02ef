"""The pictures of `bench inputs` through x264, as PSNR against bit rate."""

import math
import re
import subprocess
from itertools import pairwise
from pathlib import Path

SECONDS = 2
RAW = ["-f", "rawvideo", "-pixel_format", "rgba", "-video_size", "1920x1080", "-framerate", "60", "-i"]
QUALITIES = [36, 30, 24, 18, 12, 6, 1]


def ffmpeg(*arguments: str | Path) -> str:
    return subprocess.run(["ffmpeg", "-y", *arguments], check=True, capture_output=True, text=True).stderr


def psnr(folder: Path, *source: str | Path) -> float:
    """Over red, green and blue of all frames, against the exact pictures."""
    planes = "format=gbrp,settb=1/60,setpts=N"
    graph = f"[0]{planes}[seen];[1]{planes}[exact];[seen][exact]psnr"
    log = ffmpeg(*source, *RAW, folder / "exact.rgba", "-lavfi", graph, "-f", "null", "-")
    return float(re.findall(r"average:(\S+)", log)[-1])


def curve(folder: Path, pixels: str) -> list[tuple[float, float]]:
    """Kilobits a second and decibels, for each quality."""
    points, video = [], folder / "video.h264"
    for quality in QUALITIES:
        codec = ["-c:v", "libx264", "-preset", "veryfast", "-tune", "zerolatency", "-crf", str(quality)]
        ffmpeg(*RAW, folder / "exact.rgba", *codec, "-pix_fmt", pixels, video)
        points.append((video.stat().st_size * 8e-3 / SECONDS, psnr(folder, "-i", video)))
    return points


def rate_at(points: list[tuple[float, float]], decibels: float) -> float | None:
    """Interpolated on a logarithmic scale; none if the curve does not pass through that quality."""
    for (low_rate, low), (high_rate, high) in pairwise(points):
        if low <= decibels <= high:
            return low_rate * math.pow(high_rate / low_rate, (decibels - low) / (high - low))
    return None

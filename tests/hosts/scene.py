"""A still moment that the native viewer and a host draw alike, and the comparison of their pictures.

The scene is played once and recorded, and its last tick is cut out as a recording of its own. A viewer of that stays at
the one tick. The wall and the background are batches in layers that only the native viewer asks for, so a host must
draw its own.

| variable | meaning |
| --- | --- |
| `EMBERLINE` | the executable, in place of the debug build's |
| `EMBERLINE_HOST_EFFECTS`, `EMBERLINE_HOST_EVENTS` | another library, and the events to play with it |
| `EMBERLINE_HOST_SECONDS` | how much of the events is played before the still moment |
| `EMBERLINE_HOST_PICTURES` | a folder that gets a copy of each picture that is compared, and of the reference |
"""

import json
import math
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from conftest import BINARY, run
from PIL import Image, ImageChops, ImageStat

HERE = Path(__file__).resolve().parent
EMBERLINE = Path(os.environ.get("EMBERLINE", BINARY))
EFFECTS = Path(os.environ.get("EMBERLINE_HOST_EFFECTS", HERE / "effects"))
EVENTS = Path(os.environ.get("EMBERLINE_HOST_EVENTS", HERE / "scene.jsonl"))
SECONDS = float(os.environ.get("EMBERLINE_HOST_SECONDS", "2"))

WIDTH, HEIGHT = 480, 270

# The camera looks along −Z and down at its target. Its angle of view is the native viewer's.
TARGET = (0.0, 1.0, 0.0)
DISTANCE = 16.0
PITCH_DEGREES = 17
PITCH = math.radians(PITCH_DEGREES)
FOV_Y = math.radians(45)
EYE = (TARGET[0], TARGET[1] + DISTANCE * math.sin(PITCH), TARGET[2] + DISTANCE * math.cos(PITCH))

# The wall is an upright rectangle that faces the camera, unlit and unfogged. Both colours are sRGB bytes.
WALL_X = (-3.0, 0.0)
WALL_Y = (0.0, 4.0)
WALL_Z = 4.0
WALL_COLOR = (112, 96, 80)
BACKGROUND_COLOR = (48, 64, 88)

# The native viewer's background is a rectangle that fills the picture from behind all the effects.
BACKGROUND_Z = -60.0
BACKGROUND_HALF_SIDE = 100.0
BACKGROUND_LAYER, WALL_LAYER, PAINTED_WALL_LAYER = 1, 2, 3
# Solid shapes take this sort bias, so that they are drawn before all effects.
SOLID_SORT_BIAS = -50_000
# The scene's events start this long after the wall's, which leaves a moment with no effects.
EMPTY_SECONDS = 0.2

# A pixel is wrong if one of its channels differs by more than this, out of 255.
WRONG_LEVELS = 16


@dataclass(frozen=True)
class Difference:
    """How far two pictures are apart, or how far they may be."""

    mean: float
    """The mean absolute difference of all channels, out of 255."""
    wrong_share: float
    """The share of the pixels that are wrong."""

    @classmethod
    def between(cls, first, second):
        """Compares two picture files."""
        pictures = [Image.open(path).convert("RGB") for path in (first, second)]
        assert pictures[0].size == pictures[1].size
        difference = ImageChops.difference(*pictures)
        red, green, blue = difference.split()
        counts = ImageChops.lighter(ImageChops.lighter(red, green), blue).histogram()
        return cls(sum(ImageStat.Stat(difference).mean) / 3, sum(counts[WRONG_LEVELS + 1 :]) / sum(counts))

    def is_within(self, tolerance):
        return self.mean <= tolerance.mean and self.wrong_share <= tolerance.wrong_share

    def __str__(self):
        return f"a mean of {self.mean:.3f} levels, with {self.wrong_share:.3%} of pixels off by over {WRONG_LEVELS}"


# This is for a host that blends gamma-encoded colour and has one sample a pixel, as the native viewer does.
TOLERANCE = Difference(mean=0.25, wrong_share=0.002)


def rectangle(layer, xs, ys, z, color, **keys):
    """Returns the event for an upright rectangle in a layer."""
    corners = [[xs[0], ys[1], z], [xs[1], ys[1], z], [xs[1], ys[0], z], [xs[0], ys[0], z]]
    colors = [[channel / 255 for channel in color] + [1]]
    batch = {"id": 1_000_000 + layer, "layer": layer, "quads": corners, "colors": colors, "blend": "opaque"}
    return {"at": 0, "batch": {**batch, "sort_bias": SOLID_SORT_BIAS, **keys}}


def all_events():
    """Returns the events of the wall and the background, and then the scene's own up to the still moment."""
    sides = (-BACKGROUND_HALF_SIDE, BACKGROUND_HALF_SIDE)
    events = [
        {"at": 0, "ground": {"height": None}},
        rectangle(BACKGROUND_LAYER, sides, sides, BACKGROUND_Z, BACKGROUND_COLOR, sort_bias=SOLID_SORT_BIAS - 1000),
        rectangle(WALL_LAYER, WALL_X, WALL_Y, WALL_Z, WALL_COLOR),
        rectangle(PAINTED_WALL_LAYER, WALL_X, WALL_Y, WALL_Z, WALL_COLOR, depth_write=False),
        {"at": EMPTY_SECONDS / 2, "marker": {"label": "empty"}},
    ]
    at = 0
    for line in EVENTS.read_text().splitlines():
        event = json.loads(line)
        at = event.get("at", at)
        if at < SECONDS:
            events.append({**event, "at": EMPTY_SECONDS + at})
    end = EMPTY_SECONDS + SECONDS
    return [*events, {"at": end, "marker": {"label": "still"}}, {"at": end + EMPTY_SECONDS, "close_stage": {}}]


def start_daemon(state, *flags, library=EFFECTS, listen="127.0.0.1:0", http="127.0.0.1:0"):
    """Starts a daemon. Returns its process, and the JSON that it prints once it is ready."""
    command = [EMBERLINE, "serve", "--listen", listen, "--http", http, "--state-dir", state, "--json"]
    process = subprocess.Popen([*command, "--effects", library, *flags], stdout=subprocess.PIPE)
    ready = process.stdout.readline()
    assert ready, f"the daemon did not start; `emberline check {library}` may say why"
    return process, json.loads(ready)


def stop_daemon(process):
    process.terminate()
    process.communicate()


class Scene:
    """The scene's recordings, and the native viewer's pictures of them."""

    def __init__(self, folder):
        self.folder = folder
        self.recordings = folder / "recordings"
        self.recordings.mkdir()
        moving = self.record()
        still = self.cut(moving, "still")
        self.reference = self.draw(still, WALL_LAYER, "reference")
        self.unoccluded = self.draw(still, PAINTED_WALL_LAYER, "unoccluded")
        self.empty = self.draw(self.cut(moving, "empty"), WALL_LAYER, "empty")

    def record(self):
        events = self.folder / "events.jsonl"
        events.write_text("".join(json.dumps(event) + "\n" for event in all_events()))
        process, ready = start_daemon(self.folder / "state", "--record", self.folder)
        try:
            run(EMBERLINE, "send", ready["url"], events)
        finally:
            stop_daemon(process)
        [recording] = self.folder.glob("*.mcap")
        return recording.rename(self.recordings / "moving.mcap")

    def cut(self, recording, marker):
        """Makes a recording of a marker's one tick."""
        part = self.recordings / f"{marker}.mcap"
        markers = json.loads(run(EMBERLINE, "recording", "info", recording, "--json"))["markers"]
        [when] = [str(found["seconds"]) for found in markers if found["label"] == marker]
        run(EMBERLINE, "recording", "cut", recording, "--from", when, "--to", when, "--out", part)
        return part

    def draw(self, recording, wall_layer, name):
        picture = self.folder / f"{name}.png"
        layers = ["--layers", f"{BACKGROUND_LAYER},{wall_layer}"]
        run(EMBERLINE, "replay", recording, *native_flags(), *layers, "--paused", "--screenshot", picture)
        return picture

    def assert_matches(self, picture, tolerance=TOLERANCE):
        """Checks a host's picture against the native viewer's, and returns their difference.

        It also checks that the tolerance would fail a picture with no effects, and one whose wall hides none.
        """
        if kept := os.environ.get("EMBERLINE_HOST_PICTURES"):
            Path(kept).mkdir(parents=True, exist_ok=True)
            for path in (picture, self.reference):
                shutil.copy(path, kept)
        for wrong in (self.empty, self.unoccluded):
            control = Difference.between(wrong, self.reference)
            assert not control.is_within(tolerance), f"the tolerance lets {wrong.name} pass, at {control}"
        difference = Difference.between(picture, self.reference)
        print(f"{Path(picture).name} differs from the native viewer's by {difference}")
        assert difference.is_within(tolerance), f"{picture} differs from {self.reference} by {difference}"
        return difference


def native_flags():
    """The flags with which the native viewer draws as a host does."""
    camera = ["--look-at", ",".join(map(str, TARGET)), "--distance", str(DISTANCE), "--pitch", str(PITCH_DEGREES)]
    return ["--headless", "--size", f"{WIDTH}x{HEIGHT}", "--bloom", "0", *camera]


class SceneDaemon:
    """A daemon on loopback that serves the scene's recordings, and live stages with its library."""

    def __init__(self, scene, state, flags):
        self.state = state
        self.flags = ["--replay", scene.recordings, *flags]
        self.process, ready = start_daemon(state, *self.flags)
        self.http = ready["http"].rstrip("/")
        self.live_url = ready["url"]
        self.still_url = self.url("still.mcap")
        self.moving_url = self.url("moving.mcap")

    def url(self, stage):
        return urlsplit(self.live_url)._replace(path=f"/{stage}").geturl()

    def send(self, *events, stage="main"):
        """Sends events to a live stage."""
        run(EMBERLINE, "send", self.url(stage), "-", input="".join(json.dumps(event) + "\n" for event in events))

    def stop(self):
        if self.process.returncode is None:
            stop_daemon(self.process)

    def start(self):
        """Starts it again, at the same addresses and with the same certificate."""
        addresses = {"listen": urlsplit(self.live_url).netloc, "http": urlsplit(self.http).netloc}
        self.process, _ = start_daemon(self.state, *self.flags, **addresses)

    def restart(self):
        self.stop()
        self.start()

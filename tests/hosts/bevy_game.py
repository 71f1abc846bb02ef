"""Builds `bevy-app` against the Bevy package, outside the checkout, and tells it what to do."""

import hashlib
import json
import math
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from conftest import ROOT, poll_until_true, run
from PIL import Image

from hosts import scene

APP = Path(__file__).resolve().parent / "bevy-app"
# The folder is the same in each run, since Cargo would keep another build of the package for each path.
FOLDER = Path(tempfile.gettempdir()) / f"emberline-bevy-{hashlib.sha256(bytes(ROOT)).hexdigest()[:8]}"
TARGET = ROOT / "target/bevy"

# From cold, Bevy takes longer to compile than `run` allows.
BUILD_SECONDS_MAX = 3600
WAIT_SECONDS_MAX = 180
# A pause between frames leaves the cores to the threads that compile pipelines.
POLL_SECONDS = 0.1
# The wall is a box, whose sides must not show.
WALL_METRES_THICK = 0.001


def cargo(*arguments, folder, **variables):
    """Runs Cargo, which must succeed, with the one build folder that has Bevy. Returns what it says."""
    environment = {**os.environ, "CARGO_TARGET_DIR": str(TARGET), **variables}
    options = {"cwd": folder, "env": environment, "timeout": BUILD_SECONDS_MAX}
    done = subprocess.run(["cargo", *arguments], check=False, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stderr


def build_with_clippy(*arguments, folder):
    """Builds and lints at once, since `cargo clippy` would check all of Bevy a second time."""
    messages = cargo("build", *arguments, folder=folder, RUSTC_WORKSPACE_WRAPPER="clippy-driver")
    assert not re.search("warning: `(emberline-bevy|bevy-app)`", messages), messages


def build_package():
    """Returns the plug-in's folder."""
    run(ROOT / "scripts/package-bevy", FOLDER)
    return FOLDER / "emberline-bevy"


def build_app(package):
    """Returns the app's executable."""
    folder = FOLDER / APP.name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(APP, folder, copy_function=shutil.copy)
    shutil.copy(package / "Cargo.lock", folder)
    build_with_clippy(folder=folder)
    return TARGET / "debug" / APP.name


def pixel_of(point):
    """Returns the pixel at which the scene's camera shows a point."""
    x, y, z = (coordinate - eye for coordinate, eye in zip(point, scene.EYE, strict=True))
    up = y * math.cos(scene.PITCH) - z * math.sin(scene.PITCH)
    depth = -y * math.sin(scene.PITCH) - z * math.cos(scene.PITCH)
    pixels_per_metre = scene.HEIGHT / 2 / math.tan(scene.FOV_Y / 2) / depth
    return int(scene.WIDTH / 2 + x * pixels_per_metre), int(scene.HEIGHT / 2 - up * pixels_per_metre)


def eventually(poll):
    return poll_until_true(poll, WAIT_SECONDS_MAX, POLL_SECONDS)


def shares(color):
    return [channel / 255 for channel in color]


class Game:
    """The running app. It draws frames only while it is asked for something."""

    def __init__(self, executable, folder):
        self.picture = folder / "picture.png"
        self.process = subprocess.Popen([executable], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def close(self):
        self.process.communicate(timeout=WAIT_SECONDS_MAX)
        assert self.process.returncode == 0

    def ask(self, **command):
        """Sends a command, and returns the app's state after it."""
        print(json.dumps(command), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"the app has ended, with the status {self.process.wait()}"
        return json.loads(answer)

    def edit(self, **edit):
        return self.ask(edit=edit)

    def step(self):
        """Runs one frame, and returns the state."""
        return self.ask(frames=1)

    def begin(self, *features):
        """Empties the world, but for the scene's camera."""
        view = {"position": scene.EYE, "target": scene.TARGET, "fov_y": scene.FOV_Y}
        background = shares(scene.BACKGROUND_COLOR)
        self.edit(begin={**view, "size": [scene.WIDTH, scene.HEIGHT], "background": background, "features": features})

    def connect(self, url):
        """Gives the camera a viewer, and waits until it draws all that is in view."""
        self.edit(connect=url)
        eventually(lambda: self.step()["is_ready"])

    def add_pane(self, name, center, size, color, *, alpha=1, is_lit=False):
        """Adds an upright rectangle that faces the camera."""
        shape = {"center": center, "size": [*size, WALL_METRES_THICK]}
        self.edit(cuboid={"name": name, **shape, "color": [*shares(color), alpha], "is_lit": is_lit})

    def add_wall(self):
        (left, right), (bottom, top) = scene.WALL_X, scene.WALL_Y
        center = [(left + right) / 2, (bottom + top) / 2, scene.WALL_Z]
        self.add_pane("wall", center, [right - left, top - bottom], scene.WALL_COLOR)

    def save_picture(self, path):
        self.ask(picture=str(path))
        return path

    def colors_at(self, *points):
        """Draws a picture, and returns its colour at each of some points in the world."""
        with Image.open(self.save_picture(self.picture)) as picture:
            return [picture.getpixel(pixel_of(point)) for point in points]


# `scripts/test` runs this module early, so that Bevy is compiled by the time that the tests need it.
if __name__ == "__main__":
    build_app(build_package())

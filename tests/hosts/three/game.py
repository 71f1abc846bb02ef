"""Installs the test's game outside the checkout, serves it in each way that a user would, and steers it in Chromium."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from conftest import ROOT, poll_until_true, run

from hosts import scene

HERE = Path(__file__).resolve().parent
PROGRAMS = ROOT / "node_modules/.bin"
# The longest that a test waits for anything. Only a broken build waits this long.
WAIT_SECONDS_MAX = 120
POLL_SECONDS = 0.05

VIEW = {
    "width": scene.WIDTH,
    "height": scene.HEIGHT,
    "fovY": scene.FOV_Y,
    "eye": scene.EYE,
    "target": scene.TARGET,
    "background": scene.BACKGROUND_COLOR,
    "wall": {
        "centre": [sum(scene.WALL_X) / 2, sum(scene.WALL_Y) / 2, scene.WALL_Z],
        "size": [scene.WALL_X[1] - scene.WALL_X[0], scene.WALL_Y[1] - scene.WALL_Y[0]],
        "color": scene.WALL_COLOR,
    },
}


def install(tarball, folder):
    """Makes a project of the game, with the package and the version of three.js that the checkout has."""
    shutil.copytree(HERE / "app", folder, dirs_exist_ok=True)
    (folder / "package.json").write_text(json.dumps({"private": True, "type": "module"}))
    locked = json.loads((ROOT / "package-lock.json").read_text())["packages"]
    peers = [f"{name}@{locked[f'node_modules/{name}']['version']}" for name in ("three", "@types/three")]
    run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", tarball, *peers, cwd=folder)


@contextmanager
def web_server(command, folder):
    """Runs a server that prints its address, and gives that origin."""
    environment = {**os.environ, "NO_COLOR": "1"}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stdout)
            yield next(address for address in addresses if address)[0]
        finally:
            process.terminate()


def plain_server(folder):
    return web_server([sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"], folder)


def vite_server(folder):
    return web_server([PROGRAMS / "vite", "--host", "127.0.0.1", "--port", "0"], folder)


def eventually(poll):
    return poll_until_true(poll, WAIT_SECONDS_MAX, POLL_SECONDS)


class PageError(Exception):
    """The page has thrown."""


class Browser:
    """Chromium, with one page at a time. `driver.js` has its requests, and `app/game.js` the game's methods."""

    def __init__(self):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(["node", HERE / "driver.js"], stdin=pipe, stdout=pipe, text=True)

    def ask(self, *request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise PageError(answer["error"])
        return answer["value"]

    def call(self, method, *parameters):
        return self.ask("game", method, *parameters)

    def open(self, url, **way):
        """Opens the game, with its wall and no effects yet."""
        self.ask("open", url)
        self.call("setUp", VIEW, way)

    def connect(self, daemon, **options):
        """Adds the effects of a daemon's stage, and waits until they are ready."""
        self.call("connect", daemon.http, options)
        eventually(lambda: self.status()["isReady"])

    def status(self):
        return self.call("status")

    def save_picture(self, path):
        path.write_bytes(base64.b64decode(self.call("picture")))
        return path

    def colors_at(self, *points):
        return [tuple(color) for color in self.call("colorsAt", *points)]

    def wait_for_color(self, point, color):
        eventually(lambda: self.colors_at(point) == [color])

    def quit(self):
        self.process.communicate()

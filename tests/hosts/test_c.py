"""The viewer's C interface, from its built package outside the checkout."""

import json
import os
import subprocess
import time
import wave

import pytest
from conftest import COMMAND_SECONDS_MAX, ROOT, manual_blocks, run

from hosts.scene import SceneDaemon, start_daemon, stop_daemon

OK, INVALID, CONNECTION, NOT_PLAYED = range(4)
SOUND_LOAD, SOUND_START = 0, 2
BLEND_COUNT = 9
DISTORT = 8

STRICT_C = ["cc", "-std=c11", "-Wall", "-Wextra", "-Werror"]
# Only a hang reaches this.
WAIT_SECONDS_MAX = 60


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c-package")
    run(ROOT / "scripts/package-sdk", folder, "--debug", "c", "viewer")
    return folder


@pytest.fixture(scope="module")
def driver_program(package):
    libraries = [package / "lib/libemberline_viewer.a", package / "lib/libemberline.a"]
    flags = (package / "lib/viewer-link-flags.txt").read_text().split()
    run(*STRICT_C, ROOT / "tests/hosts/c_driver.c", "-Iinclude", *libraries, *flags, "-o", "driver", cwd=package)
    return package / "driver"


@pytest.fixture(scope="module")
def daemon(scene, tmp_path_factory):
    """The one daemon of these tests, each of which has a stage of its own."""
    daemon = SceneDaemon(scene, tmp_path_factory.mktemp("state"), flags=[])
    yield daemon
    daemon.stop()


class Driver:
    """A running `c_driver.c`."""

    def __init__(self, process):
        self.process = process

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def frames_until(self, is_last, change=""):
        """Draws frames until one passes a check, and returns them all."""
        deadline = time.monotonic() + WAIT_SECONDS_MAX
        frames = [self.ask("frame", change)]
        while not is_last(frames[-1]):
            assert time.monotonic() < deadline, frames[-1]
            frames.append(self.ask("frame", change))
        return frames

    def watch(self, url):
        """Connects, and returns the frames up to the first that is whole and shows something."""
        assert self.ask("connect", url)["result"] == OK
        return self.frames_until(shows_something)


@pytest.fixture
def driver(driver_program):
    # Memory that glibc caches for a thread, or keeps in a thread's own arena, would count as being in use.
    environment = {**os.environ, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([driver_program], text=True, env=environment, **pipes) as process:
        yield Driver(process)
    assert process.returncode == 0


def shows_something(frame):
    return frame["is_ready"] and frame["blends"]


def is_at(x):
    return lambda frame: shows_something(frame) and frame["mean_x"] == pytest.approx(x, abs=0.05)


def total(frames, key):
    return sum(frame[key] for frame in frames)


def test_the_example_draws_what_the_native_viewer_does(package, scene, daemon):
    example = package / "viewer-example"
    run("make", cwd=example)
    picture = example / "c.bmp"
    command = [example / "viewer-example", daemon.still_url, picture]
    environment = {**os.environ, "SDL_VIDEODRIVER": "offscreen"}
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=COMMAND_SECONDS_MAX, check=False
    )

    assert done.returncode == 0, done.stderr
    assert "does not compile" not in done.stderr
    scene.assert_matches(picture)


def test_the_examples_events_have_every_blend_and_distortion_needs_a_copy(package, daemon, driver):
    events = (package / "viewer-example/blends.jsonl").read_text().splitlines()
    daemon.send(*map(json.loads, events), stage="blends")
    driver.watch(daemon.url("blends"))
    driver.frames_until(lambda frame: len(set(frame["blends"])) == BLEND_COUNT)

    frame = driver.ask("frame", "no-color-copy")
    assert set(frame["blends"]) == set(range(BLEND_COUNT)) - {DISTORT}
    assert frame["notices"] == ["distortion-unavailable"]


def test_a_viewer_goes_on_after_a_daemons_restart_beside_the_senders_library(daemon, driver):
    assert driver.ask("spawn", daemon.live_url, "flash")["result"] == OK
    driver.watch(daemon.live_url)

    daemon.stop()
    driver.frames_until(lambda frame: frame["has_trouble"])
    daemon.start()
    daemon.send({"spawn": {"effect": "flash", "position": [5, 0, 0]}})

    frames = driver.frames_until(is_at(5))
    assert not frames[-1]["has_trouble"]
    assert total(frames, "new_textures") == 0


def test_closing_frees_every_thread_socket_and_byte(daemon, driver):
    driver.ask("usage")
    unused = driver.ask("usage")
    usages = []
    for _ in range(3):
        driver.watch(daemon.still_url)
        watching = driver.ask("usage")
        driver.ask("close")
        usages.append(driver.ask("usage"))

    assert all(watching[key] > unused[key] for key in unused)
    first, *later = usages
    assert first["threads"] == unused["threads"]
    # The first viewer sets up what the whole process shares: a few tables, and the sockets for tokio's signals.
    assert first["descriptors"] <= unused["descriptors"] + 2
    assert first["heap_bytes"] - unused["heap_bytes"] < 64 * 1024
    for usage in later:
        assert usage == {**first, "heap_bytes": pytest.approx(first["heap_bytes"], abs=1024)}


def test_a_frame_lists_the_lights_of_its_effects(daemon, driver):
    daemon.send({"spawn": {"effect": "meshes"}}, stage="lights")
    assert driver.watch(daemon.url("lights"))[-1]["lights"] == 1


def test_textures_and_programs_come_again_once_they_are_lost(daemon, driver):
    first = driver.watch(daemon.still_url)
    driver.ask("forget")
    again = driver.frames_until(shows_something)

    assert again[-1]["blends"] == first[-1]["blends"]
    for key in ("new_textures", "new_programs"):
        assert total(again, key) == total(first, key) > 0


def test_a_hosted_owner_is_drawn_at_the_engines_pose_and_only_in_its_layer(daemon, driver):
    daemon.send(
        {"spawn": {"effect": "flash", "id": 7, "layer": 2}}, {"owner": {"id": 7, "hosted": True}}, stage="poses"
    )
    driver.ask("connect", daemon.url("poses"))
    assert not driver.frames_until(lambda frame: frame["is_ready"])[-1]["blends"]
    driver.ask("layers", 1 << 2)
    driver.frames_until(is_at(0))

    driver.ask("pose", 7, 3)
    assert is_at(3)(driver.ask("frame"))
    driver.ask("pose", 7)
    assert is_at(0)(driver.ask("frame"))


def test_a_preloaded_effect_plays_and_moves_with_no_spawn(daemon, driver):
    driver.ask("connect", daemon.url("plays"))
    refusal = driver.ask("play", "flash", 2)
    assert refusal["result"] == NOT_PLAYED
    assert "preloaded" in refusal["error"]

    daemon.send({"preload": {"effects": ["flash"]}}, stage="plays")
    driver.frames_until(lambda _: driver.ask("play", "flash", 2)["result"] == OK)
    driver.frames_until(is_at(2))
    assert driver.ask("move", 1, -4)["result"] == OK
    driver.frames_until(is_at(-4))
    assert driver.ask("move", 2, 0)["result"] == NOT_PLAYED


def test_a_cue_comes_with_its_file_for_the_speakers(driver, tmp_path):
    library = tmp_path / "library"
    library.mkdir()
    with wave.open(str(library / "hum.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    process, ready = start_daemon(tmp_path / "state", library=library)
    try:
        # A cue is heard only by those who watch already, and waits only briefly for its file, so it is repeated.
        events = "".join(json.dumps({"at": count / 10, "sound": {"name": "hum.wav"}}) + "\n" for count in range(600))
        (tmp_path / "hums.jsonl").write_text(events)
        with subprocess.Popen([process.args[0], "send", ready["url"], tmp_path / "hums.jsonl"]) as game:
            try:
                driver.ask("connect", ready["url"])
                frames = driver.frames_until(lambda frame: [SOUND_START, 0] in frame["sounds"])
            finally:
                game.terminate()
    finally:
        stop_daemon(process)

    assert {cue for frame in frames for cue in frame["cues"]} == {"hum.wav"}
    commands = [command for frame in frames for command in frame["sounds"]]
    assert commands[0] == [SOUND_LOAD, (library / "hum.wav").stat().st_size]


def test_a_bad_argument_is_an_error_that_names_it(daemon, driver):
    assert driver.ask("frame") == {"result": INVALID, "error": "viewer is null"}
    assert driver.ask("connect", "nonsense")["result"] == INVALID
    driver.watch(daemon.still_url)

    for argument in ("shot", "fov_y", "near_metres", "output", "position"):
        answer = driver.ask("frame", argument)
        assert answer["result"] == INVALID
        assert argument in answer["error"]
    assert shows_something(driver.ask("frame"))


def test_a_refused_certificate_is_an_error_of_the_connection(daemon, driver):
    address, pin = daemon.live_url.split("cert=")
    driver.ask("connect", f"{address}cert={pin[::-1]}")
    refusal = driver.frames_until(lambda frame: "result" in frame)[-1]
    assert refusal["result"] == CONNECTION
    assert "certificate" in refusal["error"]


def test_the_guides_code_compiles_as_c_and_the_header_as_cpp(package):
    for code in manual_blocks("docs/c-viewer.md", "c"):
        run(*STRICT_C, "-Iinclude", "-fsyntax-only", "-x", "c", "-", input=code, cwd=package)
    run("c++", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-x", "c++", "include/emberline_viewer.h", cwd=package)

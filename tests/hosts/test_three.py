"""The three.js package, from its tarball, in a game outside the checkout."""

import math
import os
import shutil
import statistics
import uuid
from pathlib import Path
from urllib.request import urlopen

import pytest
from conftest import ARENA, ROOT, run
from PIL import Image

from hosts.scene import (
    BACKGROUND_COLOR,
    EMBERLINE,
    HEIGHT,
    PITCH,
    SECONDS,
    TARGET,
    WALL_COLOR,
    WIDTH,
    Difference,
    SceneDaemon,
)
from hosts.three.game import HERE, PROGRAMS, Browser, PageError, eventually, install, plain_server, vite_server

PACKAGE_BYTES_MAX = 1_000_000
# Chromium's software GPU filters textures and rounds edges a little otherwise than the native viewer's.
TOLERANCE = Difference(mean=0.5, wrong_share=0.002)
# Multisampling smooths the edges of the wall and of solid particles, which the native viewer leaves hard.
MULTISAMPLED_TOLERANCE = Difference(mean=1.0, wrong_share=0.02)

RED = (255, 0, 0)
# These two points are in the open, clear of the wall.
LEFT, RIGHT = [-7, 2, 0], [5, 2, 0]
SQUARE = {"spawn": {"id": 1, "effect": "square", "position": RIGHT}}


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    """Builds the package, unless `EMBERLINE_THREE_PACKAGE` names a tarball."""
    given = os.environ.get("EMBERLINE_THREE_PACKAGE")
    return Path(given or run(ROOT / "scripts/package-three", tmp_path_factory.mktemp("package")).strip())


@pytest.fixture(scope="module")
def project(tarball, tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    install(tarball, folder)
    return folder


@pytest.fixture(scope="module")
def site(project):
    """The origin of a server that gives the project's files as they are."""
    with plain_server(project) as origin:
        yield origin


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.ask("close")


@pytest.fixture
def page(site):
    return f"{site}/import-map.html"


@pytest.fixture(scope="module")
def daemon(scene, site, tmp_path_factory):
    flags = ["--allow-origin", site, "--effects", HERE / "effects", "--effects", ARENA / "art"]
    daemon = SceneDaemon(scene, tmp_path_factory.mktemp("state"), flags)
    yield daemon
    daemon.stop()


@pytest.fixture
def stage():
    """The name of a live stage that no other test has."""
    return uuid.uuid4().hex


def count_viewers(daemon):
    with urlopen(f"{daemon.http}/metrics") as response:
        values = dict(line.rsplit(" ", 1) for line in response.read().decode().splitlines())
    return float(values["emberline_viewers"])


def encoded(linear):
    """Returns the sRGB byte of an amount of linear light that is not near black."""
    return 255 * (1.055 * linear ** (1 / 2.4) - 0.055)


def test_the_package_is_under_a_megabyte(tarball):
    assert tarball.stat().st_size < PACKAGE_BYTES_MAX


def test_the_types_compile_in_a_strict_project(project):
    flags = ["--strict", "--noEmit", "--target", "es2022", "--module", "nodenext"]
    run(PROGRAMS / "tsc", *flags, "typed.ts", cwd=project)


@pytest.mark.parametrize("mode", ["dev", "build"])
def test_a_vite_app_matches_the_native_viewer(mode, project, browser, scene, serve_scene, tmp_path):
    if mode == "build":
        run(PROGRAMS / "vite", "build", cwd=project)
    with vite_server(project) if mode == "dev" else plain_server(project / "dist") as origin:
        browser.open(origin)
        browser.connect(serve_scene("--allow-origin", origin), stage="still.mcap")

        scene.assert_matches(browser.save_picture(tmp_path / f"three-vite-{mode}.png"), TOLERANCE)
        assert browser.ask("complaints") == []


@pytest.mark.parametrize("transport", ["quic", "websocket"])
def test_a_page_with_an_import_map_matches_the_native_viewer(transport, browser, page, daemon, scene, tmp_path):
    browser.open(page)
    browser.connect(daemon, stage="still.mcap", transport=transport)

    scene.assert_matches(browser.save_picture(tmp_path / f"three-{transport}.png"), TOLERANCE)
    assert browser.status()["transport"] == transport
    assert browser.ask("complaints") == []


@pytest.mark.parametrize(
    ("name", "way", "tolerance"),
    [
        ("moved", {"isMoved": True}, TOLERANCE),
        ("reversed", {"renderer": {"reversedDepthBuffer": True}}, TOLERANCE),
        ("antialiased", {"renderer": {"antialias": True}}, MULTISAMPLED_TOLERANCE),
    ],
)
def test_other_ways_to_render_match_too(name, way, tolerance, browser, page, daemon, scene, tmp_path):
    browser.open(page, **way)
    browser.connect(daemon, stage="still.mcap")

    scene.assert_matches(browser.save_picture(tmp_path / f"three-{name}.png"), tolerance)
    assert browser.ask("complaints") == []


@pytest.mark.parametrize(
    "way",
    [
        {},
        {"isMoved": True},
        {"renderer": {"antialias": True, "stencil": True}},
        {"renderer": {"reversedDepthBuffer": True}},
        {"hasComposer": True},
    ],
    ids=str,
)
def test_a_soft_particle_fades_by_the_scenes_depth(way, browser, page, daemon, stage):
    # The particle is in the middle of the picture, with a black pane 1 m behind it along Z. The wall is beside it.
    x, y, z = TARGET
    daemon.send({"spawn": {"effect": "soft", "position": [x + 1, y, z]}}, stage=stage)
    browser.open(page, **way)
    browser.call("addPane", [x, y, z - 1], [10, 10], [0, 0, 0], "MeshBasicMaterial", {})
    browser.connect(daemon, stage=stage)

    # The camera looks down, so its line of sight goes a little further than that metre. The fade takes 2 m.
    alpha = 1 / math.cos(PITCH) / 2
    red = encoded(alpha) if "hasComposer" in way else 255 * alpha
    assert browser.colors_at([x + 1, y, z])[0] == pytest.approx((red, 0, 0), abs=3)
    assert browser.ask("complaints") == []


def test_under_a_composer_the_wall_hides_effects_and_colours_are_encoded_once(browser, page, daemon, stage):
    hidden, in_the_open = [-1.5, 1, 0], RIGHT
    for position in (hidden, in_the_open):
        daemon.send({"spawn": {"effect": "square", "position": position, "tint": [0.5, 0.5, 0.5, 1]}}, stage=stage)
    browser.open(page, hasComposer=True)
    browser.connect(daemon, stage=stage)

    on_the_wall, on_the_square = browser.colors_at(hidden, in_the_open)

    assert on_the_wall == pytest.approx(WALL_COLOR, abs=1)
    assert on_the_square == pytest.approx((127.5, 0, 0), abs=1.5)


def test_the_picture_comes_back_with_a_lost_context(browser, page, daemon, scene, tmp_path):
    browser.open(page)
    browser.connect(daemon, stage="still.mcap")
    browser.call("picture")

    browser.call("loseAndRestoreContext")

    scene.assert_matches(browser.save_picture(tmp_path / "three-restored.png"), TOLERANCE)


@pytest.mark.parametrize("has_composer", [False, True])
def test_effects_are_tone_mapped_once(has_composer, browser, page, daemon, stage):
    daemon.send(SQUARE, stage=stage)
    browser.open(page, toneMapping="ReinhardToneMapping", hasComposer=has_composer)
    browser.connect(daemon, stage=stage)

    # Reinhard's curve takes a light of 1 to 1 / (1 + 1).
    assert browser.colors_at(RIGHT)[0] == pytest.approx((encoded(0.5), 0, 0), abs=1)


def test_effects_sort_among_the_scenes_transparent_objects(browser, page, daemon, stage):
    behind, before = [4, 1, -3], [-5, 3, 3]
    daemon.send(*({"spawn": {"effect": "square", "position": position}} for position in (behind, before)), stage=stage)
    browser.open(page)
    glass = {"transparent": True, "opacity": 0.5, "depthWrite": False}
    browser.call("addPane", [0, 1, 0], [40, 20], [0, 0, 255], "MeshBasicMaterial", glass)
    browser.connect(daemon, stage=stage)

    through_glass, in_the_open = browser.colors_at(behind, before)

    assert through_glass == pytest.approx((127.5, 0, 127.5), abs=1)
    assert in_the_open == RED


def test_a_second_camera_draws_the_frame_from_its_own_place(browser, page, daemon, stage):
    daemon.send(SQUARE, stage=stage)
    browser.open(page)
    browser.connect(daemon, stage=stage)

    assert tuple(browser.call("colorSeenFrom", [12, 4, 9], RIGHT)) == RED
    assert tuple(browser.call("colorSeenFrom", [12, 4, 9], [5, 6, 0])) == BACKGROUND_COLOR


def test_effects_take_no_part_in_shadows_or_in_a_pass_with_one_material(browser, page, daemon, stage):
    daemon.send(SQUARE, stage=stage)
    browser.open(page)
    browser.connect(daemon, stage=stage)

    # These are the wall's.
    assert browser.call("countTrianglesOfOtherPasses") == 2


def test_a_pose_override_moves_what_follows_an_owner_until_it_is_cleared(browser, page, daemon, stage):
    daemon.send(SQUARE, {"owner": {"id": 1, "hosted": True}}, stage=stage)
    browser.open(page)
    browser.connect(daemon, stage=stage)

    browser.call("setOwnerPose", 1, LEFT)
    assert browser.colors_at(LEFT, RIGHT) == [RED, BACKGROUND_COLOR]

    browser.call("clearOwnerPose", 1)
    assert browser.colors_at(LEFT, RIGHT) == [BACKGROUND_COLOR, RED]


def test_a_preloaded_effect_plays_locally_in_the_next_frame(browser, page, daemon, stage):
    daemon.send({"preload": {"effects": ["flash"]}}, stage=stage)
    browser.open(page)
    browser.connect(daemon, stage=stage)
    assert "not been preloaded" in browser.call("play", "square", 1, LEFT)["cause"]

    eventually(lambda: browser.call("play", "flash", 2, LEFT)["started"])
    browser.wait_for_color(LEFT, RED)

    assert browser.call("movePlay", 2, RIGHT)
    assert browser.colors_at(LEFT, RIGHT) == [BACKGROUND_COLOR, RED]


def test_a_layer_shows_once_it_is_asked_for(browser, page, daemon, stage):
    daemon.send({"spawn": {**SQUARE["spawn"], "layer": 40}}, stage=stage)
    browser.open(page)
    browser.connect(daemon, stage=stage)
    assert browser.colors_at(RIGHT) == [BACKGROUND_COLOR]

    browser.call("setStageLayers", [40])

    browser.wait_for_color(RIGHT, RED)


def test_a_light_shines_on_the_scene_by_the_square_of_its_distance(browser, page, daemon, stage):
    x, y, z = RIGHT
    daemon.send({"spawn": {"effect": "lamp", "position": [x, y, z + 2]}}, stage=stage)
    browser.open(page)
    browser.call("addPane", RIGHT, [2, 2], [255, 255, 255], "MeshLambertMaterial", {})
    browser.connect(daemon, stage=stage)

    assert browser.colors_at(RIGHT)[0] == pytest.approx((0, encoded(1 / 2**2), 0), abs=2)


def test_a_sound_is_a_cue_and_plays_through_a_listener(browser, page, daemon, stage):
    daemon.send(SQUARE, stage=stage)
    browser.open(page)
    browser.connect(daemon, stage=stage, hasListener=True)
    browser.ask("click")

    def send_and_listen():
        # The first cues may come before the browser lets sound play, or before their file.
        daemon.send({"sound": {"name": "boom.wav", "position": LEFT, "volume": 0.5}}, stage=stage)
        return browser.status()["soundsStarted"] > 0

    eventually(send_and_listen)
    assert browser.status()["events"][0] == {"type": "cue", "sound": "boom.wav", "position": LEFT, "volume": 0.5}


@pytest.mark.parametrize("transport", ["quic", "websocket"])
def test_effects_survive_a_daemons_restart(transport, browser, page, site, serve_scene):
    daemon = serve_scene("--allow-origin", site, "--effects", HERE / "effects")
    daemon.send(SQUARE)
    browser.open(page)
    browser.connect(daemon, transport=transport)

    daemon.stop()
    eventually(lambda: "reconnecting" in (browser.status()["trouble"] or ""))
    daemon.start()
    daemon.send({"spawn": {"effect": "square", "position": LEFT}})

    eventually(lambda: browser.colors_at(LEFT, RIGHT) == [RED, BACKGROUND_COLOR])
    assert browser.status()["trouble"] is None


@pytest.mark.parametrize("transport", ["quic", "websocket"])
def test_dispose_closes_the_connection_and_frees_the_decoders_memory(transport, browser, page, site, serve_scene):
    # The shared daemon may still count the viewers of pages that were closed with no goodbye.
    daemon = serve_scene("--allow-origin", site)
    browser.open(page)

    wasm_bytes = []
    for _ in range(6):
        browser.connect(daemon, stage="still.mcap", transport=transport)
        browser.call("dispose")
        wasm_bytes.append(browser.status()["wasmBytes"])

    eventually(lambda: count_viewers(daemon) == 0)
    # The heap takes a visit or two to find its size. A leak would then add about the first visit's bytes at each.
    assert wasm_bytes[5] - wasm_bytes[2] < wasm_bytes[0]
    assert browser.ask("complaints") == []


def test_dispose_frees_every_object_on_the_gpu(browser, page, daemon):
    browser.open(page, hasComposer=True)
    # The composer takes its two targets in turn.
    for _ in range(2):
        browser.call("picture")
    objects_before = browser.status()["glObjects"]
    # With lights, three.js would keep another program for the wall.
    browser.connect(daemon, stage="still.mcap", pointLights=0)
    browser.call("picture")
    assert browser.status()["glObjects"] > objects_before

    browser.call("dispose")

    assert browser.status()["glObjects"] == objects_before
    assert browser.ask("complaints") == []


def test_a_daemon_that_does_not_know_the_origin_is_named_as_the_trouble(browser, page, site, serve_scene):
    browser.open(page)
    browser.call("connect", serve_scene().http, {})

    eventually(lambda: f"--allow-origin {site}" in (browser.status()["trouble"] or ""))


def test_a_refusal_for_good_is_an_error_event(browser, page, site, serve_scene):
    daemon = serve_scene("--allow-origin", site, "--tokens", "required")
    token = run(EMBERLINE, "token", "--role", "view", "--stage", "ours", "--state-dir", daemon.state).strip()
    browser.open(page)

    browser.call("connect", daemon.http, {"stage": "theirs", "token": token})

    [event] = eventually(lambda: browser.status()["events"])
    assert event["type"] == "error"
    assert "theirs" in event["message"]
    assert browser.status()["trouble"] == event["message"]


def test_mistakes_are_named(browser, page, daemon, stage):
    browser.open(page)
    mistakes = [
        ("emberline://127.0.0.1:4700/main", {}, "that of its HTTP port"),
        (daemon.http, {"transport": "tcp"}, '"quic" or "websocket", not tcp'),
        (daemon.http, {"stageLayers": [64]}, "below 64, not 64"),
        (daemon.http, {"pointLights": 33}, "from 0 to 32, not 33"),
        (daemon.http, {"wasmUrl": "import-map.html"}, "cannot load viewer_bg.wasm"),
        (daemon.http, {"stage": "a\nb"}, "no control characters"),
    ]
    for address, options, message in mistakes:
        with pytest.raises(PageError, match=message):
            browser.call("connect", address, options)

    browser.call("connect", daemon.http, {"stage": stage})
    with pytest.raises(PageError, match="a play's key must be a whole number"):
        browser.call("play", "flash", 0.5, LEFT)


def test_the_packages_example_shows_a_campfire(project, browser, serve_scene, tmp_path):
    example = shutil.copytree(project / "node_modules/@emberline/three/example", project / "example")
    run(PROGRAMS / "vite", "build", cwd=example)
    with plain_server(example / "dist") as origin:
        daemon = serve_scene("--allow-origin", origin)
        daemon.send({"spawn": {"effect": "campfire"}})
        browser.ask("open", f"{origin}/?daemon={daemon.http}")

        def shows_flames():
            picture = Image.open(browser.ask("screenshot", str(tmp_path / "example.png"))).convert("RGB")
            return any(red > 250 and blue < 150 for _, (red, _, blue) in picture.getcolors(WIDTH * HEIGHT))

        eventually(shows_flames)
        assert browser.ask("complaints") == []


def test_a_moving_stage_is_drawn_with_no_complaint(browser, page, daemon):
    """It prints the CPU time of the page's main thread, too, which `pytest -s` shows."""
    # A software GPU keeps up only with a tiny picture, and the page's own work does not depend on the size.
    browser.open(page, pixelRatio=0.1)
    browser.connect(daemon, stage="moving.mcap")

    timed = browser.ask("timed", "animate", SECONDS)

    calls = timed["result"]
    # The wall takes one draw call.
    assert max(calls) > 1
    assert browser.ask("complaints") == []
    milliseconds = 1000 * timed["cpuSeconds"] / len(calls)
    print(f"{milliseconds:.2f} ms in each of {len(calls)} frames, of {statistics.mean(calls):.0f} draw calls")

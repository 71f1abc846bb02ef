"""The three.js package, from its tarball, in a game outside the checkout."""

import math
import os
import shutil
import statistics
from pathlib import Path
from urllib.request import urlopen

import pytest
from conftest import ARENA, ROOT, run
from PIL import Image

from hosts.scene import BACKGROUND_COLOR, HEIGHT, SECONDS, WIDTH, Difference
from hosts.three.game import HERE, PROGRAMS, Browser, PageError, eventually, install, plain_server, vite_server

PACKAGE_BYTES_MAX = 1_000_000
# Chromium's software GPU filters textures and rounds edges a little otherwise than the native viewer's.
TOLERANCE = Difference(mean=0.5, wrong_share=0.002)
# Multisampling smooths the edges of the wall and of solid particles, which the native viewer leaves hard.
MULTISAMPLED_TOLERANCE = Difference(mean=0.5, wrong_share=0.01)
# In a render target, effects blend in linear light.
LINEAR_TOLERANCE = Difference(mean=2.0, wrong_share=0.05)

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


@pytest.fixture
def daemon(serve_scene, site):
    return serve_scene("--allow-origin", site, "--effects", HERE / "effects", "--effects", ARENA / "art")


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
        ("stencil", {"renderer": {"stencil": True}}, TOLERANCE),
        ("reversed", {"renderer": {"reversedDepthBuffer": True}}, TOLERANCE),
        ("antialiased", {"renderer": {"antialias": True}}, MULTISAMPLED_TOLERANCE),
        ("composer", {"hasComposer": True}, LINEAR_TOLERANCE),
    ],
)
def test_other_ways_to_render_match_too(name, way, tolerance, browser, page, daemon, scene, tmp_path):
    browser.open(page, **way)
    browser.connect(daemon, stage="still.mcap")

    scene.assert_matches(browser.save_picture(tmp_path / f"three-{name}.png"), tolerance)
    assert browser.ask("complaints") == []


def test_the_picture_comes_back_with_a_lost_context(browser, page, daemon, scene, tmp_path):
    browser.open(page)
    browser.connect(daemon, stage="still.mcap")
    browser.call("picture")

    browser.call("loseAndRestoreContext")

    scene.assert_matches(browser.save_picture(tmp_path / "three-restored.png"), TOLERANCE)


@pytest.mark.parametrize("has_composer", [False, True])
def test_effects_are_tone_mapped_once(has_composer, browser, page, daemon):
    daemon.send(SQUARE)
    browser.open(page, toneMapping="ReinhardToneMapping", hasComposer=has_composer)
    browser.connect(daemon)

    # Reinhard's curve takes a light of 1 to 1 / (1 + 1).
    assert browser.colors_at(RIGHT)[0] == pytest.approx((encoded(0.5), 0, 0), abs=1)


def test_effects_sort_among_the_scenes_transparent_objects(browser, page, daemon):
    behind, before = [4, 1, -3], [-5, 3, 3]
    daemon.send(*({"spawn": {"effect": "square", "position": position}} for position in (behind, before)))
    browser.open(page)
    glass = {"transparent": True, "opacity": 0.5, "depthWrite": False}
    browser.call("addPane", [0, 1, 0], [40, 20], [0, 0, 255], "MeshBasicMaterial", glass)
    browser.connect(daemon)

    through_glass, in_the_open = browser.colors_at(behind, before)

    assert through_glass == pytest.approx((127.5, 0, 127.5), abs=1)
    assert in_the_open == RED


def test_a_pose_override_moves_what_follows_an_owner_until_it_is_cleared(browser, page, daemon):
    daemon.send(SQUARE, {"owner": {"id": 1, "hosted": True}})
    browser.open(page)
    browser.connect(daemon)

    browser.call("setOwnerPose", 1, LEFT)
    assert browser.colors_at(LEFT, RIGHT) == [RED, BACKGROUND_COLOR]

    browser.call("clearOwnerPose", 1)
    assert browser.colors_at(LEFT, RIGHT) == [BACKGROUND_COLOR, RED]


def test_a_preloaded_effect_plays_locally_in_the_next_frame(browser, page, daemon):
    daemon.send({"preload": {"effects": ["flash"]}})
    browser.open(page)
    browser.connect(daemon)
    assert "not been preloaded" in browser.call("play", "square", 1, LEFT)["cause"]

    eventually(lambda: browser.call("play", "flash", 2, LEFT)["started"])
    browser.wait_for_color(LEFT, RED)

    assert browser.call("movePlay", 2, RIGHT)
    assert browser.colors_at(LEFT, RIGHT) == [BACKGROUND_COLOR, RED]


def test_a_layer_shows_once_it_is_asked_for(browser, page, daemon):
    daemon.send({"spawn": {**SQUARE["spawn"], "layer": 40}})
    browser.open(page)
    browser.connect(daemon)
    assert browser.colors_at(RIGHT) == [BACKGROUND_COLOR]

    browser.call("setStageLayers", [40])

    browser.wait_for_color(RIGHT, RED)


def test_a_light_shines_on_the_scene_by_the_square_of_its_distance(browser, page, daemon):
    x, y, z = RIGHT
    daemon.send({"spawn": {"effect": "lamp", "position": [x, y, z + 2]}})
    browser.open(page)
    browser.call("addPane", RIGHT, [2, 2], [255, 255, 255], "MeshLambertMaterial", {})
    browser.connect(daemon)

    assert browser.colors_at(RIGHT)[0] == pytest.approx((0, encoded(1 / 2**2), 0), abs=2)


def test_a_sound_is_a_cue_and_plays_through_a_listener(browser, page, daemon):
    daemon.send(SQUARE)
    browser.open(page)
    browser.connect(daemon, hasListener=True)
    browser.ask("click")

    def send_and_listen():
        # The first cues may come before the browser lets sound play, or before their file.
        daemon.send({"sound": {"name": "boom.wav", "position": LEFT, "volume": 0.5}})
        return browser.status()["soundsStarted"] > 0

    eventually(send_and_listen)
    assert browser.status()["events"][0] == {"type": "cue", "sound": "boom.wav", "position": LEFT, "volume": 0.5}


@pytest.mark.parametrize("transport", ["quic", "websocket"])
def test_effects_survive_a_daemons_restart(transport, browser, page, daemon):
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
def test_dispose_frees_the_gpus_objects_the_decoders_memory_and_the_connection(transport, browser, page, daemon):
    browser.open(page)
    browser.call("picture")
    objects_before = browser.status()["glObjects"]

    wasm_bytes = []
    for _ in range(5):
        # With lights, three.js would keep another program for the wall.
        browser.connect(daemon, stage="still.mcap", transport=transport, pointLights=0)
        browser.call("picture")
        assert browser.status()["glObjects"] > objects_before
        browser.call("dispose")

        assert browser.status()["glObjects"] == objects_before
        eventually(lambda: count_viewers(daemon) == 0)
        wasm_bytes.append(browser.status()["wasmBytes"])

    # Memory that was not freed would grow by about the first visit's at each.
    assert wasm_bytes[-1] < 1.5 * wasm_bytes[0]
    assert browser.ask("complaints") == []


def test_a_daemon_that_does_not_know_the_origin_is_named_as_the_trouble(browser, page, site, serve_scene):
    browser.open(page)
    browser.call("connect", serve_scene().http, {})

    eventually(lambda: f"--allow-origin {site}" in (browser.status()["trouble"] or ""))


def test_mistakes_are_named(browser, page, daemon):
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

    browser.call("connect", daemon.http, {})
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
    """It prints the time that frames take, too, which `pytest -s` shows."""
    browser.open(page)
    browser.connect(daemon, stage="moving.mcap")

    frames = [frame for frame in browser.call("time", math.ceil(SECONDS)) if frame["calls"] > 1]

    assert frames
    assert browser.ask("complaints") == []
    for name in ("updateMs", "renderMs", "calls"):
        print(f"{name}: a median of {statistics.median(frame[name] for frame in frames):.2f} in {len(frames)} frames")

"""The Bevy plug-in, from its package, in a game outside the checkout."""

import os
import time
import uuid
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen

import pytest
from conftest import ROOT, run
from PIL import Image

from hosts.bevy_game import APP, Game, build_app, build_package, build_with_clippy, eventually, pixel_of
from hosts.scene import BACKGROUND_COLOR, HERE, SECONDS, TOLERANCE, Difference, SceneDaemon

# Multisampling smooths the edges of the wall and of solid particles, which the native viewer leaves hard.
MULTISAMPLED_TOLERANCE = Difference(mean=0.7, wrong_share=0.02)
# With HDR, light adds up past white before smoke covers it, where the native viewer cuts it off.
HDR_TOLERANCE = Difference(mean=0.5, wrong_share=0.006)

RED = (255, 0, 0)
# These two points are in the open, clear of the wall.
LEFT, RIGHT = [-7, 2, 0], [5, 2, 0]
SQUARE = {"spawn": {"id": 1, "effect": "square", "position": RIGHT}}
LAMP = {"spawn": {"id": 2, "effect": "lamp", "position": LEFT}}


@pytest.fixture(scope="module")
def package():
    return build_package()


@pytest.fixture(scope="module")
def app(request, tmp_path_factory):
    """Builds the app, unless `EMBERLINE_BEVY_APP` names its executable. All tests share it, since it is slow to start."""
    executable = os.environ.get("EMBERLINE_BEVY_APP") or build_app(request.getfixturevalue("package"))
    game = Game(executable, tmp_path_factory.mktemp("bevy"))
    yield game
    game.close()


@pytest.fixture
def game(app):
    app.begin()
    return app


@pytest.fixture(scope="module")
def daemon(scene, tmp_path_factory):
    flags = ["--effects", HERE / "three/effects", "--effects", APP / "effects"]
    daemon = SceneDaemon(scene, tmp_path_factory.mktemp("state"), flags)
    yield daemon
    daemon.stop()


@pytest.fixture
def stage(daemon):
    """A live stage that no other test has used."""
    name = uuid.uuid4().hex
    yield SimpleNamespace(url=daemon.url(name), send=partial(daemon.send, stage=name))
    daemon.send({"close_stage": {}}, stage=name)


def count_viewers(daemon):
    with urlopen(f"{daemon.http}/metrics") as response:
        values = dict(line.rsplit(" ", 1) for line in response.read().decode().splitlines())
    return float(values["emberline_viewers"])


def count_connection_threads(game):
    tasks = Path(f"/proc/{game.process.pid}/task")
    return sum(name.read_text().strip() == "emberline" for name in tasks.glob("*/comm"))


def encoded(linear):
    """Returns the sRGB byte of an amount of linear light that is not near black."""
    return 255 * (1.055 * linear ** (1 / 2.4) - 0.055)


def decoded(byte):
    return ((byte / 255 + 0.055) / 1.055) ** 2.4


def test_the_plugin_and_its_example_are_formatted_and_pass_clippy(package):
    plugin = ROOT / "viewer/bevy"
    run(
        "rustfmt",
        "--check",
        "--edition",
        "2024",
        plugin / "src/lib.rs",
        *plugin.glob("examples/*"),
        APP / "src/main.rs",
    )
    build_with_clippy("--locked", "--examples", folder=package)


@pytest.mark.parametrize(
    ("features", "tolerance"),
    [([], TOLERANCE), (["msaa"], MULTISAMPLED_TOLERANCE), (["hdr"], HDR_TOLERANCE)],
    ids=["plain", "msaa", "hdr"],
)
def test_an_app_matches_the_native_viewer(features, tolerance, game, daemon, scene, tmp_path):
    game.begin(*features)
    game.add_wall()
    game.connect(daemon.still_url)

    name = "-".join(["bevy", *features])
    scene.assert_matches(game.save_picture(tmp_path / f"{name}.png"), tolerance)


@pytest.mark.parametrize("features", [[], ["msaa", "hdr"]], ids="+".join)
def test_effects_sort_among_the_games_transparent_meshes(features, game, stage):
    behind, before = [4, 1, -3], [-5, 3, 3]
    stage.send(*({"spawn": {"effect": "square", "position": position}} for position in (behind, before)))
    game.begin(*features)
    game.add_pane("glass", [0, 1, 0], [40, 20], [0, 0, 255], alpha=0.5)
    game.connect(stage.url)

    through_glass, in_the_open = game.colors_at(behind, before)

    assert through_glass == pytest.approx((encoded(0.5), 0, encoded(0.5)), abs=1)
    assert in_the_open == RED


def test_each_of_many_panes_between_effects_is_drawn_once(game, stage):
    # There are more than the 16 stretches that are sorted exactly.
    depths = range(-57, 1, 3)
    stage.send(*({"spawn": {"effect": "square", "position": [5, 2, z]}} for z in depths))
    # In eight bits, the rounding of so many panes would add up to as much as one of them.
    game.begin("msaa", "hdr")
    for z in depths:
        game.add_pane("glass", [0, 1, z + 2.5], [400, 300], [255, 255, 255], alpha=0.05)
    game.connect(stage.url)

    nearest_square, only_glass = game.colors_at(RIGHT, LEFT)

    assert nearest_square == pytest.approx((255, encoded(0.05), encoded(0.05)), abs=1)
    clearness = 0.95 ** len(depths)
    expected = [encoded(1 - clearness * (1 - decoded(channel))) for channel in BACKGROUND_COLOR]
    assert only_glass == pytest.approx(expected, abs=1)


def test_with_msaa_a_wall_gets_no_outline_of_the_background_that_an_effect_hides(game, stage, tmp_path):
    x, y, z = RIGHT
    stage.send(SQUARE)
    game.begin("msaa")
    game.add_pane("wall", [x, y, z + 0.5], [0.6, 0.6], [0, 0, 0])
    game.connect(stage.url)

    left, top = pixel_of([x - 0.8, y + 0.8, z])
    right, bottom = pixel_of([x + 0.8, y - 0.8, z])
    with Image.open(game.save_picture(tmp_path / "outline.png")) as picture:
        colors = [color for _, color in picture.crop((left, top, right, bottom)).getcolors()]

    assert any(0 < red < 255 for red, _, _ in colors), "no edge is smoothed"
    assert max(blue for _, _, blue in colors) <= 1


def test_effects_keep_to_their_cameras_viewport(game, stage, tmp_path):
    stage.send(SQUARE)
    game.begin("inset")
    game.connect(stage.url)

    x, y = pixel_of(RIGHT)
    with Image.open(game.save_picture(tmp_path / "inset.png")) as picture:
        assert picture.getpixel(((picture.width + x) // 2, (picture.height + y) // 2)) == RED
        assert picture.getpixel((x, y)) != RED


def test_a_material_that_glows_passes_white_and_blooms(game, stage):
    stage.send({"spawn": {"effect": "glow", "position": LEFT}}, SQUARE)
    game.begin("msaa", "bloom")
    game.connect(stage.url)

    # Each of these is half a metre above its square.
    by_glow, by_plain = game.colors_at(*([x, y + 1.5, z] for x, y, z in (LEFT, RIGHT)))

    assert by_plain[0] > BACKGROUND_COLOR[0]
    assert decoded(by_glow[0]) > 3 * decoded(by_plain[0])


def test_effects_follow_their_owners_entity_while_there_is_one(game, stage):
    above = [0, 5, 0]
    stage.send(SQUARE, {"owner": {"id": 1, "hosted": True}})
    game.connect(stage.url)

    game.edit(owner={"name": "hero", "id": 1, "position": LEFT})
    assert game.colors_at(LEFT, above, RIGHT) == [RED, BACKGROUND_COLOR, BACKGROUND_COLOR]

    game.edit(move={"name": "hero", "position": above})
    assert game.colors_at(LEFT, above, RIGHT) == [BACKGROUND_COLOR, RED, BACKGROUND_COLOR]

    game.edit(despawn="hero")
    assert game.colors_at(LEFT, above, RIGHT) == [BACKGROUND_COLOR, BACKGROUND_COLOR, RED]


def test_a_local_effect_plays_at_its_entity_and_moves_with_it(game, stage):
    stage.send({"preload": {"effects": ["flash"]}})
    game.connect(stage.url)
    keys = iter(range(1, 4096))

    def play():
        # A play fails until the preloaded effect has arrived.
        game.edit(play={"name": "muzzle", "effect": "flash", "key": next(keys), "position": LEFT})
        if game.colors_at(LEFT) == [RED]:
            return True
        game.edit(despawn="muzzle")
        return False

    eventually(play)
    game.edit(move={"name": "muzzle", "position": RIGHT})
    assert game.colors_at(RIGHT) == [RED]


def test_a_light_shines_on_the_games_meshes_by_the_square_of_its_distance(game, stage):
    x, y, z = RIGHT
    stage.send({"spawn": {"id": 1, "effect": "lamp", "position": [x, y, z + 2]}})
    game.add_pane("screen", RIGHT, [2, 2], [255, 255, 255], is_lit=True)
    game.connect(stage.url)

    assert game.step()["lights"] == [pytest.approx([x, y, z + 2], abs=0.01)]
    # Bevy's matt surfaces are not quite Lambert's.
    assert game.colors_at(RIGHT)[0] == pytest.approx((0, encoded(1 / 2**2), 0), abs=4)

    stage.send({"kill": {"id": 1}})
    eventually(lambda: game.step()["lights"] == [])


def test_a_sound_is_one_message(game, stage):
    stage.send(SQUARE)
    game.connect(stage.url)

    stage.send({"sound": {"name": "horn", "position": LEFT}})

    eventually(lambda: ["horn", LEFT] in game.step()["cues"])
    assert game.ask(frames=5)["cues"].count(["horn", LEFT]) == 1


def test_effects_survive_a_daemons_restart(game, daemon, stage):
    stage.send(SQUARE)
    game.connect(stage.url)

    daemon.stop()
    eventually(lambda: game.step()["trouble"])
    daemon.start()
    stage.send({"spawn": {"effect": "square", "position": LEFT}})

    eventually(lambda: game.colors_at(LEFT, RIGHT) == [RED, BACKGROUND_COLOR])
    assert game.step()["trouble"] is None


@pytest.mark.parametrize("edit", [{"despawn": "camera"}, "disconnect"], ids=["despawned", "removed"])
def test_a_viewer_that_goes_frees_its_gpu_memory_lights_thread_and_connection(edit, game, daemon, stage):
    stage.send(SQUARE, LAMP)
    game.connect(stage.url)
    state = game.step()
    assert {"emberline_texture", "emberline_indices", "emberline_layer"} <= state["gpu_bytes"].keys()
    assert state["lights"]
    assert count_connection_threads(game) > 0
    eventually(lambda: count_viewers(daemon) == 1)

    assert game.ask(edit=edit)["lights"] == []

    eventually(lambda: game.step()["gpu_bytes"] == {})
    eventually(lambda: count_viewers(daemon) == 0)
    eventually(lambda: count_connection_threads(game) == 0)


def test_a_new_viewer_takes_the_place_of_the_old(game, daemon, stage):
    stage.send(SQUARE)
    daemon.send({"spawn": {"effect": "square", "position": LEFT}}, LAMP, stage="old")
    game.connect(daemon.url("old"))

    game.connect(stage.url)

    assert game.colors_at(LEFT, RIGHT) == [BACKGROUND_COLOR, RED]
    assert game.step()["lights"] == []
    eventually(lambda: count_viewers(daemon) == 1)


def test_an_orthographic_camera_is_named_as_the_trouble(game, stage):
    game.begin("orthographic")
    game.edit(connect=stage.url)

    assert "Projection::Perspective" in game.ask(frames=2)["trouble"]


def test_a_refused_viewer_stops_and_says_why(game, serve_scene):
    url_with_no_token, *_ = serve_scene("--tokens", "required").live_url.split("&token=")
    game.edit(connect=url_with_no_token)

    eventually(lambda: game.step()["has_failed"])
    assert "token" in game.step()["trouble"]


def test_a_moving_stage_is_drawn_with_no_trouble(game, daemon):
    """It prints the CPU time of the plug-in's systems, too, which `pytest -s` shows."""
    game.begin("msaa")
    game.connect(daemon.moving_url)
    first = last = game.step()

    frames = 0
    end = time.monotonic() + SECONDS
    while frames == 0 or time.monotonic() < end:
        last = game.step()
        frames += 1

    assert not last["has_failed"]
    for name, seconds in last["cpu_seconds"].items():
        print(
            f"{name}: {(seconds - first['cpu_seconds'].get(name, 0)) / frames * 1000:.3f} ms in each of {frames} frames"
        )

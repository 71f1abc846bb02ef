"""The script that builds every package, and the C and Python SDKs as packaged and used outside the checkout."""

import json
import shutil
import subprocess
import sys
import time

import pytest
from conftest import ARENA, BINARY, ROOT, manual_blocks, run

STRICT_C_FLAGS = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]


@pytest.fixture
def installed(package, tmp_path, monkeypatch):
    """Installs the wheel where the programs that the test starts will find it."""
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-index", "--target", site, *package.glob("*.whl"))
    monkeypatch.setenv("PYTHONPATH", str(site))


def link_flags(package, linking):
    lib = package / "lib"
    if linking == "shared":
        return [f"-L{lib}", "-lemberline", f"-Wl,-rpath,{lib}"]
    system_libraries = (lib / "link-flags.txt").read_text().split()
    return [lib / "libemberline.a", *system_libraries]


def assert_viewer_draws_particles(daemon):
    summary = daemon.view_summary()
    assert summary["particles"] > 0
    assert summary["draw_calls"] > 0


@pytest.mark.parametrize("linking", ["static", "shared"])
def test_a_c_program_spawns_an_effect_that_a_viewer_draws(package, daemon, linking):
    run(
        "cc",
        *STRICT_C_FLAGS,
        f"-I{package}/include",
        package / "example.c",
        *link_flags(package, linking),
        "-o",
        "game",
    )

    with_bad_url = subprocess.run(["./game", "junk"], check=False, capture_output=True, text=True)
    assert with_bad_url.returncode == 2
    assert "emberline://" in with_bad_url.stderr

    run("./game", daemon.url("emit"))
    assert_viewer_draws_particles(daemon)


def test_a_c_program_hears_back(package, daemon):
    source = ROOT / "tests/sdk/feedback.c"
    run("cc", *STRICT_C_FLAGS, f"-I{package}/include", source, *link_flags(package, "shared"), "-o", "game")

    assert run("./game", daemon.url("emit")).splitlines() == [
        "kind 1, id 3, transmittance 1.0, effect ''",
        "kind 2, id 4, transmittance 1.0, effect ''",
        "kind 3, id 1, transmittance 0.0, effect 'smoke'",
        "0 lost",
    ]


def test_cs_typed_calls_arrive_as_their_events_and_bad_ones_name_their_causes(package, recording_daemon, tmp_path):
    source = ROOT / "tests/sdk/typed_calls.c"
    game = tmp_path / "game"
    run("cc", *STRICT_C_FLAGS, f"-I{package}/include", source, *link_flags(package, "shared"), "-o", game)

    assert run(game, recording_daemon.url).splitlines() == [
        "owner is null",
        "hidden is 3, which is no value of EmberlineSwitch",
        "targets is null",
        'a target names the part "head", but no owner',
        "targets has 4294967295 items, and a list may have 4096",
        "url is null",
    ]
    recording_daemon.assert_took_the_typed_calls()


def test_pythons_typed_calls_arrive_as_their_events(installed, recording_daemon):
    run(sys.executable, ROOT / "tests/sdk/typed_calls.py", recording_daemon.url)

    recording_daemon.assert_took_the_typed_calls()


def test_the_example_game_plays_a_round_that_leaves_no_instance(installed, daemon):
    tally = json.loads(run(sys.executable, ARENA / "main.py", daemon.url("emit")).splitlines()[-1])

    for happening in ["wounds", "scorches", "smoke screens", "lines blocked", "defeats"]:
        assert tally[happening] > 0, tally
    deadline = time.monotonic() + 30
    while daemon.metric('instances{stage="main"}') > 0:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_the_example_games_room_and_sounds_are_what_its_script_makes(tmp_path):
    shutil.copy(ARENA / "make_art.py", tmp_path)
    (tmp_path / "art").mkdir()
    run(sys.executable, tmp_path / "make_art.py")

    made = list((tmp_path / "art").iterdir())
    assert len(made) == 4
    for file in made:
        assert file.read_bytes() == (ARENA / "art" / file.name).read_bytes(), file.name


def test_a_python_script_spawns_an_effect_that_a_viewer_draws(package, installed, daemon):
    run(sys.executable, package / "example.py", daemon.url("emit"))

    assert_viewer_draws_particles(daemon)


def test_pythons_errors_and_refusals_name_their_causes(installed, daemon):
    run(sys.executable, ROOT / "tests/sdk/misuse.py", daemon.url("emit"), daemon.url("view"))


def test_the_wheels_types_match_its_module_and_the_example(package, installed, tmp_path):
    run(sys.executable, "-m", "mypy.stubtest", "emberline", cwd=tmp_path)
    typed_calls = shutil.copy(ROOT / "tests/sdk/typed_calls.py", tmp_path)
    run(sys.executable, "-m", "mypy", "--strict", package / "example.py", typed_calls, cwd=tmp_path)


def test_the_guides_typed_calls_compile(package, installed, tmp_path):
    [in_c] = manual_blocks("docs/sdk.md", "c")
    includes = "#include <emberline.h>\n#include <stddef.h>\n"
    function = f"{includes}void guide(EmberlineClient *client, uint64_t number) {{\n{in_c}}}\n"
    run("cc", *STRICT_C_FLAGS, f"-I{package}/include", "-fsyntax-only", "-x", "c", "-", input=function)

    [in_python] = manual_blocks("docs/sdk.md", "python")
    run(sys.executable, "-m", "mypy", "-c", f"import emberline\nclient: emberline.Client\n{in_python}", cwd=tmp_path)


def test_one_script_builds_every_package_with_the_programs_version(package):
    version = run(BINARY, "--version").split()[1]

    patterns = [
        "lib/libemberline.a",
        "lib/libemberline_viewer.a",
        f"emberline-{version}-*.whl",
        f"emberline-sdk-{version}.tgz",
        f"Emberline.{version}.nupkg",
        f"emberline-three-{version}.tgz",
        "emberline-bevy/Cargo.toml",
    ]
    assert [pattern for pattern in patterns if not list(package.glob(pattern))] == []


def test_the_script_refuses_an_sdk_that_it_does_not_know(tmp_path):
    done = subprocess.run([ROOT / "scripts/package-sdk", tmp_path, "java"], check=False, capture_output=True, text=True)

    assert done.returncode == 2
    assert "no SDK named java" in done.stderr

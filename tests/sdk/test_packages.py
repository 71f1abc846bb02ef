"""The C and Python SDKs, as packaged and used outside the checkout."""

import subprocess
import sys

import pytest
from conftest import ROOT, run

MISUSE = """
import emberline, sys, time
def fails(kind, call):
    try:
        call()
    except kind as error:
        return str(error)
    raise AssertionError(kind)
assert "emberline://" in fails(ValueError, lambda: emberline.Client("junk", "x"))
with emberline.Client(sys.argv[1], "x") as client:
    number = client.spawn("campfier")
    [refusal] = client.flush()
    assert (refusal.number, refusal.reason) == (number, "UnknownEffect") and "campfire" in refusal.message
    assert "wimd" in fails(ValueError, lambda: client.send({"wimd": {}}))
    assert client.status().connected and client.status().refused == 1
assert "closed" in fails(emberline.Error, lambda: client.stop(1))
with emberline.Client(sys.argv[2], "x") as client:
    client.stop(1)
    while not client.status().fault:
        time.sleep(0.01)
    assert "role emit" in fails(emberline.Denied, lambda: client.flush(0))
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run(ROOT / "scripts/package-sdk", folder, "--debug")
    return folder


@pytest.fixture
def installed(package, tmp_path, monkeypatch):
    run(sys.executable, "-m", "pip", "install", "--no-index", "--target", tmp_path / "site", *package.glob("*.whl"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))


@pytest.mark.parametrize("linking", ["static", "shared"])
def test_a_c_program_spawns_an_effect_that_a_viewer_draws(package, daemon, linking):
    lib = package / "lib"
    shared = [f"-L{lib}", "-lemberline", f"-Wl,-rpath,{lib}"]
    static = [lib / "libemberline.a", *(lib / "link-flags.txt").read_text().split()]
    libraries = shared if linking == "shared" else static
    strict = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]
    run("cc", *strict, f"-I{package}/include", package / "example.c", *libraries, "-o", "game")
    misused = subprocess.run(["./game", "junk"], check=False, capture_output=True, text=True)
    assert misused.returncode == 2 and "emberline://" in misused.stderr
    run("./game", daemon.url("emit"))
    drawn = daemon.drawn()
    assert drawn["particles"] > 0 and drawn["draw_calls"] > 0


def test_a_python_script_spawns_an_effect_that_a_viewer_draws(package, installed, daemon):
    run(sys.executable, package / "example.py", daemon.url("emit"))
    drawn = daemon.drawn()
    assert drawn["particles"] > 0 and drawn["draw_calls"] > 0


def test_pythons_errors_and_refusals_name_their_causes(installed, daemon):
    run(sys.executable, "-c", MISUSE, daemon.url("emit"), daemon.url("view"))


def test_the_wheels_types_match_its_module_and_the_example(package, installed, tmp_path):
    run(sys.executable, "-m", "mypy.stubtest", "emberline", cwd=tmp_path)
    run(sys.executable, "-m", "mypy", "--strict", package / "example.py", cwd=tmp_path)

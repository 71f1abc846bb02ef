"""The C and Python SDKs, as packaged and used outside the checkout."""

import subprocess
import sys

import pytest
from conftest import ROOT, run

STRICT_C_FLAGS = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """The folder that `scripts/package-sdk` fills."""
    folder = tmp_path_factory.mktemp("package")
    run(ROOT / "scripts/package-sdk", folder, "--debug")
    return folder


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


def test_a_python_script_spawns_an_effect_that_a_viewer_draws(package, installed, daemon):
    run(sys.executable, package / "example.py", daemon.url("emit"))

    assert_viewer_draws_particles(daemon)


def test_pythons_errors_and_refusals_name_their_causes(installed, daemon):
    run(sys.executable, ROOT / "tests/sdk/misuse.py", daemon.url("emit"), daemon.url("view"))


def test_the_wheels_types_match_its_module_and_the_example(package, installed, tmp_path):
    run(sys.executable, "-m", "mypy.stubtest", "emberline", cwd=tmp_path)
    run(sys.executable, "-m", "mypy", "--strict", package / "example.py", cwd=tmp_path)

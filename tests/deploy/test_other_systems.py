"""What Windows and macOS do differently, as nearly as Linux can show it."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import BINARY, ROOT, run

SCRIPTS = [ROOT / ".ci/run", *sorted((ROOT / "scripts").iterdir())]
BASH_SCRIPTS = [script for script in SCRIPTS if "bash" in script.read_text().partition("\n")[0]]

# What macOS lacks with its bash 3.2: some commands, changes of case such as ${name,,}, and two redirections.
MISSING_ON_MACOS = re.compile(r"\b(mapfile|readarray|declare -A|local -n|realpath)\b|\$\{\w+(,,|\^\^)\}|\|&|&>>")

WINDOWS_LIBRARIES = ["emberline_c.dll", "emberline_c.dll.lib", "emberline_c.lib"]


def test_a_checkout_with_autocrlf_leaves_the_scripts_line_endings_alone(tmp_path):
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    run("git", "init", "--quiet", cwd=tmp_path)
    run("git", "add", ".", cwd=tmp_path)

    run("git", "-c", "core.autocrlf=true", "checkout-index", "--all", "--prefix=windows/", cwd=tmp_path)

    checked_out = list((tmp_path / "windows/scripts").iterdir())
    assert checked_out
    assert [script.name for script in checked_out if b"\r" in script.read_bytes()] == []


@pytest.mark.parametrize("script", BASH_SCRIPTS)
def test_a_script_needs_nothing_that_macos_bash_lacks(script):
    text = script.read_text()
    assert not MISSING_ON_MACOS.search(text)
    # With `set -u`, bash 3.2 fails to expand an empty array, so the script must look at its length first.
    for array in re.findall(r"(\w+)=\(\)", text):
        length_of_array = "${#" + array + "[@]}"
        assert length_of_array in text, f"{array} may be expanded while it is empty"


def make_fake_checkout(checkout, built_libraries):
    """Makes a checkout whose tools do nothing, and which already holds what another system's compiler would leave."""
    for folder in ["scripts", "sdk"]:
        shutil.copytree(ROOT / folder, checkout / folder)
    shutil.copy(ROOT / "LICENSE-MIT", checkout)

    (checkout / "scripts/setup").write_text("python_programs=tools\nPATH=$PWD/tools:$PATH\n")
    tools = checkout / "tools"
    tools.mkdir()
    for tool in ["cargo", "maturin", "install_name_tool"]:
        (tools / tool).symlink_to(shutil.which("true"))

    release = checkout / "target/release"
    release.mkdir(parents=True)
    for name in [*built_libraries, "link-flags.txt"]:
        (release / name).touch()


@pytest.mark.parametrize(
    ("built", "packaged"),
    [
        (WINDOWS_LIBRARIES, WINDOWS_LIBRARIES),
        (["libemberline_c.a", "libemberline_c.dylib"], ["libemberline.a", "libemberline.dylib"]),
    ],
)
def test_the_sdk_package_takes_the_libraries_that_windows_and_macos_build(tmp_path, built, packaged):
    checkout = tmp_path / "checkout"
    make_fake_checkout(checkout, built)
    environment = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}

    run(checkout / "scripts/package-sdk", tmp_path / "out", env=environment)

    assert sorted(os.listdir(tmp_path / "out/lib")) == [*packaged, "link-flags.txt"]


def test_a_daemon_on_every_ipv6_address_takes_ipv4_too(tmp_path):
    in_new_namespace = ["unshare", "--map-root-user", "--net"]
    has_namespaces = subprocess.run([*in_new_namespace, "true"], check=False).returncode == 0
    if not has_namespaces or not os.path.exists("/proc/sys/net/ipv6"):
        pytest.skip("this machine has no network namespaces, or no IPv6")

    health = run(*in_new_namespace, "python3", ROOT / "tests/deploy/reach_by_ipv4.py", BINARY, cwd=tmp_path)

    assert health.startswith("ok")

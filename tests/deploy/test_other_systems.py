"""What Windows and macOS do differently, as nearly as Linux can show it."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import BINARY, ROOT, run

SCRIPTS = [ROOT / ".ci/run", *sorted((ROOT / "scripts").iterdir())]

# In a network namespace whose sockets take IPv6 alone unless they ask otherwise, as on Windows.
REACH_BY_IPV4 = """
import fcntl, json, socket, struct, subprocess, sys, urllib.request
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", IFF_UP))
with open("/proc/sys/net/ipv6/bindv6only", "w") as setting:
    setting.write("1")
serve = ["serve", "--listen", "[::]:4700", "--http", "[::]:4701", "--tokens", "off", "--state-dir", "state", "--json"]
with subprocess.Popen([sys.argv[1], *serve], stdout=subprocess.PIPE) as daemon:
    try:
        url = json.loads(daemon.stdout.readline())["url"].replace("localhost", "127.0.0.1")
        subprocess.run([sys.argv[1], "send", url, "-"], input=b'{"spawn": {"effect": "torch"}}', check=True)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        print(direct.open("http://127.0.0.1:4701/healthz").read().decode())
    finally:
        daemon.terminate()
"""


def test_a_checkout_with_autocrlf_leaves_the_scripts_line_endings_alone(tmp_path):
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    run("git", "init", "--quiet", cwd=tmp_path)
    run("git", "add", ".", cwd=tmp_path)
    run("git", "-c", "core.autocrlf=true", "checkout-index", "--all", "--prefix=windows/", cwd=tmp_path)
    checked_out = list((tmp_path / "windows/scripts").iterdir())
    assert checked_out and not [script.name for script in checked_out if b"\r" in script.read_bytes()]


@pytest.mark.parametrize("script", [script for script in SCRIPTS if "bash" in script.read_text().partition("\n")[0]])
def test_a_script_needs_nothing_that_macos_bash_lacks(script):
    text = script.read_text()
    assert not re.search(r"\b(mapfile|readarray|declare -A|local -n|realpath)\b|\$\{\w+(,,|\^\^)\}|\|&|&>>", text)
    # With `set -u`, bash 3.2 fails to expand an empty array, so the script must look at its length first.
    for array in re.findall(r"(\w+)=\(\)", text):
        assert f"${{#{array}[@]}}" in text, f"{array} may be expanded while it is empty"


@pytest.mark.parametrize(
    ("built", "packaged"),
    [
        (["emberline_c.dll", "emberline_c.dll.lib", "emberline_c.lib"],) * 2,
        (["libemberline_c.a", "libemberline_c.dylib"], ["libemberline.a", "libemberline.dylib"]),
    ],
)
def test_the_sdk_package_takes_the_libraries_that_windows_and_macos_build(tmp_path, built, packaged):
    checkout = tmp_path / "checkout"
    for folder in ["scripts", "sdk"]:
        shutil.copytree(ROOT / folder, checkout / folder)
    shutil.copy(ROOT / "LICENSE-MIT", checkout)
    # Stand-ins for that system's tools, and what its compiler would leave.
    (checkout / "scripts/setup").write_text("python_programs=tools\nPATH=$PWD/tools:$PATH\n")
    (checkout / "tools").mkdir()
    for tool in ["cargo", "maturin", "install_name_tool"]:
        (checkout / "tools" / tool).symlink_to(shutil.which("true"))
    (checkout / "target/release").mkdir(parents=True)
    for name in [*built, "link-flags.txt"]:
        (checkout / "target/release" / name).touch()
    environment = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
    run(checkout / "scripts/package-sdk", tmp_path / "out", env=environment)
    assert sorted(os.listdir(tmp_path / "out/lib")) == [*packaged, "link-flags.txt"]


def test_a_daemon_on_every_ipv6_address_takes_ipv4_too(tmp_path):
    isolated = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"], check=False).returncode or not os.path.exists("/proc/sys/net/ipv6"):
        pytest.skip("this machine has no network namespaces, or no IPv6")
    assert run(*isolated, "python3", "-c", REACH_BY_IPV4, BINARY, cwd=tmp_path).startswith("ok")

"""A daemon and its clients on hosts of their own, with a router between them that can drop UDP.

server 192.0.2.2 ─── router ─── 198.51.100.2 client
"""

import json
import os
import re
import signal
import subprocess
from contextlib import suppress

import pytest
from conftest import BINARY, ROOT, manual_blocks, run

SERVER = "192.0.2.2"
SPAWN = '{"spawn": {"id": 1, "effect": "campfire"}}'
SMALL_HEADLESS = ["--headless", "--seconds", "2", "--size", "64x64", "--json"]

pytestmark = pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="namespaces need root")


class Host:
    """A network namespace, which has no route to any real network."""

    def __init__(self, role):
        self.name = f"emberline-{role}-{os.getpid()}"
        self.prefix = ["ip", "netns", "exec", self.name]
        self.processes = []
        run("ip", "netns", "add", self.name)
        self.ip("link set lo up")

    def ip(self, words):
        run("ip", "-netns", self.name, *words.split())

    def run(self, *command, **options):
        return run(*self.prefix, *command, **options)

    def start(self, *command):
        """Starts a command, which ends with the host, as does all that it starts."""
        process = subprocess.Popen([*self.prefix, *command], stdout=subprocess.PIPE, text=True, start_new_session=True)
        self.processes.append(process)
        return process

    def join(self, router, network):
        """Takes address 2 of a /24, whose address 1 is the router's."""
        interface = f"net{network.split('.')[0]}"
        self.ip(f"link add uplink type veth peer name {interface} netns {router.name}")
        router.ip(f"address add {network}.1/24 dev {interface}")
        router.ip(f"link set {interface} up")
        self.ip(f"address add {network}.2/24 dev uplink")
        self.ip("link set uplink up")
        self.ip(f"route add default via {network}.1")

    def remove(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
        run("ip", "netns", "delete", self.name)


class Network:
    def __init__(self, server, router, client):
        self.server = server
        self.router = router
        self.client = client
        server.join(router, "192.0.2")
        client.join(router, "198.51.100")
        router.run("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")

    def drop_udp(self):
        self.router.ip("rule add ipproto udp blackhole")

    def serve(self, *flags):
        """Starts a daemon on every address of the server, and returns the client's URL for it."""
        addresses = ["--listen", "0.0.0.0:4700", "--http", "0.0.0.0:4701"]
        daemon = self.server.start(BINARY, "serve", *addresses, "--json", *flags)
        return json.loads(daemon.stdout.readline())["url"].replace("localhost", SERVER)

    def view(self, url, *flags):
        return json.loads(self.client.run(BINARY, "view", url, *SMALL_HEADLESS, *flags))

    def visit(self, link):
        return json.loads(self.client.run("node", ROOT / "tests/browser/visit.js", link, "page.png"))


@pytest.fixture
def network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BINARY.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("EMBERLINE_STATE_DIR", "state")
    monkeypatch.setenv("EMBERLINE_CACHE_DIR", "cache")
    hosts = []
    try:
        for role in ["server", "router", "client"]:
            hosts.append(Host(role))
        yield Network(*hosts)
    finally:
        for host in hosts:
            host.remove()


def token(roles):
    return run(BINARY, "token", "--role", roles).strip()


def https_flags():
    key_flags = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"]
    run("openssl", "req", "-x509", *key_flags, "-subj", f"/CN={SERVER}", "-out", "chain.pem")
    return ["--http-certificate", "chain.pem", "--http-certificate-key", "key.pem"]


def test_with_udp_dropped_a_game_server_the_viewer_and_the_page_all_work_with_no_flag(network):
    url = f"{network.serve(*https_flags())}&token={token('emit,view')}"
    link = f"https://{SERVER}:4701/view#token={token('emit,view')}"
    assert network.view(url)["transport"] == "quic"
    assert network.view(url, "--transport", "websocket")["transport"] == "websocket"

    network.drop_udp()

    network.client.run(BINARY, "send", url, "-", input=SPAWN)
    summary = network.view(url)
    assert summary["transport"] == "websocket"
    assert summary["particles"] > 0
    page = network.visit(link)
    assert page["isSecureContext"]
    assert page["transport"] == "websocket"
    with pytest.raises(AssertionError, match="nothing answered"):
        network.view(url, "--transport", "quic")


def test_a_page_without_tls_is_refused_a_token_that_can_do_more_than_view(network):
    network.serve()

    page = network.visit(f"http://{SERVER}:4701/view#token={token('view,operate')}")

    assert "without TLS is only for viewing" in page["failure"]


def test_the_first_tutorial_ends_with_the_effect_on_a_phone_and_on_another_machine(network, tmp_path):
    (tmp_path / "fx").mkdir()
    (tmp_path / "fx/wisps.toml").write_text(manual_blocks("docs/first-effect.md", "toml")[0])
    tutorial = network.server.start("bash", "-ec", manual_blocks("docs/first-effect.md", "sh")[-1])
    command = tutorial.stdout.readline().strip().replace("ADDRESS", SERVER)
    link = tutorial.stdout.readline().strip().replace("ADDRESS", SERVER)

    seen = network.client.run("bash", "-c", f"{command} {' '.join(SMALL_HEADLESS)}")
    page = network.visit(link)

    assert json.loads(seen)["particles"] > 0
    assert re.match(rf"http://{SERVER}:4701/view", link)
    assert not page["isSecureContext"]
    assert page["transport"] == "websocket"

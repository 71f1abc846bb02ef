"""The metrics, the alerts and the board, through a real Prometheus."""

import json
import re
import subprocess
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPError, Request, urlopen

import pytest
from conftest import BINARY, ROOT, run

DEPLOY = ROOT / "deploy"


def eventually(ask):
    deadline = time.monotonic() + 90
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return answer


def send(daemon, event):
    run(BINARY, "send", daemon.url("emit"), "-", input=json.dumps(event))


@pytest.fixture
def query(daemon):
    """Asks a Prometheus that has the shipped configuration, pointed at the daemon."""
    Path("token").write_text(daemon.token("operate"))
    text = (DEPLOY / "prometheus/prometheus.yml").read_text()
    changes = {
        "15s": "250ms",
        "/run/emberline/": "",
        "emberline:4701": daemon.http.removeprefix("http://"),
        "alerts.yml": str(DEPLOY / "prometheus/alerts.yml"),
    }
    for old, new in changes.items():
        text = text.replace(old, new)
    Path("prometheus.yml").write_text(text)
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=series", "--web.listen-address=127.0.0.1:0"]
    with Path("log").open("w") as log, subprocess.Popen(["prometheus", *flags], stderr=log) as server:

        def ask(expression):
            try:
                with urlopen(f"http://{address}/api/v1/query?{urlencode({'query': expression})}") as response:
                    return json.load(response)["data"]["result"]
            except HTTPError as error:
                assert error.code == 503, error.read()
                return []

        try:
            address = eventually(lambda: re.search(r"Listening on.* address=(\S+)", Path("log").read_text()))[1]
            yield ask
        finally:
            server.terminate()


def test_prometheus_scrapes_the_daemon_the_board_has_data_and_labels_go_with_their_stage(daemon, query):
    send(daemon, {"spawn": {"effect": "campfire"}})
    eventually(lambda: query('emberline_particles{stage="main"} > 0'))
    for panel in json.loads((DEPLOY / "grafana/board.json").read_text())["panels"]:
        expression = panel["targets"][0]["expr"].replace("$stage", ".*").replace("$__rate_interval", "1m")
        if "relay" in expression:
            assert query(expression) == []
        else:
            eventually(lambda expression=expression: query(expression))
    send(daemon, {"close_stage": {}})
    eventually(lambda: not query('{stage="main"}') and query("up == 1"))


def test_the_metrics_pass_promtool_and_hold_every_name_that_an_alert_uses(daemon):
    send(daemon, {"spawn": {"effect": "campfire"}})
    headers = {"Authorization": f"Bearer {daemon.token('operate')}"}
    with urlopen(Request(f"{daemon.http}/metrics", headers=headers)) as response:
        metrics = response.read().decode()
    run("promtool", "check", "metrics", input=metrics)
    used = re.findall(r"emberline_(?!relay)\w+", (DEPLOY / "prometheus/alerts.yml").read_text())
    assert used and [name for name in used if name not in metrics] == []


def test_each_alert_fires_when_it_should():
    run("promtool", "test", "rules", ROOT / "tests/deploy/alerts.test.yml")

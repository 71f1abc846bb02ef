"""The metrics, the alerts and the Grafana dashboard, through a real Prometheus."""

import json
import re
import subprocess
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPError, Request, urlopen

import pytest
from conftest import BINARY, ROOT, poll_until_true, run

DEPLOY = ROOT / "deploy"
ALERTS = DEPLOY / "prometheus/alerts.yml"
CAMPFIRE = {"spawn": {"effect": "campfire"}}

# The longest that a test waits for anything. Only a broken build waits this long.
WAIT_SECONDS_MAX = 90


def eventually(poll):
    return poll_until_true(poll, WAIT_SECONDS_MAX, 0.2)


def send(daemon, event):
    run(BINARY, "send", daemon.url("emit"), "-", input=json.dumps(event))


class Prometheus:
    """A running Prometheus server."""

    def __init__(self, address):
        self.address = address

    def query(self, expression):
        """Returns the series that an expression gives. There are none while the server is starting."""
        parameters = urlencode({"query": expression})
        try:
            with urlopen(f"http://{self.address}/api/v1/query?{parameters}") as response:
                return json.load(response)["data"]["result"]
        except HTTPError as error:
            assert error.code == 503, error.read()
            return []

    def wait_for_series(self, expression):
        eventually(lambda: self.query(expression))


def shipped_configuration_for(daemon):
    """Returns the shipped `prometheus.yml`, changed to scrape the daemon often, with the working folder's token."""
    text = (DEPLOY / "prometheus/prometheus.yml").read_text()
    changes = {
        "15s": "250ms",
        "/run/emberline/": "",
        "emberline:4701": daemon.http.removeprefix("http://"),
        "alerts.yml": str(ALERTS),
    }
    for old, new in changes.items():
        text = text.replace(old, new)
    return text


@pytest.fixture
def prometheus(daemon):
    """Starts a Prometheus that scrapes the daemon."""
    Path("token").write_text(daemon.token("operate"))
    Path("prometheus.yml").write_text(shipped_configuration_for(daemon))
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=series", "--web.listen-address=127.0.0.1:0"]
    log_file = Path("log")
    with log_file.open("w") as log, subprocess.Popen(["prometheus", *flags], stderr=log) as server:
        try:
            # The server's log says which port it was given.
            listening = eventually(lambda: re.search(r"Listening on.* address=(\S+)", log_file.read_text()))
            yield Prometheus(listening[1])
        finally:
            server.terminate()


def test_prometheus_scrapes_the_daemon_each_panel_has_data_and_labels_go_with_their_stage(daemon, prometheus):
    send(daemon, CAMPFIRE)
    prometheus.wait_for_series('emberline_particles{stage="main"} > 0')

    panels = json.loads((DEPLOY / "grafana/board.json").read_text())["panels"]
    for panel in panels:
        # Grafana would fill in these two variables.
        expression = panel["targets"][0]["expr"].replace("$stage", ".*").replace("$__rate_interval", "1m")
        if "relay" in expression:
            # This daemon is no relay, so such a panel must only be valid.
            assert prometheus.query(expression) == []
        else:
            prometheus.wait_for_series(expression)

    send(daemon, {"close_stage": {}})
    # A failed scrape would remove the stage's series too, so the daemon must still be up.
    eventually(lambda: not prometheus.query('{stage="main"}') and prometheus.query("up == 1"))


def test_the_metrics_pass_promtool_and_hold_every_name_that_an_alert_uses(daemon):
    send(daemon, CAMPFIRE)
    headers = {"Authorization": f"Bearer {daemon.token('operate')}"}
    with urlopen(Request(f"{daemon.http}/metrics", headers=headers)) as response:
        metrics = response.read().decode()

    run("promtool", "check", "metrics", input=metrics)
    # Only a relay has the relay's metrics.
    names_in_alerts = re.findall(r"emberline_(?!relay)\w+", ALERTS.read_text())
    assert names_in_alerts
    assert [name for name in names_in_alerts if name not in metrics] == []


def test_each_alert_fires_when_it_should():
    run("promtool", "test", "rules", ROOT / "tests/deploy/alerts.test.yml")

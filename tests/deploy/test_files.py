"""The deployment files, through their own tools' checks. Nothing here starts a container or a unit."""

import os
import sys

import pytest
from conftest import BINARY, ROOT, run

DEPLOY = ROOT / "deploy"


def test_the_unit_verifies_and_is_hardened(tmp_path):
    unit = tmp_path / "emberline.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/usr/local/bin/emberline", str(BINARY)))
    run("systemd-analyze", "verify", "--recursive-errors=no", unit)
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


@pytest.mark.parametrize("name", ["compose.yaml", "compose.relay.yaml"])
def test_compose_takes_the_file(name):
    run("docker-compose", "--file", DEPLOY / name, "config", env={**os.environ, "GRAFANA_PASSWORD": "x"})


def test_the_manifests_fit_the_kubernetes_schemas():
    run(sys.executable, "-m", "kubernetes_validate", "--strict", DEPLOY / "kubernetes/emberline.yaml")


def test_the_daemon_takes_the_shipped_settings():
    assert 'log_format = "json"' in run(BINARY, "config", "--config", DEPLOY / "emberline.toml")

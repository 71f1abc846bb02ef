"""The deployment files, through their own tools' checks. Nothing here starts a container or a unit."""

import os
import subprocess
import sys

import pytest
import yaml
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


@pytest.mark.parametrize("name", ["compose.yaml", "compose.relay.yaml"])
def test_one_service_builds_the_image_and_no_other_pulls_it(name):
    services = yaml.safe_load((DEPLOY / name).read_text())["services"].values()
    ours = [service for service in services if service["image"] == "emberline"]
    assert sum("build" in service for service in ours) == 1
    assert all("build" in service or service["pull_policy"] == "never" for service in ours)


def test_the_daemon_takes_keys_with_the_manifests_mode_and_names_the_cure_for_a_secrets_default(tmp_path):
    pod = next(yaml.safe_load_all((DEPLOY / "kubernetes/emberline.yaml").read_text()))["spec"]["template"]["spec"]
    [secret] = [volume["secret"] for volume in pod["volumes"] if "secret" in volume]
    mint = [BINARY, "token", "--role", "view", "--state-dir", tmp_path]
    run(*mint)
    keys = tmp_path / "token-keys.toml"
    keys.chmod(secret["defaultMode"])
    run(*mint)
    keys.chmod(0o644)
    refused = subprocess.run(mint, check=False, capture_output=True, text=True)
    assert refused.returncode == 1 and "defaultMode: 0440" in refused.stderr


def test_the_manifests_fit_the_kubernetes_schemas():
    run(sys.executable, "-m", "kubernetes_validate", "--strict", DEPLOY / "kubernetes/emberline.yaml")


def test_the_daemon_takes_the_shipped_settings():
    assert 'log_format = "json"' in run(BINARY, "config", "--config", DEPLOY / "emberline.toml")

"""The deployment files, through their own tools' checks. Nothing here starts a container or a unit."""

import os
import subprocess
import sys

import pytest
import yaml
from conftest import BINARY, ROOT, run

DEPLOY = ROOT / "deploy"
MANIFESTS = DEPLOY / "kubernetes/emberline.yaml"
COMPOSE_FILES = ["compose.yaml", "compose.relay.yaml"]

# The mode that Kubernetes gives the files of a secret whose volume sets none.
SECRET_DEFAULT_MODE = 0o644


def test_the_unit_verifies_and_is_hardened(tmp_path):
    # systemd checks that the unit's program exists, so this copy names the debug build.
    unit = tmp_path / "emberline.service"
    shipped = (DEPLOY / unit.name).read_text()
    unit.write_text(shipped.replace("/usr/local/bin/emberline", str(BINARY)))

    run("systemd-analyze", "verify", "--recursive-errors=no", unit)
    # The threshold is an exposure of 2.0, on systemd's scale from 0 to 10.
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


@pytest.mark.parametrize("name", COMPOSE_FILES)
def test_compose_takes_the_file(name):
    environment = {**os.environ, "GRAFANA_PASSWORD": "x"}
    run("docker-compose", "--file", DEPLOY / name, "config", env=environment)


@pytest.mark.parametrize("name", COMPOSE_FILES)
def test_one_service_builds_the_image_and_no_other_pulls_it(name):
    services = yaml.safe_load((DEPLOY / name).read_text())["services"].values()
    daemons = [service for service in services if service["image"] == "emberline"]
    builders = [service for service in daemons if "build" in service]
    others = [service for service in daemons if "build" not in service]

    assert len(builders) == 1
    assert all(service["pull_policy"] == "never" for service in others)


def test_the_daemon_takes_keys_with_the_manifests_mode_and_names_the_cure_for_a_secrets_default(tmp_path):
    workload = next(yaml.safe_load_all(MANIFESTS.read_text()))
    volumes = workload["spec"]["template"]["spec"]["volumes"]
    [secret] = [volume["secret"] for volume in volumes if "secret" in volume]
    mint_token = [BINARY, "token", "--role", "view", "--state-dir", tmp_path]
    # The first token creates the key file.
    run(*mint_token)
    key_file = tmp_path / "token-keys.toml"

    key_file.chmod(secret["defaultMode"])
    run(*mint_token)

    key_file.chmod(SECRET_DEFAULT_MODE)
    refused = subprocess.run(mint_token, check=False, capture_output=True, text=True)
    assert refused.returncode == 1
    assert "defaultMode: 0440" in refused.stderr


def test_the_manifests_fit_the_kubernetes_schemas():
    run(sys.executable, "-m", "kubernetes_validate", "--strict", MANIFESTS)


def test_the_daemon_takes_the_shipped_settings():
    settings = run(BINARY, "config", "--config", DEPLOY / "emberline.toml")
    assert 'log_format = "json"' in settings

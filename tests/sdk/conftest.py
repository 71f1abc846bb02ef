"""The fixtures that the tests of all SDKs share."""

import pytest
from conftest import ROOT, run

from sdk.recording_daemon import RecordingDaemon


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """The folder that `scripts/package-all` fills."""
    folder = tmp_path_factory.mktemp("package")
    run(ROOT / "scripts/package-all", folder, "--debug")
    return folder


@pytest.fixture
def recording_daemon(tmp_path):
    daemon = RecordingDaemon(tmp_path)
    yield daemon
    daemon.stop()

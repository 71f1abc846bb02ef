"""The fixtures that the tests of all SDKs share."""

import pytest
from conftest import ROOT, run

from sdk.recording_daemon import RecordingDaemon


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """Returns a function that has `scripts/package-sdk` build some SDKs into one folder, and returns that."""
    folder = tmp_path_factory.mktemp("packages")

    def build(*sdks):
        run(ROOT / "scripts/package-sdk", folder, "--debug", *sdks)
        return folder

    return build


@pytest.fixture
def recording_daemon(tmp_path):
    daemon = RecordingDaemon(tmp_path)
    yield daemon
    daemon.stop()

"""The fixtures that the tests of all hosts share."""

import pytest

from hosts.scene import Scene, SceneDaemon


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    """Records the scene, and draws the native viewer's pictures of its still moment."""
    return Scene(tmp_path_factory.mktemp("scene"))


@pytest.fixture
def serve_scene(scene, tmp_path):
    """Returns a function that starts a daemon with the scene's recordings, and with any further flags of `serve`."""
    daemons = []

    def serve(*flags):
        daemons.append(SceneDaemon(scene, tmp_path / f"state-{len(daemons)}", flags))
        return daemons[-1]

    yield serve
    for daemon in daemons:
        daemon.stop()

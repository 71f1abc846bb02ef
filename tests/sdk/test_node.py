"""The Node package, as packed, and installed outside the checkout."""

import json
import re
import shutil
import subprocess

import pytest
from conftest import BINARY, ROOT, manual_blocks, run

from sdk.recording_daemon import PROGRAM_SECONDS_MAX


@pytest.fixture(scope="module")
def game(package, tmp_path_factory):
    """A project that has installed the package, with the example and the programs of `node/`."""
    folder = tmp_path_factory.mktemp("node-game")
    shutil.copytree(ROOT / "tests/sdk/node", folder, dirs_exist_ok=True)
    shutil.copy(package / "example.mjs", folder)
    (folder / "package.json").write_text("{}")
    run("npm", "install", "--offline", "--no-audit", "--no-fund", *package.glob("emberline-sdk-*.tgz"), cwd=folder)
    return folder


def node(program, *arguments):
    """Runs a program, which must end by itself."""
    return run("timeout", str(PROGRAM_SECONDS_MAX), "node", program, *arguments)


def test_the_node_example_spawns_effects_that_a_viewer_draws_and_hears_that_smoke_dims_a_line(game, daemon):
    printed = node(game / "example.mjs", daemon.url("emit"))

    assert int(printed.partition("%")[0]) < 100
    assert daemon.view_summary()["particles"] > 0


def test_the_types_hold_and_a_typed_program_sends_every_event_that_the_command_line_knows(game, recording_daemon):
    types = ["--typeRoots", ROOT / "node_modules/@types", "--types", "node"]
    flags = ["--strict", "--module", "nodenext", "--target", "es2022", "--allowJs", "--checkJs", "--outDir", "built"]
    (game / "guide.mts").write_text("declare const url: string;\n" + "".join(manual_blocks("docs/node.md", "js")))
    run(ROOT / "node_modules/.bin/tsc", *flags, *types, "every_event.mts", "example.mjs", "guide.mts", cwd=game)
    send = [BINARY, "send", recording_daemon.url, "-"]
    complaint = subprocess.run(send, input='{"none": {}}', check=False, capture_output=True, text=True).stderr
    known = re.findall(r"`(\w+)`", complaint.partition("expected one of")[2])

    sent = json.loads(node(game / "built/every_event.mjs", recording_daemon.url))

    assert sorted(sent) == sorted(known)


def test_node_hears_every_kind_of_feedback(game, daemon):
    node(game / "feedback.mjs", daemon.url("emit"))


def test_a_node_client_restores_its_instances_after_a_restart(game, recording_daemon):
    assert recording_daemon.run_across_restart("node", game / "restart.mjs") == ["restored"]


def test_closed_node_clients_leave_no_thread_or_socket_and_let_node_exit(game, daemon):
    node(game / "closing.mjs", daemon.url("emit"))


def test_nodes_errors_and_refusals_name_their_causes(game, daemon):
    node(game / "misuse.mjs", daemon.url("emit"), daemon.url("view"))

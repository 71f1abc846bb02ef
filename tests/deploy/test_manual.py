"""The README's commands and the tutorials, as they are written, with the debug build as the installed program."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest
from conftest import BINARY, ROOT, manual_blocks, run


@pytest.fixture
def shell(tmp_path):
    """Runs a script in an empty folder, with no display and on free loopback ports, and ends what it leaves running."""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {
        "PATH": f"{BINARY.parent}:{os.environ['PATH']}",
        "EMBERLINE_LISTEN": "127.0.0.1:0",
        "EMBERLINE_HTTP": "127.0.0.1:0",
        "EMBERLINE_STATE_DIR": "state",
        "EMBERLINE_CACHE_DIR": "cache",
    }

    def play(script):
        with subprocess.Popen(["bash", "-exc", script], cwd=tmp_path, env=environment, start_new_session=True) as bash:
            try:
                assert bash.wait(300) == 0
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(bash.pid, signal.SIGKILL)

    return play


def test_the_first_tutorial_previews_serves_and_views_the_effect(shell, tmp_path):
    (tmp_path / "fx").mkdir()
    (tmp_path / "fx/wisps.toml").write_text(manual_blocks("docs/first-effect.md", "toml")[0])
    # The last step listens on every address, so `test_networks.py` runs it on hosts of its own.
    shell("".join(manual_blocks("docs/first-effect.md", "sh")[:-1]))
    assert all((tmp_path / name).stat().st_size > 5000 for name in ["wisps.png", "seen.png"])


def test_the_frost_nova_tutorial_works_at_each_step_and_ends_with_the_starter_effect(shell, tmp_path):
    steps = re.findall(r"```(toml|sh)\n(.*?)```", (ROOT / "docs/frost-nova.md").read_text(), re.DOTALL)
    (tmp_path / "fx").mkdir()
    text = ""
    for language, block in steps:
        if language == "toml":
            text += block
            (tmp_path / "fx/nova.toml").write_text(text)
        else:
            shell(block)
    pictures = list(tmp_path.glob("*.png"))
    assert len(pictures) == 5
    assert all(picture.stat().st_size > 20_000 for picture in pictures)

    starter = (ROOT / "engine/effects/starter/frost-nova.toml").read_text()
    assert all(block.removeprefix("version = 1\n").strip() in starter for block in manual_blocks("docs/frost-nova.md", "toml"))


def test_the_readmes_commands_run(shell, tmp_path):
    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs/campfire.jsonl", tmp_path / "docs")
    readme = (ROOT / "README.md").read_text()
    commands = re.findall(r"^(emberline [^#\n]*)", readme, re.MULTILINE) + re.findall(r"`(emberline [^`]*)`", readme)
    assert len(commands) == 7
    lines = []
    for command in commands:
        if command.split()[1] == "serve":
            command += "> out &\nuntil grep -q ^url out; do sleep 0.1; done; URL=$(awk '/^url/ { print $2 }' out)"
        if command.split()[1] in ["view", "demo", "replay"]:
            command += " --headless --seconds 2 --size 64x64"
        lines.append(command.replace("'URL'", '"$URL"'))
    shell("\n".join(lines))
    assert (tmp_path / "emberline-preview.png").exists()


def test_the_demo_script_saves_a_picture(tmp_path):
    flags = ["--headless", "--seconds", "1", "--size", "64x64", "--screenshot", tmp_path / "demo.png"]
    run(ROOT / "scripts/demo", *flags, env={**os.environ, "EMBERLINE": str(BINARY)})
    assert (tmp_path / "demo.png").stat().st_size > 1000


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], path

"""The check that a crate's top-level modules import each other in one direction."""

import subprocess
import sys

import pytest
from conftest import ROOT

CRATE_ROOT = "mod high; mod low; pub use high::{Tower, Flag as Banner};"


def check(folder, files):
    """Runs the check on a crate in which `high` imports `low`, with more or other files."""
    for name, text in {"lib.rs": CRATE_ROOT, "high.rs": "use crate::low::Stone;", **files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, ROOT / "scripts/module_cycles.py", folder / "lib.rs"]
    return subprocess.run(command, check=False, capture_output=True, text=True)


@pytest.mark.parametrize(
    "files",
    [
        {"low.rs": "use crate::high::Tower;"},
        {"low.rs": "use crate::{low::{Stone, Sand}, Tower};"},
        {"low.rs": "fn wave() { crate::Banner::wave(); }"},
        {"low.rs": "use super::high;"},
        {"low/mod.rs": "mod deep;", "low/deep.rs": "use super::super::Tower;"},
        {"lib.rs": "mod high; mod low; pub fn build() { high::build(); }", "low.rs": "use crate::build;"},
    ],
)
def test_an_import_back_up_fails_and_is_named(tmp_path, files):
    checked = check(tmp_path, files)
    assert checked.returncode == 1
    assert "high imports low" in checked.stderr
    assert "low imports" in checked.stderr


@pytest.mark.parametrize(
    "low",
    [
        "pub struct Stone;",
        '// Unlike crate::Tower.\nconst NAME: &str = "crate::Tower";',
        "#[cfg(test)]\nmod tests { use crate::Tower; fn climb() {} }",
    ],
)
def test_comments_strings_and_tests_import_nothing(tmp_path, low):
    assert check(tmp_path, {"low.rs": low}).returncode == 0

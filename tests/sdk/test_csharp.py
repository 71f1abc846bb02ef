"""The C# package, as packed, and restored outside the checkout."""

import re
import shutil
import subprocess

import pytest
from conftest import ROOT, manual_blocks, run

from sdk.recording_daemon import PROGRAM_SECONDS_MAX

HEADERS = [ROOT / "sdk/c/include/emberline.h", ROOT / "viewer/c/include/emberline_viewer.h"]


@pytest.fixture(scope="module")
def dotnet(package):
    """The command that runs `dotnet` as the scripts do. Its cache is new, so it holds no older build of the package."""
    setup = 'cd "$0" && source scripts/setup-dotnet && cd - >/dev/null && exec dotnet "$@"'
    return ["env", f"NUGET_PACKAGES={package / 'nuget-cache'}", "bash", "-c", setup, ROOT]


def build(dotnet, project):
    """Builds a copy of the example's project, and returns the command that runs it."""
    run(*dotnet, "build", project, "--disable-build-servers", "--output", project / "built")
    return [*dotnet, project / "built/Example.dll"]


@pytest.fixture(scope="module")
def checks(package, dotnet):
    """The command that runs the program of `csharp/`. The guide's code is compiled along with that."""
    project = package / "csharp-checks"
    shutil.copytree(package / "csharp-example", project, ignore=shutil.ignore_patterns("built", "obj"))
    shutil.copytree(ROOT / "tests/sdk/csharp", project, dirs_exist_ok=True)
    for index, code in enumerate(manual_blocks("docs/csharp.md", "csharp")):
        imports, _, statements = code.partition("\n\n")
        guide = f"{imports}\nclass Guide{index} {{ void Run(string url) {{\n{statements}}} }}"
        (project / f"Guide{index}.cs").write_text(guide)
    return ["timeout", str(PROGRAM_SECONDS_MAX), *build(dotnet, project)]


def test_the_csharp_example_spawns_effects_that_a_viewer_draws_and_gets_its_answer(package, dotnet, daemon):
    printed = run(*build(dotnet, package / "csharp-example"), daemon.url("emit"))

    assert int(printed.partition("%")[0]) < 100
    assert daemon.view_summary()["particles"] > 0


def test_csharps_typed_calls_arrive_as_their_events(checks, recording_daemon):
    run(*checks, "typed-calls", recording_daemon.url)

    recording_daemon.assert_took_the_typed_calls()


def test_csharp_hears_every_kind_of_feedback(checks, daemon):
    run(*checks, "feedback", daemon.url("emit"))


def test_a_csharp_viewer_gets_frames_and_sounds_and_takes_poses_and_plays(checks, recording_daemon):
    run(*checks, "view", recording_daemon.url)


def test_a_csharp_client_and_viewer_go_on_after_a_restart(checks, recording_daemon):
    assert recording_daemon.run_across_restart(*checks, "restart") == ["restored"]


def test_disposed_or_collected_csharp_objects_leave_no_thread_or_socket(checks, recording_daemon):
    run(*checks, "closing", recording_daemon.url)


def test_csharps_errors_and_refusals_name_their_causes(checks, daemon):
    run(*checks, "mistakes", daemon.url("emit"), daemon.url("view"))


def test_csharp_has_every_field_value_and_function_of_the_headers_just_as_c_does(checks):
    claims = run(*checks, "layouts")

    includes = [flag for header in HEADERS for flag in ("-include", header)]
    compiler = ["cc", "-fsyntax-only", "-include", "stddef.h", *includes, "-x", "c", "-"]
    compiled = subprocess.run(compiler, input=claims, check=False, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr

    declarations = re.sub(r"//.*", "", "".join(header.read_text() for header in HEADERS))
    fields = {
        (struct, field)
        for struct, body in re.findall(r"struct (\w+) \{(.*?)\}", declarations, re.DOTALL)
        for field in re.findall(r"(\w+)(?:\[\d+\])?;", body)
    }
    assert set(re.findall(r"offsetof\((\w+), (\w+)\)", claims)) == fields
    values = re.findall(r"(EMBERLINE_\w+) = \d", declarations)
    assert values and all(f"({value} ==" in claims for value in values)
    functions = re.findall(r"(emberline_\w+)\(([^()]*)\);", declarations)
    counts = {(name, "0" if given == "void" else str(given.count(",") + 1)) for name, given in functions}
    assert set(re.findall(r"function (\w+) takes (\d+)", claims)) == counts

"""Fails if the top-level modules of any crate import each other in a circle.

Usage: python3 scripts/module_cycles.py [FILE…], where each is a crate's root. With none, it checks the whole workspace.

It reads paths that begin with `crate` or `super`, and follows a name that the crate's root re-exports back to the module that
defines it. What the root defines itself counts as one more module. Test modules may import anything.
"""

import graphlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

ROOT_MODULE = "(the crate's root)"

COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL)
TOKEN = re.compile(r"\w+|::|[{},;*]")
TEST_MODULE = re.compile(r"#\[cfg\((?:all\()?test\b[^\]]*\]\s*(?:pub(?:\(\w+\))?\s+)?mod\s+(\w+)\s*([{;])")
MODULE = re.compile(r"\bmod\s+(\w+)\s*;")
USE = re.compile(r"\buse\s+([^;]*);")
PUBLIC_ITEM = re.compile(r"\bpub(?:\(\w+\))?\s+(?:const\s+fn|async\s+fn|fn|const|static|struct|enum|trait|type)\s+(\w+)")


@dataclass(frozen=True)
class Import:
    """One name that a path brings in: `a::b::C as D` has the segments `a`, `b` and `C`, and the name `D`."""

    segments: tuple[str, ...]
    name: str


def end_of_block(code: str, start: int) -> int:
    """The place just past the brace that closes the one before `start`."""
    depth = 1
    for brace in re.finditer(r"[{}]", code[start:]):
        depth += 1 if brace.group() == "{" else -1
        if depth == 0:
            return start + brace.end()
    return len(code)


def read_code(file: Path) -> str:
    """A file's code without its comments, its literals and its test modules."""
    code = COMMENT_OR_LITERAL.sub(" ", file.read_text(encoding="utf-8"))
    while test_module := TEST_MODULE.search(code):
        is_inline = test_module.group(2) == "{"
        end = end_of_block(code, test_module.end()) if is_inline else test_module.end()
        code = code[: test_module.start()] + code[end:]
    return code


def take_imports(tokens: list[str], prefix: tuple[str, ...] = ()) -> Iterator[Import]:
    """Takes one path off the end of the reversed `tokens`, and flattens its braces."""
    while tokens and tokens[-1] != "{":
        prefix = (*prefix, tokens.pop())
        if tokens[-1:] == ["as"]:
            tokens.pop()
            yield Import(prefix, tokens.pop())
            return
        if tokens[-1:] != ["::"]:
            yield Import(prefix, prefix[-1])
            return
        tokens.pop()
    if tokens:
        tokens.pop()
    while tokens and tokens[-1] != "}":
        if tokens[-1] == ",":
            tokens.pop()
        else:
            yield from take_imports(tokens, prefix)
    if tokens:
        tokens.pop()


def imports_at_start_of(code: str) -> list[Import]:
    statement = code.split(";", 1)[0]
    return list(take_imports(TOKEN.findall(statement)[::-1]))


def files_of_module(folder: Path, name: str, depth: int = 1) -> Iterator[tuple[Path, int]]:
    """A module's file and those of all modules under it, each with the number of `super`s that reach the root."""
    for file in (folder / f"{name}.rs", folder / name / "mod.rs"):
        if file.exists():
            yield file, depth
            for child in MODULE.findall(read_code(file)):
                yield from files_of_module(folder / name, child, depth + 1)


def names_taken_from_root(code: str, depth: int) -> Iterator[str]:
    """The first name of each path that starts at the crate's root."""
    to_root = "::".join(["super"] * depth)
    for start in re.finditer(rf"(?<![\w:])(?:crate|{to_root})::", code):
        for imported in imports_at_start_of(code[start.end() :]):
            yield imported.segments[0]


class Crate:
    """The top-level modules of one crate, and the names that its root takes from them."""

    def __init__(self, root_file: Path) -> None:
        self.root_code = read_code(root_file)
        self.files = {name: list(files_of_module(root_file.parent, name)) for name in MODULE.findall(self.root_code)}
        self.module_of = {name: name for name in self.files}
        for statement in USE.findall(self.root_code):
            for imported in imports_at_start_of(statement):
                self.note_reexport(imported)

    def note_reexport(self, imported: Import) -> None:
        module = next(segment for segment in imported.segments if segment not in ("crate", "self"))
        if imported.name != "*":
            self.module_of.setdefault(imported.name, module)
            return
        for file, _ in self.files.get(module, []):
            for name in PUBLIC_ITEM.findall(read_code(file)):
                self.module_of.setdefault(name, module)

    def imports(self) -> dict[str, dict[str, str]]:
        """For each module, the modules that it imports, each with an example."""
        graph = {ROOT_MODULE: self.imports_of_root()}
        for module, files in self.files.items():
            graph[module] = {}
            for file, depth in files:
                for name in names_taken_from_root(read_code(file), depth):
                    imported = self.module_of.get(name, ROOT_MODULE)
                    if imported != module:
                        graph[module].setdefault(imported, f"{file} uses `{name}`")
        return graph

    def imports_of_root(self) -> dict[str, str]:
        definitions = MODULE.sub(" ", USE.sub(" ", self.root_code))
        names = re.findall(r"(?<![\w.])(?:([a-z_]\w*)::|([A-Z]\w*))", definitions)
        used = {module or item for module, item in names} & self.module_of.keys()
        return {self.module_of[name]: f"the root uses `{name}`" for name in sorted(used)}


def find_cycle(root_file: Path) -> list[str]:
    """One line for each step of a cycle, or none."""
    graph = Crate(root_file).imports()
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        return [f"{user} imports {used}: {graph[user][used]}" for user, used in pairwise(cycle)]
    return []


def workspace_roots() -> list[Path]:
    """The root file of each library and program of the workspace."""
    metadata = json.loads(subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version", "1"]))
    targets = [target for package in metadata["packages"] for target in package["targets"]]
    is_shipped = {"lib", "cdylib", "staticlib", "bin"}.intersection
    return [Path(target["src_path"]) for target in targets if is_shipped(target["kind"])]


def main() -> int:
    status = 0
    for root_file in [Path(argument) for argument in sys.argv[1:]] or workspace_roots():
        if steps := find_cycle(root_file):
            print(f"{root_file}: its modules import each other in a circle", *steps, sep="\n  ", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())

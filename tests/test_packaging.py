"""What is installed with the package is what it imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def plain(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_libraries():
    for path in (ROOT / "twoears_expert").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_libraries_that_are_declared_are_those_that_are_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    providers = packages_distributions()
    modules = set(imported_libraries()) - sys.stdlib_module_names - {"twoears_expert"}
    needed = {plain(providers[module][0]) for module in modules}
    assert needed == set(map(plain, project["dependencies"] + extras["live"] + extras["cluster"]))

"""Running a pack's Python files, for the rules and knowledge sources that they define."""

import ast
import inspect
import sys
from dataclasses import dataclass, field
from itertools import count
from types import ModuleType
from typing import NamedTuple

from twoears_expert.blackboard import KnowledgeSource
from twoears_expert.reasoning.outlines import RuleOutline, outline
from twoears_expert.reasoning.packs import SourceFile
from twoears_expert.reasoning.problems import MISHAPS, Place, Problem, mishap
from twoears_expert.reasoning.watchdog import Watch
from twoears_expert.rulebook import Rule

_module_numbers = count(1)


class LiveRule(NamedTuple):
    rule: Rule
    outline: RuleOutline


class PackSource(NamedTuple):
    kind: type[KnowledgeSource]
    place: Place
    file: SourceFile


@dataclass
class Code:
    rules: list[LiveRule] = field(default_factory=list)
    sources: list[PackSource] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def run_file(file: SourceFile) -> Code:
    module = ModuleType(f"twoears_pack{next(_module_numbers)}")
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        tree = ast.parse(file.text, file.label)
        with Watch():
            exec(compile(tree, file.label, "exec"), vars(module))
    except SyntaxError as error:
        return Code(problems=[Problem(Place(file.label, error.lineno or 1), f"Syntax error: {error.msg}.")])
    except MISHAPS as error:
        return Code(problems=[mishap(error, [file.label], Place(file.label, 1))])
    code = Code()
    definitions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    last = {definition.name: definition for definition in definitions}
    for definition in definitions:
        defined, place = vars(module).get(definition.name), Place(file.label, definition.lineno)
        if not isinstance(defined, Rule) and not _is_source(defined):
            continue
        if definition is not last[definition.name]:
            line = last[definition.name].lineno
            code.problems.append(
                Problem(place, f"{definition.name} is hidden by its namesake on line {line}. Rename one.")
            )
        elif isinstance(defined, Rule) and isinstance(definition, ast.FunctionDef):
            code.rules.append(LiveRule(defined, outline(defined, definition, file.label)))
        elif inspect.isabstract(defined) or not isinstance(getattr(defined, "name", None), str):
            code.problems.append(Problem(place, f"Give {definition.name} a `name` and an `execute` method."))
        elif isinstance(defined, type):
            code.sources.append(PackSource(defined, place, file))
    for name, defined in vars(module).items():
        if isinstance(defined, Rule) and name not in last:
            place = Place(file.label, getattr(getattr(defined.action, "__code__", None), "co_firstlineno", 1))
            code.problems.append(
                Problem(place, f"Define the rule {name} with @rule, at the top level of the file.")
            )
    return code


def _is_source(defined: object) -> bool:
    return isinstance(defined, type) and issubclass(defined, KnowledgeSource)

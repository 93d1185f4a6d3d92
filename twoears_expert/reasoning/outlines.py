"""Rules as data. A run stores these, so that it can explain its rules without running their Python."""

import ast
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from twoears_expert.blackboard import FactType
from twoears_expert.reasoning.problems import Place
from twoears_expert.reasoning.terms import Term, written
from twoears_expert.rulebook import FIRING, NOT, SHORTHANDS, TEST, Condition, Description, Rule, Variable

_OPERATORS = {
    ast.Lt: "<", ast.LtE: "=<", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "\\==",
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/",
}  # fmt: skip


@dataclass(frozen=True)
class ConditionOutline:
    kind: str  # match, absent or test
    text: str
    line: int
    description: Description  # for a test: its variables
    goal: str = ""  # a test in Prolog, if it is a plain comparison


@dataclass(frozen=True)
class RuleOutline:
    name: str
    place: Place
    last_line: int
    salience: int
    sentence: str
    conditions: tuple[ConditionOutline, ...]
    commits: tuple[Description, ...]
    withdraws: tuple[Description, ...]

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_data(data: dict[str, Any]) -> "RuleOutline":
        def description(name: str, fields: dict[str, Any]) -> Description:
            return Description(
                name, {k: Variable(*v) if isinstance(v, list) else v for k, v in fields.items()}
            )

        parts = {key: tuple(description(*item) for item in data[key]) for key in ("commits", "withdraws")}
        conditions = tuple(
            ConditionOutline(**item | {"description": description(*item["description"])})
            for item in data["conditions"]
        )
        fields: dict[str, Any] = {**data, **parts, "place": Place(*data["place"]), "conditions": conditions}
        return RuleOutline(**fields)

    def clauses(self, types: Mapping[str, FactType]) -> list[str]:
        """The rule in Prolog, a clause for its firing and one for each thing that it commits."""

        def goal(description: Description) -> str:
            return written(Term(description.name, description.arguments(types)))

        body = [
            (part.goal or "true")
            if part.kind == "test"
            else "\\+ " * (part.kind == "absent") + goal(part.description)
            for part in self.conditions
        ]
        heads = [written(Term(FIRING, (self.name,))), *map(goal, self.commits)]
        return [f"{head} :- {', '.join(body or ['true'])}." for head in heads]


def outline(rule: Rule, definition: ast.FunctionDef, file: str) -> RuleOutline:
    decorator = definition.decorator_list[0] if definition.decorator_list else definition
    nodes: list[ast.expr | None] = [*decorator.args] if isinstance(decorator, ast.Call) else []
    if len(nodes) != len(rule.conditions) or any(isinstance(node, ast.Starred) for node in nodes):
        nodes = [None] * len(rule.conditions)
    conditions = [
        _condition(condition, node, decorator.lineno)
        for condition, node in zip(rule.conditions, nodes, strict=True)
    ]
    variables = set(inspect.signature(rule.action).parameters)
    effects = list(_effects(definition, variables))
    return RuleOutline(
        definition.name,
        Place(file, decorator.lineno),
        definition.end_lineno or definition.lineno,
        rule.salience,
        " ".join((inspect.getdoc(rule.action) or definition.name.replace("_", " ")).split("\n\n")[0].split()),
        tuple(conditions),
        tuple(description for verb, description in effects if verb == "commit"),
        tuple(description for verb, description in effects if verb == "withdraw"),
    )


def _condition(condition: Condition, node: ast.expr | None, line: int) -> ConditionOutline:
    text, line = (ast.unparse(node), node.lineno) if node else ("", line)
    if isinstance(condition, TEST):
        variables = {name: Variable(name) for name in inspect.signature(condition.function).parameters}
        goal = ""
        match node:
            case ast.Call(args=[ast.Lambda(body=ast.Compare(ops=[_]) as comparison)]):
                goal = _in_prolog(comparison, variables) or ""
        return ConditionOutline("test", text or "TEST(...)", line, Description("", variables), goal)
    kind, description = (
        ("absent", condition.description) if isinstance(condition, NOT) else ("match", condition)
    )
    return ConditionOutline(kind, text or f"fact.{description.name}(...)", line, description)


def _in_prolog(node: ast.expr, variables: Mapping[str, Variable]) -> str | None:
    match node:
        case ast.Name(id=name) if name in variables:
            return written(variables[name])
        case ast.Constant(value=value) if type(value) in (int, float, str):
            return written(value)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            name, parts = "-", [operand]
        case ast.Call(func=ast.Name(id="abs" | "min" | "max" as name), args=parts, keywords=[]) if (
            len(parts) < 3
        ):
            pass
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            name, parts = _OPERATORS[type(op)], [left, right]
            if name in ("==", "\\==") and not all(
                isinstance(part, ast.Name | ast.Constant) for part in parts
            ):
                name = "=:=" if name == "==" else "=\\="
        case _:
            return None
    texts = [_in_prolog(part, variables) for part in parts]
    return None if None in texts else f"{written(name)}({', '.join(map(str, texts))})"


def _effects(definition: ast.FunctionDef, variables: set[str]) -> Iterator[tuple[str, Description]]:
    """What the action's own text commits and withdraws. A field that it computes is left out."""

    def known(arguments: Mapping[str | None, ast.expr]) -> dict[str, Any]:
        found = {key: _value(node, variables) for key, node in arguments.items() if key}
        return {key: value for key, value in found.items() if value is not None}

    for node in ast.walk(definition):
        match node:
            case ast.Call(
                func=ast.Attribute(attr="commit" | "withdraw" as verb),
                args=[ast.Call(func=ast.Attribute(ast.Name("fact"), name), keywords=keywords)],
            ):
                yield verb, Description(name, known({keyword.arg: keyword.value for keyword in keywords}))
            case ast.Call(func=ast.Attribute(ast.Name(actor), verb), args=[argument]) if (
                verb in SHORTHANDS and definition.args.args and actor == definition.args.args[0].arg
            ):
                name, field = SHORTHANDS[verb]
                yield "commit", Description(name, known({field: argument}))


def _value(node: ast.expr, variables: set[str]) -> Any:
    match node:
        case ast.Name(id=name) if name in variables:
            return Variable(name)
        case ast.Constant(value=value) if type(value) in (int, str):
            return value
    return None

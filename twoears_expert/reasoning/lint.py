"""Mistakes in clauses and goals, found before any of them runs."""

from collections.abc import Iterator
from functools import cache

from twoears_expert.errors import LISTED, TwoEarsError, suggestion
from twoears_expert.reasoning import swipl
from twoears_expert.reasoning.clauses import Call, Clause
from twoears_expert.reasoning.layering import Layers
from twoears_expert.reasoning.problems import Problem
from twoears_expert.reasoning.settings import find_setting
from twoears_expert.reasoning.terms import PLAIN_NAME, Term

_REFUSALS = {
    "cut": "A cut (!) makes an answer depend on the order of clauses. State the exception with \\+ instead.",
    "random": "Chance and the clock would make runs differ. Use now/1 for time, and do.random in a rule.",
    "not_a_goal": "A variable or a number stands where a condition should. "
    "A predicate's name starts in lower case.",
    "forbidden": "{indicator} has side effects, or is not among the permitted built-ins. "
    "Clauses only say what is true: to act, write a rule.",
}


@cache
def built_ins() -> set[str]:
    return {f"{name}/{arity}" for name, arity in swipl.call("pure_predicates")}


class Linter:
    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._vocabulary = vocabulary = layers.vocabulary
        declared = {f"{name}/{len(kind.fields)}" for name, kind in vocabulary.types.items()}
        self.defined = declared | layers.helpers | vocabulary.dynamic | {"setting/2"}
        self.field_values = {
            field: {
                value
                for clause in layers.clauses
                if clause.head.term.name in predicates
                for value in clause.head.term.args[:1]
                if isinstance(value, str)
            }
            for field, predicates in vocabulary.value_sources.items()
        }

    def problems(self) -> Iterator[Problem]:
        for name, place in self._vocabulary.places.items():
            goal = Term(name, (None,) * len(self._vocabulary.types[name].fields))
            if swipl.call("standing", goal) != "other":
                yield Problem(place, f"{goal.indicator} is built into Prolog. Choose another name.")
        for clause in self._layers.clauses:
            if objection := self._head_objection(clause):
                yield Problem(clause.place, objection)
            yield from self.condition_problems(clause)
            yield from self._warnings(clause)

    def condition_problems(self, clause: Clause) -> Iterator[Problem]:
        for condition in clause.conditions:
            yield from (Problem(condition.place, why) for why in map(self.objection, condition.calls) if why)

    def objection(self, call: Call, knows_labels: bool = True) -> str | None:
        """Why this call is not acceptable, if it is not."""
        term = call.term
        if call.standing in _REFUSALS:
            return self._wrong_arity(term) or _REFUSALS[call.standing].format(indicator=term.indicator)
        if call.standing == "pure":
            return None
        if term.indicator not in self.defined:
            known = {indicator.rpartition("/")[0] for indicator in self.defined | built_ins()}
            advice = suggestion(term.name, known, LISTED)
            return self._wrong_arity(term) or f"{term.indicator} is not defined. {advice}"
        return self.wrong_value(term) if knows_labels or term.name == "setting" else None

    def wrong_value(self, term: Term) -> str | None:
        """An unknown setting or label, or a value that a setting cannot have."""
        match term:
            case Term("setting", (str() as name, value)):
                try:
                    setting = find_setting(self._vocabulary.settings, name)
                    setting.checked(value if isinstance(value, str | int | float) else setting.value)
                except TwoEarsError as error:
                    return str(error)
        wording = self._vocabulary.wordings.get(term.name)
        for field, value in zip(wording.fields if wording else (), term.args, strict=False):
            allowed = self.field_values.get(field)
            if allowed is not None and isinstance(value, str) and value not in allowed:
                return f"There is no {field} {value}. {suggestion(value, allowed)}"
        return None

    def _wrong_arity(self, term: Term) -> str | None:
        if term.name in self._vocabulary.types:
            fields = self._vocabulary.types[term.name].fields
            right = [f"{term.name}({', '.join(fields)})"] if len(fields) != len(term.args) else []
        else:
            right = [
                name for name in sorted(self.defined | built_ins()) if name.rpartition("/")[0] == term.name
            ]
        if not right or term.indicator in right:
            return None
        return f"{term.indicator} has the wrong number of arguments. Use {' or '.join(right)}."

    def _head_objection(self, clause: Clause) -> str | None:
        head = clause.head.term
        if head.name == ",":
            return "A clause cannot start with its conditions. Is there a full stop where a comma should be?"
        if clause.head.standing != "other" or not PLAIN_NAME.fullmatch(head.name):
            return f"A pack cannot define {head.indicator}. Give the predicate a plain name of its own."
        declared = self._vocabulary.types.get(head.name)
        if declared and len(declared.fields) != len(head.args):
            return self._wrong_arity(head)
        if declared and declared.level == "measurement":
            return f"{head.name} is measured, not concluded. To suppose it, use `twoears what-if --assume`."
        return self.wrong_value(head)

    def _warnings(self, clause: Clause) -> Iterator[Problem]:
        lonely = [name for name in clause.singletons if not name.startswith("_")]
        for name in lonely:
            place = next((part.place for part in clause.conditions if name in part.text), clause.place)
            yield Problem(
                place,
                f"The variable {name} occurs only once (a singleton). Correct it, or write _{name}.",
                False,
            )
        never_holds = any(call.name in ("fail", "false") for call in clause.calls())
        if (
            clause.has_unbound_head
            and clause.head.term.name in self._vocabulary.types
            and not (lonely or never_holds)
        ):
            yield Problem(
                clause.place, "No condition gives a value to one of the head's arguments. Add one.", False
            )

"""Laying packs over one another: what each adds, replaces, disables and sets."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from twoears_expert.errors import LISTED, TwoEarsError, suggestion
from twoears_expert.reasoning.clauses import Clause, Directive, Reader
from twoears_expert.reasoning.outlines import RuleOutline
from twoears_expert.reasoning.pack_code import LiveRule, PackSource, run_file
from twoears_expert.reasoning.packs import Pack
from twoears_expert.reasoning.problems import Place, Problem
from twoears_expert.reasoning.terms import Term
from twoears_expert.reasoning.vocabulary import Vocabulary, indicators


@dataclass
class Layers:
    """The sum of the packs laid so far."""

    reader: Reader = field(default_factory=Reader)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    clauses: list[Clause] = field(default_factory=list)
    helpers: set[str] = field(default_factory=set)  # every predicate that has or had a clause
    rules: dict[str, LiveRule] = field(default_factory=dict)
    sources: list[PackSource] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def lay(self, pack: Pack, run_python: bool) -> None:
        readings = [self.reader.read(file) for file in pack.ending(".pl")]
        for code in map(run_file, pack.ending(".py") if run_python else []):
            self.problems += code.problems
            self.sources += code.sources
            for rule in code.rules:
                with self._blaming(rule.outline.place):
                    self._add_rule(rule)
        for reading in readings:
            self.problems += reading.problems
            for directive in reading.directives:
                with self._blaming(directive.place):
                    self._obey(directive, run_python)
        for clause in (clause for reading in readings for clause in reading.clauses):
            with self._blaming(clause.place):
                self._add_clause(clause)

    def disable(self, target: str, must_exist: bool = True) -> None:
        """Take out a rule, a predicate (with or without its arity), or what stands at FILE:LINE."""
        clauses = [clause for clause in self.clauses if _is_meant(target, clause)]
        rules = [name for name, live in self.rules.items() if _is_meant(target, live.outline)]
        if must_exist and not (clauses or rules):
            names = [*self.rules, *(clause.indicator for clause in self.clauses)]
            advice = (
                "`twoears rules` gives the lines."
                if ":" in target
                else suggestion(target, set(names), LISTED)
            )
            raise TwoEarsError(f"No rule or clause is known as {target}. {advice}")
        self.clauses = [clause for clause in self.clauses if clause not in clauses]
        self.rules = {name: live for name, live in self.rules.items() if name not in rules}

    def _obey(self, directive: Directive, rules_are_known: bool) -> None:
        match directive.term:
            case Term("disables", (str() as name,)):
                self.disable(name, must_exist=rules_are_known)
            case Term("replaces" | "disables", (predicates,)):
                for indicator in indicators(predicates):
                    self._clear(indicator)
            case _:
                self.vocabulary.declare(*directive)

    def _clear(self, indicator: str) -> None:
        known = self.helpers | {f"{name}/{len(kind.fields)}" for name, kind in self.vocabulary.types.items()}
        if indicator not in known:
            raise TwoEarsError(f"No earlier pack defines {indicator}. {suggestion(indicator, known, LISTED)}")
        self.disable(indicator, must_exist=False)

    def _add_clause(self, clause: Clause) -> None:
        if clause.indicator != "setting/2":
            self.clauses.append(clause)
            self.helpers.add(clause.indicator)
        elif clause.conditions:
            raise TwoEarsError("A setting has one value, with no conditions. Write setting(NAME, VALUE).")
        else:
            self.vocabulary.change(clause.head.term.args[0], clause.head.term.args[1], clause.place)

    def _add_rule(self, live: LiveRule) -> None:
        name, replaced = live.outline.name, live.rule.replaces
        if replaced is not None and replaced not in self.rules:
            raise TwoEarsError(
                f"There is no rule {replaced} to replace. {suggestion(str(replaced), self.rules, LISTED)}"
            )
        if name in self.rules and name != replaced:
            raise TwoEarsError(
                f"This rule hides {name} at {self.rules[name].outline.place}. "
                f'Rename it, or say that you mean to with replaces="{name}".'
            )
        # A replacement takes the old rule's turn in the firing order.
        self.rules = dict(
            (name, live) if old == replaced else (old, rule) for old, rule in self.rules.items()
        )
        self.rules[name] = live

    @contextmanager
    def _blaming(self, place: Place) -> Iterator[None]:
        try:
            yield
        except TwoEarsError as error:
            self.problems.append(Problem(place, str(error)))


def lay_packs(packs: Sequence[Pack], disabled: Iterable[str], run_python: bool) -> Layers:
    layers = Layers()
    for pack in packs:
        layers.lay(pack, run_python)
    for target in dict.fromkeys(disabled) if not layers.problems else ():
        layers.disable(target, must_exist=run_python)
    return layers


def _is_meant(target: str, item: Clause | RuleOutline) -> bool:
    file, colon, line = target.rpartition(":")
    if colon and line.isdecimal():
        cited, typed = f"/{item.place.file}", f"/{file.removeprefix('./')}"
        return (cited.endswith(typed) or typed.endswith(cited)) and item.place.line <= int(
            line
        ) <= item.last_line
    return target in ((item.indicator, item.head.term.name) if isinstance(item, Clause) else (item.name,))

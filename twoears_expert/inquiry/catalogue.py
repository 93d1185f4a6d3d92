"""What there is to edit: settings, rules, predicates and fact types, each with its meaning and place."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from twoears_expert.blackboard import Value
from twoears_expert.reasoning.english import GAP
from twoears_expert.reasoning.knowledge import Knowledge
from twoears_expert.reasoning.outlines import RuleOutline
from twoears_expert.reasoning.problems import Place


@dataclass(frozen=True)
class Entry:
    kind: str  # setting, rule, predicate or fact
    name: str
    meaning: str
    places: list[str]
    value: Value = ""  # a setting's value, a rule's salience, or a fact type's level
    allowed: str = ""
    text: str = ""  # as it is written


def list_settings(knowledge: Knowledge, values: Mapping[str, Value], word: str = "") -> list[Entry]:
    entries = (
        Entry("setting", name, setting.meaning, [str(setting.place)], values[name], setting.allowed)
        for name, setting in knowledge.settings.items()
    )
    return _about(entries, word)


def list_rules(knowledge: Knowledge, rules: Iterable[RuleOutline], word: str = "") -> list[Entry]:
    """Rules in firing order, then predicates, then the fact types that no clause concludes."""
    return _about((*_rules(knowledge, rules), *_predicates(knowledge), *_fact_types(knowledge)), word)


def _rules(knowledge: Knowledge, rules: Iterable[RuleOutline]) -> Iterator[Entry]:
    for rule in sorted(rules, key=lambda rule: -rule.salience):
        text = _lines(knowledge, rule.place, rule.last_line)
        yield Entry("rule", rule.name, _plain(rule.sentence), [str(rule.place)], rule.salience, text=text)


def _predicates(knowledge: Knowledge) -> Iterator[Entry]:
    order = list(dict.fromkeys(clause.indicator for clause in knowledge.clauses.values()))
    in_order = sorted(knowledge.clauses.values(), key=lambda clause: order.index(clause.indicator))
    for indicator, group in groupby(in_order, key=lambda clause: clause.indicator):
        clauses = list(group)
        wording = knowledge.vocabulary.wordings.get(clauses[0].head.term.name)
        name = f"{wording.name}({', '.join(wording.fields)})" if wording and wording.fields else indicator
        places, text = [str(clause.place) for clause in clauses], "\n".join(clause.text for clause in clauses)
        yield Entry("predicate", name, _plain(wording.sentence) if wording else "", places, text=text)


def _fact_types(knowledge: Knowledge) -> Iterator[Entry]:
    for name, declared in knowledge.types.items():
        if name not in knowledge.conclusions:
            place = str(knowledge.vocabulary.places[name])
            yield Entry(
                "fact",
                f"{name}({', '.join(declared.fields)})",
                _plain(declared.sentence),
                [place],
                declared.level,
            )


def _about(entries: Iterable[Entry], word: str) -> list[Entry]:
    """Those with exactly this name, or else all that mention the word."""
    found = [
        entry for entry in entries if word.lower() in f"{entry.name} {entry.meaning} {entry.places}".lower()
    ]
    return [entry for entry in found if entry.name.partition("(")[0].partition("/")[0] == word] or found


def _plain(sentence: str) -> str:
    return GAP.sub(lambda gap: gap[1].upper(), sentence)


def _lines(knowledge: Knowledge, place: Place, last_line: int) -> str:
    text = next(
        (file.text for pack in knowledge.packs for file in pack.files if file.label == place.file), ""
    )
    return "\n".join(text.split("\n")[place.line - 1 : last_line])

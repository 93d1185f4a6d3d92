"""What directives declare: fact types, wordings, settings and the values that a field may take."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from twoears_expert.blackboard.facts import LEVELS, MAX_FIELDS, FactType
from twoears_expert.errors import TwoEarsError, suggestion
from twoears_expert.reasoning.english import GAP
from twoears_expert.reasoning.problems import Place
from twoears_expert.reasoning.settings import Setting, choices, find_setting
from twoears_expert.reasoning.terms import PLAIN_NAME, Term, written

SETTING = FactType("setting", ("name", "value"), "control", "{name} is {value}")

DIRECTIVES = {
    "new_fact": 'new_fact(scene, nearby(source), "{source} is nearby")',
    "new_setting": 'new_setting(nearby_deg, 20, number(0, 180), "How near is nearby.")',
    "wording": 'wording(ahead(azimuth_deg), "{azimuth_deg} is ahead")',
    "values_of": "values_of(label, known_label)",
    "replaces": "replaces(confused/1)",
    "disables": "disables(give_up)",
    "dynamic": "dynamic(appliance/2)",
    "discontiguous": "discontiguous(appliance/2)",
    "use_module": "use_module(library(lists))",
}


@dataclass
class Vocabulary:
    types: dict[str, FactType] = field(default_factory=dict)
    wordings: dict[str, FactType] = field(default_factory=dict)  # of types and of helper predicates
    settings: dict[str, Setting] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)  # of the types
    dynamic: set[str] = field(default_factory=set)  # helpers that may have no clause
    value_sources: dict[str, list[str]] = field(
        default_factory=lambda: defaultdict(list)
    )  # field: predicates

    def declare(self, directive: Term, place: Place) -> None:
        match directive:
            case Term("new_fact", (str() as level, template, str() as sentence)):
                self._new_fact(_fact_type(template, level, sentence), place)
            case Term("wording", (template, str() as sentence)):
                self._reword(_fact_type(template, "scene", sentence))
            case Term("new_setting", (str() as name, value, allowed, str() as meaning)):
                if name in self.settings:
                    raise TwoEarsError(f"{name} exists already. To change it, write setting({name}, VALUE).")
                setting = Setting(_plain(name), 0, choices(allowed), " ".join(meaning.split()), place)
                self.settings[name] = replace(setting, value=setting.checked(value))
            case Term("values_of", (str() as field_name, str() as predicate)):
                self.value_sources[field_name].append(predicate)
            case Term("dynamic", (predicates,)):
                self.dynamic.update(indicators(predicates))
            case Term("discontiguous", (_,)) | Term("use_module", (Term("library", _), *_)):
                pass  # clauses may stand anywhere, and the permitted libraries are always there
            case Term(name, _) if name in DIRECTIVES:
                raise TwoEarsError(f"This {name} is not well formed. Write it as :- {DIRECTIVES[name]}.")
            case Term(name, _):
                raise TwoEarsError(f"A pack cannot run :- {name}. {suggestion(name, DIRECTIVES)}")

    def change(self, name: Any, value: Any, place: Place) -> None:
        setting = find_setting(self.settings, name if isinstance(name, str) else written(name))
        checked = setting.checked(value if isinstance(value, str | int | float) else written(value))
        self.settings[name] = replace(setting, value=checked, place=place)

    def _new_fact(self, declared: FactType, place: Place) -> None:
        if declared.name in self.types or declared.name == SETTING.name:
            raise TwoEarsError(f"The fact type {declared.name} exists already. Choose another name.")
        self.types[declared.name] = self.wordings[declared.name] = declared
        self.places[declared.name] = place

    def _reword(self, wording: FactType) -> None:
        if wording.name in self.types and self.types[wording.name].fields != wording.fields:
            raise TwoEarsError(
                f"The fields of {wording.name} are {', '.join(self.types[wording.name].fields)}."
            )
        self.wordings[wording.name] = wording


def indicators(term: Any) -> list[str]:
    """The predicates in name/arity, or in a list of those."""
    match term:
        case Term("/", (str() as name, int() as arity)) if 0 <= arity <= 99:
            return [f"{_plain(name)}/{arity}"]
        case Term(",", items) | list(items):
            return [indicator for item in items for indicator in indicators(item)]
    raise TwoEarsError(
        f"Name a predicate with its number of arguments, such as confused/1, not {written(term)}."
    )


def _fact_type(template: Any, level: str, sentence: str) -> FactType:
    name, fields = template if isinstance(template, Term) else (template, ())
    if level not in LEVELS:
        raise TwoEarsError(f"There is no level {level}. {suggestion(level, LEVELS)}")
    if len(set(map(_plain, fields))) < len(fields) or len(fields) > MAX_FIELDS:
        raise TwoEarsError(f"Give {name} at most {MAX_FIELDS} fields, each with a name of its own.")
    for gap in GAP.finditer(sentence):
        if gap[1] not in fields:
            raise TwoEarsError(f"{name} has no field {gap[1]}. {suggestion(gap[1], fields)}")
    return FactType(_plain(name), fields, level, " ".join(sentence.split()))


def _plain(name: Any) -> str:
    if not (isinstance(name, str) and PLAIN_NAME.fullmatch(name)) or "__" in name:
        raise TwoEarsError(f"A name is a word in lower case, such as azimuth_deg, not {written(name)}.")
    return name

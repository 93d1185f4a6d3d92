"""The setup of another release's run, as the installed sources and rules can use it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from twoears_expert.errors import TwoEarsError
from twoears_expert.reasoning.knowledge import Knowledge, load_knowledge
from twoears_expert.reasoning.packs import Pack, SourceFile, read_packs
from twoears_expert.reasoning.terms import Term, written
from twoears_expert.sources.blueprint import DEFAULT
from twoears_expert.sources.setup import EDITION, Setup

# With the run's defaults for these, the head turns much as it did, and the stored measurements still apply.
STEERING = ("turn_strategy", "survey", "max_turn_deg", "clear_voice_lead")
NEWER_STEERING: dict[str, object] = {"survey": "no", "front_bias": 0}  # which the first edition did without
# The tracker takes a tick with no `foreground` fact for a lull, and the first edition stored none.
FOR_STORED_MEASUREMENTS = {"murmur_share": 0}


def is_outdated(setup: Setup) -> bool:
    return setup.edition != EDITION


def migrated(old: Setup, keeps_steering: bool = True) -> Setup:
    """The installed knowledge and wiring, under all that the user added or changed."""
    blueprint = old.blueprint
    if "voices" in blueprint.sources:  # no Two!Ears file can name it, so this was the default wiring
        blueprint = DEFAULT if old.camera_fov_deg is None else DEFAULT.with_eyes()
    setup = replace(
        old,
        packs=(*read_packs(), *(pack for pack in old.packs if not pack.shipped)),
        disabled=tuple(relocated(target, old) for target in old.disabled),
        blueprint=blueprint,
        edition=EDITION,
    )
    then = _shipped(old).settings
    defaults = NEWER_STEERING | {name: then[name].value for name in STEERING if name in then}
    return with_defaults(setup, "earlier steering", defaults) if keeps_steering else setup


def with_defaults(setup: Setup, label: str, values: Mapping[str, object]) -> Setup:
    """Settings go in a pack just above the shipped ones, so that the user's packs still win."""
    known = _shipped(setup).settings
    text = "".join(f"{written(Term('setting', pair))}.\n" for pair in values.items() if pair[0] in known)
    own = [pack for pack in setup.packs if not pack.shipped]
    added = Pack(label, (SourceFile(f"{label}/settings.pl", text),))
    return replace(setup, packs=(*(pack for pack in setup.packs if pack.shipped), added, *own))


def relocated(target: str, old: Setup) -> str:
    """What a FILE:LINE of the run's shipped knowledge is called in the installed one."""
    name, colon, number = target.rpartition(":")
    files = [file for pack in old.packs if pack.shipped for file in pack.files]
    file = next((one for one in files if f"/{one.label}".endswith(f"/{name.removeprefix('./')}")), None)
    if not (colon and number.isdecimal() and file):
        return target
    finder = _rule_at if file.label.endswith(".py") else _clause_at
    if found := finder(old, file, int(number)):
        return found
    raise TwoEarsError(
        f"The run's {target} has no counterpart in the installed knowledge. Name the rule or the predicate."
    )


def _rule_at(old: Setup, file: SourceFile, line: int) -> str | None:
    """The text is only searched. A rule reaches from its decorator to the next statement at the margin."""
    for rule in re.finditer(r"^@rule\b[^@]*?^def (\w+)\(.*\n(?:[ )].*\n|\n)*", file.text, re.MULTILINE):
        if file.text.count("\n", 0, rule.start()) < line <= file.text.count("\n", 0, rule.end()):
            return rule[1]
    return None


def _clause_at(old: Setup, file: SourceFile, line: int) -> str | None:
    """The clause that has the same rank among those of its predicate."""
    then, now = _shipped(old).clauses.values(), load_knowledge(read_packs(), (), False).clauses.values()
    for meant in then:
        if meant.place.file == file.label and meant.place.line <= line <= meant.last_line:
            before, after = (
                [one for one in all_ if one.indicator == meant.indicator] for all_ in (then, now)
            )
            pairs = zip(before, after, strict=False)
            return next((str(new.place) for one, new in pairs if one is meant), None)
    return None


def _shipped(setup: Setup) -> Knowledge:
    return load_knowledge(tuple(pack for pack in setup.packs if pack.shipped), (), False)

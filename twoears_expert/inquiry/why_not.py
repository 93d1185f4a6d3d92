"""Why a goal did not hold: the clauses and rules that came nearest, at the moment when they did."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from twoears_expert.blackboard import Pattern, Posting
from twoears_expert.formats.run_file import Tick
from twoears_expert.geometry import apart_deg
from twoears_expert.inquiry.answers import stays
from twoears_expert.inquiry.explanation import Explanation, Line
from twoears_expert.inquiry.landmarks import landmarks
from twoears_expert.inquiry.record import Record
from twoears_expert.inquiry.remedies import Remedy, find_remedies
from twoears_expert.inquiry.why import Explainer, Step, by_fact
from twoears_expert.reasoning.english import say
from twoears_expert.reasoning.knowledge import Goal
from twoears_expert.reasoning.problems import Place
from twoears_expert.reasoning.terms import Term, as_goal, written

FEW_TICKS = 100  # so many can all be tried at once
MOST_WAYS = 6
NEIGHBOURS = 2
MEANT_WITHIN_DEG = 8

Attempt = dict[str, Any]  # see miss.pl


@dataclass
class Miss(Explanation):
    remedies: list[Remedy] = field(default_factory=list)  # likeliest first
    verified: Remedy | None = None  # the one with which a what-if gave the goal


def why_not(
    record: Record,
    text: str,
    at: Tick | None,
    full: bool,
    thorough: bool = False,
    seeks_remedies: bool = True,
) -> Miss:
    goal = record.goal(text)
    if found := stays(record, goal, at):
        when = say("time_s", (at or found[0].first).time_s)
        advice = "Ask why" + ("." if at else ", or ask why-not with --at for another moment.")
        return Miss(True, [], [f"{goal.text} did hold, at {when}. {advice}"])
    record.knowledge.call("set_outlines", list(record.rule_clauses))
    tick, tried = (at, len(record.ticks)) if at else _nearest_tick(record, goal, thorough)
    narrator = _Narrator(record, tick, full, seeks_remedies)
    root = narrator.root(goal, "not so" if at else "the nearest miss of")
    notes = []
    if tried < len(record.ticks):
        notes.append(f"{tried} telling moments of {len(record.ticks)} were tried. --thorough tries them all.")
    return Miss(False, [root], notes, narrator.remedies)


def _nearest_tick(record: Record, goal: Goal, thorough: bool) -> tuple[Tick, int]:
    nearness: dict[int, float] = {}

    def best_with(numbers: Any) -> int:
        for number in sorted(set(numbers) - nearness.keys()):
            facts = record.file.holding_at(record.ticks[number].proved_id)
            nearness[number] = record.consult(facts).call("nearness", _aimed(record, goal, facts))
        return max(sorted(nearness), key=nearness.__getitem__)

    every = range(len(record.ticks))
    best = best_with(every if thorough or len(every) <= FEW_TICKS else landmarks(record, goal))
    best = best_with(every[max(best - NEIGHBOURS, 0) : best + NEIGHBOURS + 1])
    return record.ticks[best], len(nearness)


def _aimed(record: Record, goal: Goal, postings: list[Posting]) -> str:
    """The goal with each angle moved to a nearby one that was considered: nothing is ever at just 30°."""
    types, pattern = record.knowledge.types, record.knowledge.as_pattern(goal)
    if pattern is None or not any(isinstance(value, int | float) for value in pattern.args):
        return goal.text
    names = {value for value in pattern.args if isinstance(value, str)}
    considered = [
        value
        for name, args in (posting.fact for posting in postings if names <= {*posting.fact.args})
        for field, value in zip(types[name].fields, args, strict=False)
        if field.endswith("_deg") and not isinstance(value, str)
    ]

    def meant(field: str, value: Any) -> Any:
        if not field.endswith("_deg") or not isinstance(value, int | float):
            return value
        near = Counter(angle for angle in considered if apart_deg(angle, value) <= MEANT_WITHIN_DEG)
        return max(near, key=lambda angle: (near[angle], -apart_deg(angle, value)), default=value)

    args = tuple(map(meant, types[pattern.name].fields, pattern.args))
    return goal.text if args == pattern.args else written(Term(pattern.name, args))


class _Narrator:
    def __init__(self, record: Record, tick: Tick, full: bool, seeks_remedies: bool) -> None:
        self._seeks_remedies = seeks_remedies
        self.remedies: list[Remedy] = []
        self._record, self._tick, self._full = record, tick, full
        self._postings = record.file.holding_at(tick.proved_id)
        self._told: set[str] = set()

    def root(self, goal: Goal, verdict: str) -> Line:
        record, tick = self._record, self._tick
        aimed = _aimed(record, goal, self._postings)
        attempt = record.consult(self._postings).call("miss", aimed)
        if aimed != goal.text and attempt["failure"]["kind"] == "none":
            near = self._reasons(attempt["steps"], shallow=True)
            return Line("failure", f"not quite {goal.text}, but:", time_s=tick.time_s, because=near)
        if _ends_ready(attempt):  # a rule that was ready may have been stopped by one that fired before it
            after = record.file.holding_at(tick.last_id)
            if not _ends_ready(later := record.consult(after).call("miss", aimed)):
                attempt, self._postings = later, after
        lines = self._outcome(attempt, quote=None, is_nearest=True)
        if attempt["total"] > 1 or not lines:
            return Line("failure", f"{verdict}: {goal.text}", time_s=tick.time_s, because=lines)
        root = lines[-1]
        root.text, root.time_s = f"{verdict}: {root.text.removeprefix('✗ ')}", tick.time_s
        return root

    def _ways(self, attempts: list[Attempt], is_nearest: bool) -> list[Line]:
        """Each clause or rule that could have given a goal. Only the first, the nearest, is followed far."""
        lines = []
        for rank, attempt in enumerate(attempts if self._full else attempts[:MOST_WAYS]):
            name, place, quote = self._way(attempt)
            outcome = self._outcome(attempt, quote, is_nearest and (rank == 0 or self._full))
            if len(attempts) == 1 and attempt["failure"]["kind"] != "none":
                return outcome
            count = f"{attempt['met']} of {attempt['total']} conditions"
            lines.append(Line("note", f"{name} met {count}", str(place or ""), because=outcome))
        return lines

    def _way(self, attempt: Attempt) -> tuple[str, Place | None, tuple[str, Place] | None]:
        """Its name and place, and the text and place of the condition that failed."""
        record, failed = self._record, slice(attempt["met"], attempt["met"] + 1)
        if rule := record.rule_clauses.get(attempt["clause"]):
            quotes = [(part.text, Place(rule.place.file, part.line)) for part in rule.conditions[failed]]
            return f"the rule {rule.name}", rule.place, next(iter(quotes), None)
        if clause := record.knowledge.clauses.get(attempt["clause"]):
            quotes = [(part.text, part.place) for part in clause.conditions[failed]]
            return f"a clause of {clause.indicator}", clause.place, next(iter(quotes), None)
        return "an alternative", None, None

    def _outcome(self, attempt: Attempt, quote: tuple[str, Place] | None, is_nearest: bool) -> list[Line]:
        """The condition that failed, after those that held where their values matter."""
        failure, record = attempt["failure"], self._record
        if failure["kind"] == "none":
            return [Line("failure", self._why_idle(attempt))]
        goal = as_goal(failure["goal"])
        text = (
            f"blocked, since {record.say(goal)}"
            if failure["kind"] == "blocked"
            else record.say(goal, digits=4)
        )
        line = Line("failure", f"✗ {text}", f"{quote[1]}  {quote[0]}" if quote else "", goal=written(goal))
        instead = [Line("fact", f"but {record.say(as_goal(other))}") for other in failure.get("instead", [])]
        if failure["kind"] == "unproved":
            self._explain_unproved(line, goal, failure["attempts"], instead, is_nearest)
        else:
            blockers = self._reasons(failure.get("steps", []), shallow=not is_nearest)
            settings = [goal.args[0]] if goal.name == "setting" else []
            settings += [*attempt["settings"], *_settings_in(attempt["steps"]), *_settings_below(blockers)]
            why_blocked = blockers[0].because if len(blockers) == 1 else blockers
            line.because = [*instead, *why_blocked, *self._remedies(attempt, settings)]
        shows_values = self._full or (is_nearest and failure["kind"] != "unproved")
        return [*(self._reasons(attempt["steps"], shallow=True) if shows_values else ()), line]

    def _explain_unproved(
        self, line: Line, goal: Term, attempts: list[Attempt], instead: list[Line], is_nearest: bool
    ) -> None:
        """What holds instead is said only at the top and at the bottom."""
        if any(_covers(pattern, goal) for pattern in self._record.withheld(self._tick)):
            line.because = [Line("note", "the run was made without this fact", "assumed")]
        elif not attempts:
            line.because = instead or self._dead_end(goal.name)
        elif line.goal not in self._told and (is_nearest or attempts[0]["failure"]["kind"] == "false"):
            is_top = not self._told
            self._told.add(line.goal)
            line.because = [*(instead if is_top else ()), *self._ways(attempts, is_nearest)]
        else:
            line.folded = line.goal not in self._told

    def _dead_end(self, name: str) -> list[Line]:
        record = self._record
        if any(commit.name == name for rule in record.rules.values() for commit in rule.commits):
            return []  # the search came round in a circle
        measured = name in record.knowledge.types and record.knowledge.types[name].level == "measurement"
        return [Line("note", "nothing like it was measured" if measured else "no clause or rule gives it")]

    def _reasons(self, steps: list[Step], shallow: bool) -> list[Line]:
        """Lines for conditions that held."""
        explainer = Explainer(self._record, self._full)
        lines = explainer.steps(steps, by_fact(self._postings), self._tick)
        if self._full:
            return lines
        if shallow:
            return [replace(line, because=[]) for line in lines if not line.minor]
        return list(map(explainer.finished, lines))

    def _remedies(self, attempt: Attempt, settings: list[str]) -> list[Line]:
        if not self._seeks_remedies:
            return []
        found = find_remedies(
            self._record, self._tick, self._postings, attempt, list(dict.fromkeys(settings))
        )
        self.remedies += [remedy for remedy in found if remedy not in self.remedies]
        cite = Explainer(self._record, False).cite_settings
        return [Line("remedy", str(remedy), cite([remedy.setting])) for remedy in found]

    def _why_idle(self, attempt: Attempt) -> str:
        if attempt["clause"] in self._record.rule_clauses:
            return "but it gave other values, or had fired for these facts before"
        return "it was not concluded here: it came about only after Prolog's turn in this tick"


def _ends_ready(attempt: Attempt) -> bool:
    failure = attempt["failure"]
    return failure["kind"] == "none" or any(map(_ends_ready, failure.get("attempts", [])[:1]))


def _settings_in(steps: list[Step]) -> list[str]:
    return [step["goal"]["args"][0] for step in steps if step["kind"] == "setting"]


def _settings_below(lines: list[Line]) -> list[str]:
    return [name for root in lines for line in root.walk() for name in line.settings]


def _covers(pattern: Pattern, goal: Term) -> bool:
    pairs = zip(pattern.args, goal.args, strict=False)
    return pattern.name == goal.name and all(None in pair or pair[0] == pair[1] for pair in pairs)

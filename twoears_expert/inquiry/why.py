"""Why a goal held: from a rule's firing through Prolog's clauses down to the measurements."""

from collections.abc import Iterable, Mapping
from typing import Any

from twoears_expert.blackboard import Fact, Posting
from twoears_expert.blackboard.board import ASSUMED
from twoears_expert.formats.run_file import Tick
from twoears_expert.inquiry.answers import Stay, episodes, stays
from twoears_expert.inquiry.explanation import Explanation, Line, shorten
from twoears_expert.inquiry.record import Record
from twoears_expert.reasoning.english import say
from twoears_expert.reasoning.knowledge import Goal
from twoears_expert.reasoning.outlines import ConditionOutline
from twoears_expert.reasoning.terms import Term, as_goal, written
from twoears_expert.rulebook import FIRING, PROLOG, RULES, Variable

MOST_EXPLAINED = 3
# A belief may rest on a long line of earlier ones. An explanation goes back through this many.
BRIEF_DEPTH, FULL_DEPTH = 5, 20
COMPARISONS = ("<", ">", "=<", ">=", "=:=")

Step = dict[str, Any]  # see proof.pl


def why(record: Record, text: str, at: Tick | None, full: bool) -> Explanation:
    goal = record.goal(text)
    found = [episode[-1] for episode in episodes(stays(record, goal, at))]
    if not found:
        when = f"at {say('time_s', at.time_s)}" if at else "at any time"
        return Explanation(False, [], [f"{goal.text} did not hold {when}. Ask why-not for the nearest miss."])
    lines = [explain(record, goal, stay, at, full) for stay in found[:MOST_EXPLAINED]]
    notes = []
    if rest := found[MOST_EXPLAINED:]:
        times = ", ".join(list(dict.fromkeys(say("time_s", stay.first.time_s) for stay in rest))[:6])
        notes.append(
            f"There are {len(rest)} more answers ({times}). Narrow the goal, or choose one with --at."
        )
    if any(line.folded for root in lines for line in root.walk()):
        further = "Ask why of the lines that end in … to go further back."
        notes.append(further if full else "--full opens the lines that end in …")
    return Explanation(True, lines, notes)


def explain(record: Record, goal: Goal, stay: Stay, at: Tick | None, full: bool) -> Line:
    explainer = Explainer(record, full)
    if stay.posting:
        stands_to_the_end = stay.posting.ended is None and stay.posting.producer == PROLOG
        return explainer.root(stay.posting, at or (stay.last if stands_to_the_end else stay.first))
    postings = record.moment(stay.first)
    steps = record.consult(postings).call("prove", goal.text, list(stay.values))
    reasons = explainer.steps(steps, by_fact(postings), stay.first)
    line = reasons[0] if len(reasons) == 1 else Line("clause", goal.text, because=reasons)
    line.time_s = stay.first.time_s
    return explainer.finished(line)


def by_fact(postings: Iterable[Posting]) -> dict[Fact, Posting]:
    return {posting.fact: posting for posting in postings}


class Explainer:
    """Builds one tree, in which each fact is explained once.

    With a `depth`, the brief form goes back through that many firings, and folded lines keep their reasons.
    """

    def __init__(self, record: Record, full: bool, depth: int | None = None) -> None:
        self._record, self._full, self._keeps_folded = record, full, depth is not None
        self._explained: set[object] = set()
        self._depth_left = depth or (FULL_DEPTH if full else BRIEF_DEPTH)

    def root(self, posting: Posting, tick: Tick) -> Line:
        line = self.posting(posting, tick)
        if line.kind == "rule" and posting.fact.name != FIRING:
            line = Line("fact", self._record.say(posting.fact), "", posting.time_s, line.goal, [line])
        line.time_s = line.time_s or tick.time_s
        return self.finished(line)

    def finished(self, line: Line) -> Line:
        for reason in line.because:  # what was absent matters most just below the top
            reason.minor &= not (reason.kind == "absent" and line.kind == "clause")
        return line if self._full else shorten(line, self._keeps_folded)

    def posting(self, posting: Posting, tick: Tick) -> Line:
        """Why a recorded fact held at this tick."""
        record, fact = self._record, posting.fact
        if posting.producer == PROLOG:
            postings = record.file.holding_at(tick.proved_id)
            if steps := record.consult(postings, derivable=True).call("prove", written(fact), []):
                return self._step(steps[0], by_fact(postings), tick, proves_more=False)
        elif posting.producer == RULES:
            for fired in (
                [posting] if fact.name == FIRING and fact.args[0] in record.rules else record.parents(posting)
            ):
                return self._firing(fired, written(fact))
        return self._measurement(posting)

    def steps(self, steps: list[Step], postings: Mapping[Fact, Posting], tick: Tick) -> list[Line]:
        """A setting is named beside the step that uses it, and has a line of its own only if none does."""
        used = {name for step in steps for name in step["settings"]}
        shown = [step for step in steps if step["kind"] != "setting" or step["goal"]["args"][0] not in used]
        return [self._step(step, postings, tick) for step in shown]

    def cite_settings(self, names: Iterable[str]) -> str:
        record = self._record
        changed = {*record.setup.changed_settings, *record.setup.blueprint.settings}
        return "; ".join(
            f"{name}, {'set for this run' if name in changed else record.knowledge.settings[name].place}"
            for name in dict.fromkeys(names)
        )

    def _step(
        self, step: Step, postings: Mapping[Fact, Posting], tick: Tick, proves_more: bool = True
    ) -> Line:
        record, goal, kind = self._record, as_goal(step["goal"]), step["kind"]
        text, cited = record.say(goal), self.cite_settings(step["settings"])
        if step["clause"]:
            place = str(record.knowledge.clauses[step["clause"]].place)
            line = Line("clause", text, place, tick.time_s, written(goal))
            declared = record.knowledge.types.get(goal.name)
            line.aside = bool(declared and declared.level == "control")
            if self._is_new((line.goal, tick.tick)):
                line.because = self.steps(step["steps"], postings, tick)
            else:
                line.minor = bool(step["steps"])
            return line
        if kind == "fact":
            posting = postings[Fact(*goal)]
            return self.posting(posting, tick) if proves_more else self._measurement(posting)
        if kind == "setting":
            return Line("setting", text, self.cite_settings(goal.args[:1]), settings=[goal.args[0]])
        if kind == "absent":
            return Line("absent", text, cited, goal=written(goal.args[0]), minor=True)
        reasons = self.steps(step["steps"], postings, tick)
        matters = cited or reasons or goal.name in COMPARISONS
        return Line("test", text, cited, because=reasons, settings=step["settings"], minor=not matters)

    def _firing(self, fired: Posting, goal: str) -> Line:
        record = self._record
        rule, values = record.firing(fired)
        line = Line("rule", record.say_firing(fired), str(rule.place), fired.time_s, goal)
        line.folded = not self._depth_left
        if self._depth_left and self._is_new(fired.id):
            self._depth_left -= 1
            tick, parents = record.tick_of(fired.id), iter(record.parents(fired))
            for part in rule.conditions:
                matched = part.kind == "match" and part.description.name != "setting" and next(parents, None)
                line.because.append(self.posting(matched, tick) if matched else self._condition(part, values))
            self._depth_left += 1
        return line

    def _condition(self, part: ConditionOutline, values: Mapping[str, Any]) -> Line:
        """A rule's condition that matched no fact."""
        name, fields = part.description
        if part.kind == "test":
            given = ", ".join(f"{variable} = {values.get(variable)}" for variable in fields)
            return Line("test", f"{part.text} with {given}", minor=not part.goal.count("V_") > 1)
        if name == "setting" and part.kind == "match":
            setting = str(fields.get("name"))
            text = f"{setting} is {self._record.settings[setting]}"
            return Line(
                "setting",
                text,
                self.cite_settings([setting]),
                minor=isinstance(fields.get("value"), Variable),
            )
        known = {field: values.get(v.name) if isinstance(v, Variable) else v for field, v in fields.items()}
        declared = self._record.knowledge.types[name].fields if name != "setting" else ("name", "value")
        absent = Term(name, tuple(map(known.get, declared)))
        return Line("absent", self._record.say(Term("not", (absent,))), goal=written(absent), minor=True)

    def _measurement(self, posting: Posting) -> Line:
        record, producer = self._record, posting.producer
        who = "given" if producer == RULES else producer
        where = who if producer in (ASSUMED, RULES, "clock") else f"{who}, {say('time_s', posting.time_s)}"
        line = Line(
            "fact", record.say(posting.fact), where, goal=written(posting.fact), minor=producer == "clock"
        )
        line.folded = self._full and bool(posting.parents) and not self._depth_left
        if self._full and self._depth_left and self._is_new(posting.id):
            self._depth_left -= 1
            for parent in record.parents(posting):
                line.because.append(reason := self.posting(parent, record.tick_of(parent.id)))
                reason.time_s = parent.time_s
            self._depth_left += 1
        return line

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._explained
        self._explained.add(key)
        return is_new

import pytest
from hypothesis import given
from hypothesis import strategies as st

from twoears_expert.blackboard import (
    AGENDA_EMPTY,
    SCHEDULER,
    Blackboard,
    BlackboardSystem,
    Fact,
    FactType,
    History,
    KnowledgeSource,
    Pattern,
    Readiness,
)
from twoears_expert.errors import TwoEarsError


class Probe(KnowledgeSource):
    events = ("Ping",)

    def __init__(self, name, log, priority=0):
        self.name, self.log, self.priority, self.readiness = name, log, priority, Readiness.RUN

    def precondition(self, trigger):
        return self.readiness

    def execute(self, trigger):
        self.log.append((self.name, trigger.source, trigger.time_s))


def system_of(*names):
    system, log = BlackboardSystem(), []
    for name in names:
        system.add(Probe(name, log))
    return system, log


@pytest.mark.parametrize(
    ("mode", "survivors"),
    [
        ("add", [("a", 1), ("b", 1), ("a", 2)]),
        ("replaceOld", [("b", 1), ("a", 2)]),
        ("replaceParallel", [("b", 1), ("a", 2)]),
        ("replaceParallelOld", [("a", 2)]),
    ],
)
def test_binding_modes_decide_what_waits(mode, survivors):
    system, log = system_of("a", "b", "sink")
    system.bind(["a", "b"], "sink", mode, "Ping")
    for name, time_s in [("a", 1), ("b", 1), ("a", 2)]:
        system.board.time_s = time_s
        system.notify(name, "Ping")
    system.run()
    assert [entry[1:] for entry in log] == survivors


def test_only_replace_parallel_keeps_a_source_s_earlier_event():
    for mode, runs in [("replaceOld", 1), ("replaceParallel", 2)]:
        system, log = system_of("a", "sink")
        system.bind("a", "sink", mode, "Ping")
        for system.board.time_s in (1, 2):
            system.notify("a", "Ping")
        system.run()
        assert len(log) == runs


def test_focus_spreads_upstream_and_can_be_reset():
    system, log = system_of("other", "feeder", "goal")
    system.bind(SCHEDULER, ["other", "feeder"], event=AGENDA_EMPTY)
    system.bind("feeder", "goal")
    system.focus("goal")
    system.run()
    system.reset_focus()
    system.run()
    assert [entry[0] for entry in log] == ["feeder", "goal", "other", "other", "feeder", "goal"]


@pytest.mark.parametrize(("readiness", "later_runs"), [(Readiness.WAIT, 1), (Readiness.DROP, 0)])
def test_a_precondition_can_wait_or_drop(readiness, later_runs):
    system, log = system_of("a", "sink")
    system.bind("a", "sink", event="Ping")
    system.sources["sink"].readiness = readiness
    system.notify("a", "Ping")
    system.run()
    assert not log
    system.sources["sink"].readiness = Readiness.RUN
    system.run()
    assert len(log) == later_runs


def test_a_maximum_rate_is_kept():
    system, log = system_of("slow")
    system.sources["slow"].max_rate_hz = 2
    system.bind(SCHEDULER, "slow", "replaceOld", AGENDA_EMPTY)
    for tick in range(20):
        system.board.time_s = tick / 10
        system.run()
    assert [entry[2] for entry in log] == [0, 0.5, 1, 1.5]


def test_a_running_source_can_add_and_remove_others():
    system, log = system_of("doomed")

    class Manager(KnowledgeSource):
        name, priority = "manager", 1

        def execute(self, trigger):
            self.system.remove("doomed")
            self.system.add(Probe("new", log))
            self.system.bind("manager", "new")

    system.add(Manager())
    system.bind(SCHEDULER, ["doomed", "manager"], event=AGENDA_EMPTY)
    system.run()
    assert [entry[0] for entry in log] == ["new"]


def test_wiring_mistakes_are_named():
    system, _ = system_of("a", "b")
    with pytest.raises(TwoEarsError, match="Did you mean Ping"):
        system.bind("a", "b", event="Pong")
    with pytest.raises(TwoEarsError, match="Did you mean replaceOld"):
        system.bind("a", "b", "replaceold")
    system.bind(SCHEDULER, "a", event=AGENDA_EMPTY)
    system.bind(["a", "b"], ["a", "b"], "replaceOld")
    with pytest.raises(TwoEarsError, match="circle"):
        system.run()


@given(st.lists(st.integers(0, 90), min_size=1), st.integers(0, 90), st.integers(0, 90))
def test_history_answers_as_a_sorted_list_would(tenths, after, until):
    history = History()
    for tenth in tenths:
        history.add("any category", tenth, tenth / 10, append=True)
    block = [item for entry in history.block("any category", after / 10, until / 10) for item in entry.items]
    assert block == sorted(tenth for tenth in tenths if after < tenth <= until)
    last = history.last("any category", until / 10)
    assert (last and last.items[0]) == max((tenth for tenth in tenths if tenth <= until), default=None)


def test_history_forgets_beyond_its_horizon():
    history = History(horizon_s=2)
    for second in range(100):
        history.add("x", second, second)
    assert [entry.time_s for entry in history.block("x", -1)] == [97, 98, 99]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["post", "withdraw", "hide", "show"]), st.sampled_from("ab"), st.integers(0, 2)
        )
    )
)
def test_a_fact_holds_while_someone_offers_it_and_it_is_not_hidden(steps):
    board = Blackboard({"n": FactType("n", ("value",), "event", "")})
    offered, hidden = set(), None
    for verb, producer, value in steps:
        if verb in ("post", "withdraw"):
            getattr(board, verb)(producer, Fact.of("n", value))
            (offered.add if verb == "post" else offered.discard)((producer, value))
        else:
            hidden = value if verb == "hide" else None
            board.hide([Pattern("n", (value,))] if verb == "hide" else [])
        assert {fact.args[0] for fact in board.current} == {value for _, value in offered} - {hidden}

import lzma
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stage import RATE, STEP, talker

from twoears_expert import Listener, TwoEarsError, open_run
from twoears_expert.blackboard import Blackboard, Fact, Posting
from twoears_expert.blackboard.facts import MAX_FIELDS, FactType, tidy
from twoears_expert.formats.run_file import RunReader, RunWriter, Tick

decimals = st.builds(round, st.floats(-4000, 4000), st.integers(0, 6))
values = st.one_of(decimals, st.floats(-9e14, 9e14), st.integers(-(10**14), 10**14)).map(tidy) | st.one_of(
    st.text(), st.from_regex(r"\d{1,3}", fullmatch=True)
)


def fields(postings):
    """As text, so that 3 differs from 3.0 and from "3"."""
    return [repr((p.id, p.fact, p.time_s, p.producer, p.parents, p.ended)) for p in postings]


@given(st.lists(st.tuples(st.lists(values, max_size=MAX_FIELDS), decimals, st.lists(st.integers(1, 2**40)))))
def test_every_fact_comes_back_exactly(tmp_path, rows):
    postings = [
        Posting(id_, Fact(f"kind{len(args)}", tuple(args)), abs(time_s), "1", tuple(parents))
        for id_, (args, time_s, parents) in enumerate(rows, 1)
    ]
    writer = RunWriter(tmp_path / "a.run", overwrite=True)
    writer.add_tick(Tick(0, 0.1, 0, len(rows), ""), postings)
    writer.close(finished=True)
    with closing(RunReader(tmp_path / "a.run")) as reader:
        assert fields(reader.postings()) == fields(postings)


def test_each_state_of_the_board_is_found_again(tmp_path):
    board, random = Blackboard({"a": FactType("a", ("number",), "event", "")}), Random(1)
    writer, states = RunWriter(tmp_path / "a.run", False), {}
    for tick in range(200):
        for _ in range(30):
            fact = Fact.of("a", int(random.expovariate(0.02)))  # rare numbers stay for long
            (board.withdraw if fact in board.current else board.post)("someone", fact)
            states[board.next_id - 1] = set(board.current)
        writer.add_tick(Tick(tick, 0.0, 0, board.next_id - 1, ""), board.take_journal())
    writer.close(finished=True)
    reader = RunReader(tmp_path / "a.run")
    for id_ in random.sample(sorted(states), 100):
        assert sorted(posting.fact for posting in reader.holding_at(id_)) == sorted(states[id_])


def test_a_run_of_version_1_opens_whole_and_is_not_altered(tmp_path):
    stored = lzma.decompress((Path(__file__).parent / "released" / "version_1.run.xz").read_bytes())
    (old := tmp_path / "old.run").write_bytes(stored)
    with open_run(old) as run:
        file = run.record.file
        writer = RunWriter(new := tmp_path / "new.run", False)
        writer.describe(file.about)
        for tick in file.ticks:
            writer.add_tick(tick, [] if tick.tick else list(file.postings()))
        writer.close(finished=True)

        def answers(run):
            asked = run.trace(everything=True), run.why("turned(40)"), run.why_not("given_up(_, _)")
            return run.scene(), run.ask("confused(S)"), *map(str, asked), str(run.facts(at=7))

        assert [round(source.azimuth_deg) for source in run.scene().sources] == [150, -42]
        assert "s1 is confused between front and back" in str(run.why("turned(40)"))
        assert answers(run) == answers(open_run(new))
    before, after = (sqlite3.connect(path).execute("SELECT * FROM facts").fetchall() for path in (old, new))
    assert repr(before) == repr(after)
    assert old.read_bytes() == stored
    payload = (
        "SELECT sum(payload) FROM dbstat WHERE name IN ('facts', 'facts_by_name', 'stays', 'stays_by_name')"
    )
    before, after = (sqlite3.connect(path).execute(payload).fetchone()[0] for path in (old, new))
    assert after < 0.6 * before


def doctored(path, folder, script):
    with closing(sqlite3.connect(copy := Path(shutil.copy(path, folder)))) as database:
        database.executescript(script)
    return copy


def test_the_view_in_a_file_is_never_run(demo, demo_path, tmp_path):
    path = doctored(demo_path, tmp_path, "DROP VIEW facts; CREATE VIEW facts AS SELECT 1")
    assert open_run(path).scene() == demo.scene()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("DROP TABLE input; CREATE VIEW input AS SELECT 1", "not a run"),
        ("PRAGMA user_version = 3", "version 3, but this release reads up to 2"),
        ("DELETE FROM about; DELETE FROM ticks", "before anything was heard"),
    ],
)
def test_other_layouts_are_refused(demo_path, tmp_path, script, message):
    with pytest.raises(TwoEarsError, match=message):
        open_run(doctored(demo_path, tmp_path, script))


def test_a_reader_does_not_hold_up_the_writer(tmp_path):
    with Listener(RATE, run=tmp_path / "a.run") as listener:
        listener.step(talker(30)[: 5 * STEP])
        with closing(sqlite3.connect(tmp_path / "a.run")) as reader:
            reader.executescript("BEGIN; SELECT * FROM facts")
            listener.step(talker(30)[5 * STEP : 15 * STEP])
            assert reader.execute("SELECT count(*) FROM ticks").fetchone() == (1,)
        listener.step(talker(30)[15 * STEP : 21 * STEP])
        assert len(open_run(tmp_path / "a.run").ask("now(T)", every_value=True)) == 21

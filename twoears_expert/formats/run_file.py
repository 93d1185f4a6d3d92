"""A run on disk: one SQLite file, written as the run proceeds. See docs/runs.md for the format."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from twoears_expert.blackboard import Fact, Posting
from twoears_expert.blackboard.facts import MAX_FIELDS
from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.output import check_writable

APPLICATION_ID = 0x32456172  # "2Ear"
FORMAT_VERSION = 1
TICKS_PER_WRITE = 10
LONG_STAY = 512  # in ids: longer stays are indexed, and shorter ones are found by their id

_ARGS = ", ".join(f"arg{number}" for number in range(1, MAX_FIELDS + 1))
_IS_LONG = f"(ended IS NULL OR ended - id > {LONG_STAY})"
_SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE about (key TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE ticks (
        tick INTEGER PRIMARY KEY, time_s REAL, proved_id INTEGER, last_id INTEGER, events TEXT);
    CREATE TABLE facts (
        id INTEGER PRIMARY KEY, ended INTEGER, time_s REAL, producer TEXT, parents TEXT, name TEXT, {_ARGS});
    CREATE INDEX facts_by_name ON facts (name);
    CREATE INDEX long_stays ON facts (ended) WHERE {_IS_LONG};
    CREATE TABLE input (tick INTEGER PRIMARY KEY, audio BLOB, head_deg BLOB);
"""
_NO_ARGS = (None,) * MAX_FIELDS


class Tick(NamedTuple):
    tick: int
    time_s: float
    proved_id: int  # the state of the board once Prolog had concluded, before any rule fired
    last_id: int  # its state at the end of the tick
    events: str  # what the sources that hear the input raised, as SOURCE or SOURCE:EVENT


class RunWriter:
    """A run that replaces a file is written beside it, and takes its place only when finished."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        check_writable(path, overwrite)
        self._path = path
        self._scratch = path.with_name(f"{path.name}.partial") if path.exists() else path
        self._scratch.unlink(missing_ok=True)
        with self._errors():
            self._database = sqlite3.connect(self._scratch, check_same_thread=False)
            self._database.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        self._about: dict[str, str] = {}
        self._ticks: list[Tick] = []
        self._new: list[Posting] = []
        self._open: list[Posting] = []
        self._input: list[tuple[int, bytes, bytes]] = []

    def describe(self, about: Mapping[str, Any]) -> None:
        self._about |= {key: json.dumps(value) for key, value in about.items()}

    def add_input(self, tick: int, audio: bytes, head_deg: bytes) -> None:
        self._input.append((tick, audio, head_deg))

    def add_tick(self, tick: Tick, postings: list[Posting]) -> None:
        self._ticks.append(tick)
        self._new += postings
        if len(self._ticks) >= TICKS_PER_WRITE:
            self.write()

    def write(self) -> None:
        """Commit the ticks added so far."""
        with self._errors(), self._database as database:
            database.executemany("INSERT OR REPLACE INTO about VALUES (?, ?)", self._about.items())
            database.executemany("INSERT INTO ticks VALUES (?, ?, ?, ?, ?)", self._ticks)
            database.executemany(
                f"INSERT INTO facts VALUES ({', '.join('?' * (6 + MAX_FIELDS))})", map(_row, self._new)
            )
            database.executemany(
                "UPDATE facts SET ended = ? WHERE id = ?", [(p.ended, p.id) for p in self._open if p.ended]
            )
            database.executemany("INSERT INTO input VALUES (?, ?, ?)", self._input)
        self._open = [posting for posting in (*self._open, *self._new) if posting.ended is None]
        self._about, self._ticks, self._new, self._input = {}, [], [], []

    def close(self, finished: bool) -> None:
        self.describe({"finished": finished})
        self.write()
        self._database.close()
        if finished:
            self._scratch.replace(self._path)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise TwoEarsError(
                f"Cannot write {self._scratch}: {error}. Check the disk and the folder."
            ) from error


def _row(posting: Posting) -> tuple[Any, ...]:
    name, args = posting.fact
    parents = " ".join(map(str, posting.parents))
    return (
        posting.id,
        posting.ended,
        posting.time_s,
        posting.producer,
        parents,
        name,
        *args,
        *_NO_ARGS[len(args) :],
    )


class RunReader:
    """Only ever reads, and trusts nothing in the file."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise TwoEarsError(f"There is no run {path}. Make one with `twoears run INPUT -o {path}`.")
        self.path = path
        with self.checking():
            # Not mode=ro, under which SQLite could not roll back the last write of a run that was killed.
            self._database = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode=rw", uri=True, check_same_thread=False
            )
            self._database.executescript("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF;")
            self._check_format()
            self.about = {key: json.loads(text) for key, text in self._rows("SELECT key, json FROM about")}
            self.ticks = list(map(Tick._make, self._rows("SELECT * FROM ticks ORDER BY tick")))

    def close(self) -> None:
        self._database.close()

    def postings(
        self, where: str = "1", parameters: Sequence[Any] = (), order: str = "id"
    ) -> Iterator[Posting]:
        for id_, ended, time_s, producer, parents, name, *args in self._rows(
            f"SELECT * FROM facts WHERE {where} ORDER BY {order}", parameters
        ):
            fact = Fact(name, tuple(args[: args.index(None)] if args[-1] is None else args))
            yield Posting(
                id_, fact, time_s, producer, tuple(map(int, parents.split())) if parents else (), ended
            )

    def posting(self, id_: int) -> Posting | None:
        return next(self.postings("id = ?", [id_]), None)

    def of_types(self, names: Iterable[str], column: str = "name") -> Iterator[Posting]:
        wanted = list(names)
        return self.postings(f"{column} IN ({', '.join('?' * len(wanted))})", wanted)

    def holding_at(self, id_: int) -> list[Posting]:
        """The board in the state that this id names."""
        recent = self.postings(
            "id BETWEEN ? AND ? AND (ended IS NULL OR ended > ?)", [id_ - LONG_STAY, id_, id_]
        )
        long_ids = (
            "SELECT id FROM facts INDEXED BY long_stays "
            f"WHERE {_IS_LONG} AND +id < ?1 AND (ended IS NULL OR ended > ?2)"
        )
        return [*self.postings(f"id IN ({long_ids})", [id_ - LONG_STAY, id_]), *recent]

    def extremes(self, where: str, parameters: Sequence[Any], arguments: Iterable[int]) -> Iterator[int]:
        """Among some facts, the ids of the first, the last, and those in which these arguments peak."""
        for aim in ("min(id)", "max(id)", *(f"max(arg{number})" for number in arguments)):
            ((id_, extreme),) = self._rows(f"SELECT id, {aim} FROM facts WHERE {where}", parameters)
            if extreme is None:
                return
            yield id_

    def contents(self, where: str) -> Iterator[tuple[Any, ...]]:
        """Each fact's time, type and arguments: what two runs can be compared by."""
        return self._rows(f"SELECT time_s, name, {_ARGS} FROM facts WHERE {where} ORDER BY id")

    def words(self) -> set[str]:
        """The producers, and the names and ids that facts are about."""
        query = "SELECT DISTINCT producer, iif(typeof(arg1) = 'text', arg1, producer) FROM facts"
        return {word for row in self._rows(query) for word in row}

    def input(self) -> Iterator[tuple[bytes, bytes]]:
        return self._rows("SELECT audio, head_deg FROM input ORDER BY tick")

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Turn whatever comes of reading a broken file into one clear error."""
        try:
            yield
        except (sqlite3.DatabaseError, ValueError, TypeError, LookupError, AttributeError) as error:
            raise TwoEarsError(
                f"{self.path} is not a run, or is damaged ({error}). "
                "Make one with `twoears run INPUT -o RUN`."
            ) from error

    def _rows(self, query: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        with self.checking():
            yield from self._database.execute(query, parameters)

    def _check_format(self) -> None:
        (application,), (version,) = (
            next(self._rows(f"PRAGMA {name}")) for name in ("application_id", "user_version")
        )
        kinds = {kind for (kind,) in self._rows("SELECT type FROM sqlite_master")}
        if application != APPLICATION_ID or not kinds <= {"table", "index"}:
            raise ValueError("it does not have a run's layout")
        if version != FORMAT_VERSION:
            raise TwoEarsError(
                f"{self.path} has format version {version}, but this release reads {FORMAT_VERSION}. "
                "Upgrade it."
            )

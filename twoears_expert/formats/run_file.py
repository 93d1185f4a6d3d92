"""A run on disk: one SQLite file, written as the run proceeds. See docs/runs.md for the format."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from twoears_expert.blackboard import Fact, Posting
from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.output import check_writable
from twoears_expert.formats.run_schema import (
    APPLICATION_ID,
    ARGS,
    FACTS_VIEW,
    FORMAT_VERSION,
    LONG_STAY,
    LONG_STAYS,
    NO_ARGS,
    OPEN_SPAN,
    SCHEMA,
    packed,
)

TICKS_PER_WRITE = 10
PATIENCE_MS = 60_000  # with a reader, when a write cannot be put off
READ_CACHE_KB = 32_000

_DESCRIBE = "INSERT OR REPLACE INTO about VALUES (?, ?)"


class Tick(NamedTuple):
    tick: int
    time_s: float
    proved_id: int  # the state of the board once Prolog had concluded, before any rule fired
    last_id: int  # its state at the end of the tick
    events: str  # what the sources that hear the input raised, as SOURCE or SOURCE:EVENT


def annotate_run(path: Path, key: str, value: Any) -> None:
    with _writing(path), closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute(_DESCRIBE, [key, json.dumps(value)])


class RunWriter:
    """A run that replaces a file is written beside it, and takes its place only when finished."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        check_writable(path, overwrite)
        self._path = self._scratch = path
        if path.exists():
            self._scratch = path.with_name(f"{path.name}.partial")
            self._scratch.unlink(missing_ok=True)
        with _writing(self._scratch):
            self._database = sqlite3.connect(self._scratch, timeout=0, check_same_thread=False)
            self._database.executescript(f"PRAGMA synchronous = OFF; BEGIN; {SCHEMA} COMMIT;")
        self._codes: defaultdict[str, int] = defaultdict(count().__next__)
        self._codes_written = 0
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
        self._new += postings
        self._ticks.append(tick)
        if tick.tick % TICKS_PER_WRITE == 0:
            with _writing(self._scratch):
                try:
                    self._commit()
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:  # a reader must not hold up the ears
                        raise

    def close(self, finished: bool) -> None:
        self.describe({"finished": finished})
        with _writing(self._scratch), closing(self._database):
            self._database.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")
            self._commit()
        if finished and self._scratch != self._path:
            # A journal left by a killed run of this name would be rolled back into the new one.
            self._path.with_name(f"{self._path.name}-journal").unlink(missing_ok=True)
            self._scratch.replace(self._path)

    def _commit(self) -> None:
        """Write all that was added, or none of it. Repeating it after an interruption does no harm."""
        with self._database as database:
            database.execute("BEGIN EXCLUSIVE")
            database.executemany(_DESCRIBE, self._about.items())
            database.executemany("INSERT OR IGNORE INTO ticks VALUES (?, ?, ?, ?, ?)", self._ticks)
            database.executemany(
                "UPDATE stays SET span = ? - id WHERE id = ?",
                [(p.ended, p.id) for p in self._open if p.ended],
            )
            database.executemany(
                f"INSERT OR IGNORE INTO stays VALUES ({', '.join('?' * (6 + len(ARGS)))})", self._rows()
            )
            database.executemany(
                "INSERT OR IGNORE INTO words (word, code) VALUES (?, ?)",
                list(self._codes.items())[self._codes_written :],
            )
            database.executemany("INSERT OR IGNORE INTO input VALUES (?, ?, ?)", self._input)
        self._codes_written = len(self._codes)
        self._open = [posting for posting in (*self._open, *self._new) if posting.ended is None]
        self._about, self._ticks, self._new, self._input = {}, [], [], []

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        codes = self._codes
        for posting in self._new:
            name, args = posting.fact
            yield (
                posting.id,
                OPEN_SPAN if posting.ended is None else posting.ended - posting.id,
                packed(posting.time_s),
                codes[posting.producer],
                " ".join(map(str, posting.parents)) if posting.parents else "",
                codes[name],
                *map(packed, args),
                *NO_ARGS[len(args) :],
            )


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise TwoEarsError(
            f"Cannot write {path}: {error}. Check the disk and the folder. What was written before is kept."
        ) from error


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
            self._database.execute("PRAGMA trusted_schema = OFF")
            self._version = self._checked_version()
            if self._version > 1:
                self._database.execute(f"CREATE TEMP {FACTS_VIEW}")  # hides the file's own, which never runs
            self._database.executescript(f"PRAGMA query_only = ON; PRAGMA cache_size = -{READ_CACHE_KB};")
            self.about = {key: json.loads(text) for key, text in self._rows("SELECT key, json FROM about")}
            self.ticks = list(map(Tick._make, self._rows("SELECT * FROM ticks ORDER BY tick")))

    def close(self) -> None:
        self._database.close()

    def postings(
        self, where: str = "1", parameters: Sequence[Any] = (), order: str = "id"
    ) -> Iterator[Posting]:
        query = f"SELECT *, NULL FROM facts WHERE {where} ORDER BY {order}"  # a NULL ends the arguments
        with self.checking():
            for row in self._database.execute(query, parameters):
                id_, ended, time_s, producer, parents, name = row[:6]
                fact = tuple.__new__(Fact, (name, row[6 : row.index(None, 6)]))  # twice as fast as Fact()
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
        return [*self.postings(f"id IN ({LONG_STAYS[self._version]})", [id_ - LONG_STAY, id_]), *recent]

    def extremes(self, where: str, parameters: Sequence[Any], arguments: Iterable[int]) -> Iterator[int]:
        """Among some facts, the ids of the first, the last, and those in which these arguments peak."""
        for order in ("id", "id DESC", *(f"arg{number} DESC, id" for number in arguments)):
            for (id_,) in self._rows(
                f"SELECT id FROM facts WHERE {where} ORDER BY {order} LIMIT 1", parameters
            ):
                yield id_

    def contents(self, where: str) -> Iterator[tuple[Any, ...]]:
        """Each fact's time, type and arguments: what two runs can be compared by."""
        return self._rows(f"SELECT time_s, name, {', '.join(ARGS)} FROM facts WHERE {where} ORDER BY id")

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

    def _checked_version(self) -> int:
        (application,), (version,) = (
            next(self._rows(f"PRAGMA {name}")) for name in ("application_id", "user_version")
        )
        if application == APPLICATION_ID and version not in LONG_STAYS:
            raise TwoEarsError(
                f"{self.path} has format version {version}, but this release reads up to {FORMAT_VERSION}. "
                "Upgrade it."
            )
        code = set(self._rows("SELECT type, name FROM sqlite_master WHERE type NOT IN ('table', 'index')"))
        if application != APPLICATION_ID or code != ({("view", "facts")} if version > 1 else set()):
            raise ValueError("it does not have a run's layout")
        return version

"""How a run's facts are laid out in SQLite. See docs/runs.md.

The table `stays` is compact. The view `facts` spells it out, as version 1 stored it.
"""

from functools import lru_cache
from math import nan

from twoears_expert.blackboard.facts import MAX_FIELDS, Value

APPLICATION_ID = 0x32456172  # "2Ear"
FORMAT_VERSION = 2
LONG_STAY = 512  # in ids: longer stays are indexed, and shorter ones are found by their id
OPEN_SPAN = 2**47 - 1  # wider than any real span, so that ending a stay never splits a full page
SCALES = (1, 10, 1000, 10**6)  # a packed number's two lowest bits choose what the rest is divided by
LARGEST_DIGITS = 2**53
NO_ARGS = (nan,) * MAX_FIELDS  # SQLite stores NaN as NULL, and Python binds it several times faster than None

ARGS = [f"arg{number}" for number in range(1, MAX_FIELDS + 1)]


@lru_cache(maxsize=8192)
def packed(value: Value) -> Value:
    """A number of few decimals as a small integer, since a float takes eight bytes. Nothing is rounded."""
    if isinstance(value, str):
        return value
    for choice, scale in enumerate(SCALES):
        digits = round(value * scale)
        if digits / scale == value and abs(digits) < LARGEST_DIGITS:
            return digits << 2 | choice
    return float(value)


def _unpacked(column: str) -> str:
    fractions = " ".join(
        f"WHEN {choice} THEN ({column} >> 2) / {scale}.0" for choice, scale in enumerate(SCALES) if choice
    )
    number = f"CASE {column} & 3 {fractions} ELSE {column} >> 2 END"
    return f"CASE WHEN {column} NOTNULL AND typeof({column}) = 'integer' THEN {number} ELSE {column} END"


FACTS_VIEW = f"""
    VIEW facts (id, ended, time_s, producer, parents, name, {", ".join(ARGS)}) AS
    SELECT id, id + nullif(span, {OPEN_SPAN}), CAST({_unpacked("time")} AS REAL),
        (SELECT word FROM words WHERE code = producer), CAST(parents AS TEXT), word,
        {", ".join(map(_unpacked, ARGS))}
    FROM stays JOIN words ON code = name
"""
SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE about (key TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE ticks (
        tick INTEGER PRIMARY KEY, time_s REAL, proved_id INTEGER, last_id INTEGER, events TEXT);
    CREATE TABLE words (code INTEGER PRIMARY KEY, word TEXT NOT NULL UNIQUE);
    CREATE TABLE stays (
        id INTEGER PRIMARY KEY, span INTEGER, time, producer INTEGER, parents INTEGER, name INTEGER,
        {", ".join(ARGS)});
    CREATE INDEX stays_by_name ON stays (name);
    CREATE INDEX long_stays ON stays (id + span) WHERE span > {LONG_STAY};
    CREATE TABLE input (tick INTEGER PRIMARY KEY, audio BLOB, head_deg BLOB);
    CREATE {FACTS_VIEW};
"""
# For each version that can be read: the long stays that began before the id ?1, and outlast the id ?2.
LONG_STAYS = {
    1: f"""SELECT id FROM facts INDEXED BY long_stays
        WHERE (ended IS NULL OR ended - id > {LONG_STAY}) AND +id < ?1 AND (ended IS NULL OR ended > ?2)""",
    2: f"SELECT id FROM stays INDEXED BY long_stays WHERE span > {LONG_STAY} AND +id < ?1 AND id + span > ?2",
}

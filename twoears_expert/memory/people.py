"""What is known of each person by one sense: the sum of the prints that have been given to them."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any, Generic, TypeVar

Print = TypeVar("Print", bound=Any)  # a voiceprint or looks: anything that adds up


class _Sums(Generic[Print]):
    """The sum of some prints, and of all but each, from running sums in both directions."""

    def __init__(self, parts: list[Print]) -> None:
        self.identities = list(map(id, parts))
        self._parts = parts  # kept alive, so that no other print takes one's identity
        *before, self.whole = None, *accumulate(parts)
        after = [*reversed(list(accumulate(parts[:0:-1]))), None]
        self.without = {
            identity: early + late if early is not None and late is not None else early or late
            for identity, early, late in zip(self.identities, before, after, strict=True)
        }

    @staticmethod
    def of(parts: list[Print], known: "_Sums[Print] | None") -> "_Sums[Print]":
        return known if known and known.identities == list(map(id, parts)) else _Sums(parts)


class Dossiers(Generic[Print]):
    """Recent prints are kept apart, so that one can be taken from a person and given to another."""

    def __init__(self) -> None:
        self.prints: dict[str, Print] = {}
        self.owners: dict[str, str] = {}
        self._filed: dict[str, Print] = {}  # by person: the sum of those that can no longer be moved
        self._sums: dict[str, _Sums[Print]] = {}

    def update(
        self, prints: Mapping[str, Print], owners: Mapping[str, str], merges: Iterable[tuple[str, str]]
    ) -> None:
        """A print that is no longer among `prints` is filed with its last owner."""
        for key, old in self.prints.items():
            if key not in prints and key in self.owners:
                self._file(self.owners[key], old)
        for person, heir in merges:
            if person in self._filed:
                self._file(heir, self._filed.pop(person))
        self.prints, self.owners = dict(prints), {key: owners[key] for key in prints if key in owners}
        parts: dict[str, list[Print]] = {person: [filed] for person, filed in self._filed.items()}
        for key, owner in self.owners.items():
            parts.setdefault(owner, []).append(self.prints[key])
        self._sums = {person: _Sums.of(own, self._sums.get(person)) for person, own in parts.items()}

    def people(self) -> dict[str, Print]:
        """Each person's sum, in the order in which they were met."""
        return {person: sums.whole for person, sums in self._sums.items() if sums.whole}

    def to_compare_with(self, key: str, people: Mapping[str, Print]) -> dict[str, Print]:
        """The same sums, less the print itself, which would only prove like its own share."""
        owner = self.owners.get(key)
        sums = {**people, owner: self._sums[owner].without[id(self.prints[key])]} if owner else people
        return {person: whole for person, whole in sums.items() if whole}

    def _file(self, person: str, part: Print) -> None:
        self._filed[person] = self._filed[person] + part if person in self._filed else part

"""What is known of each person by one sense: the sum of the prints that have been given to them."""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import add
from typing import Any, Generic, TypeVar

Print = TypeVar("Print", bound=Any)  # a voiceprint or looks: anything that adds up


class Dossiers(Generic[Print]):
    """Recent prints are kept apart, so that one can be taken from a person and given to another."""

    def __init__(self) -> None:
        self.prints: dict[str, Print] = {}
        self.owners: dict[str, str] = {}
        self._filed: dict[str, Print] = {}  # by person: the sum of those that can no longer be moved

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

    def people(self) -> dict[str, Print]:
        """Each person's sum, in the order in which they were met."""
        names = dict.fromkeys([*self._filed, *self.owners.values()])
        return {person: whole for person in names if (whole := self._sum(person))}

    def to_compare_with(self, key: str, people: Mapping[str, Print]) -> dict[str, Print]:
        """The same sums, less the print itself, which would only prove like its own share."""
        owner = self.owners.get(key)
        sums = {**people, owner: self._sum(owner, besides=key)} if owner else people
        return {person: whole for person, whole in sums.items() if whole}

    def _sum(self, person: str, besides: str | None = None) -> Print | None:
        parts = [self.prints[key] for key, owner in self.owners.items() if owner == person and key != besides]
        parts += [self._filed[person]] if person in self._filed else []
        return reduce(add, parts) if parts else None

    def _file(self, person: str, part: Print) -> None:
        self._filed[person] = self._filed[person] + part if person in self._filed else part

"""What a what-if changes, and the setup that results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path

from twoears_expert.errors import TwoEarsError
from twoears_expert.inquiry.migration import is_outdated, migrated
from twoears_expert.reasoning.packs import Pack, read_pack, read_packs
from twoears_expert.sources.setup import Assumption, Paths, Setup, listed


@dataclass(frozen=True)
class Change:
    settings: Mapping[str, object] = field(default_factory=dict)
    assumptions: tuple[Assumption, ...] = ()
    disabled: tuple[str, ...] = ()
    knowledge: tuple[Path, ...] = ()
    models: tuple[Path, ...] = ()

    @staticmethod
    def of(
        settings: Mapping[str, object] | None = None,
        assume: Iterable[str] | str = (),
        without: Iterable[str] | str = (),
        from_s: float = 0.0,
        to_s: float = inf,
        disable: Iterable[str] | str = (),
        knowledge: Paths = (),
        models: Paths = (),
    ) -> "Change":
        assumptions = [Assumption(fact, True, from_s, to_s) for fact in listed(assume)]
        assumptions += [Assumption(fact, False, from_s, to_s) for fact in listed(without)]
        if (from_s, to_s) != (0, inf) and not assumptions:
            raise TwoEarsError("--from and --to time an --assume or a --without. All else holds throughout.")
        folders, files = (tuple(map(Path, listed(paths))) for paths in (knowledge, models))
        return Change(dict(settings or {}), tuple(assumptions), tuple(listed(disable)), folders, files)

    def __add__(self, later: "Change") -> "Change":
        return Change(
            {**self.settings, **later.settings},
            self.assumptions + later.assumptions,
            self.disabled + later.disabled,
            self.knowledge + later.knowledge,
            self.models + later.models,
        )

    def __str__(self) -> str:
        parts = [
            *(f"{name}={value}" for name, value in self.settings.items()),
            *map(str, self.assumptions),
            *(f"disable {target}" for target in self.disabled),
            *(f"knowledge {folder}" for folder in self.knowledge),
            *(f"model {path}" for path in self.models),
        ]
        return ", ".join(parts) or "no change"

    def applied_to(self, recorded: Setup) -> tuple[Setup, list[str]]:
        """The new setup, and a note on each file that is not as it was recorded."""
        named = [read_pack(folder) for folder in self.knowledge]
        if is_outdated(recorded):
            recorded = migrated(recorded, keeps_steering=not any(pack.shipped for pack in named))
        packs, notes = _packs(recorded.packs, named)
        setup = replace(
            recorded,
            packs=packs,
            changed_settings={**recorded.changed_settings, **self.settings},
            assumptions=recorded.assumptions + self.assumptions,
            disabled=recorded.disabled + self.disabled,
        )
        return setup, notes


def _packs(recorded: tuple[Pack, ...], named: list[Pack]) -> tuple[tuple[Pack, ...], list[str]]:
    """Prolog comes from the run unless its pack is named. Python never does."""
    packs, notes = [], []
    for old in recorded:
        if new := next((pack for pack in named if pack.is_version_of(old)), None):
            named = [pack for pack in named if pack != new]
        elif installed := next((pack for pack in read_packs() if pack.is_version_of(old)), None):
            new = replace(old, files=(*old.ending(".pl"), *installed.ending(".py")))
        elif old.ending(".py"):
            raise TwoEarsError(
                f"The run used Python from the pack {old.label}, and stored Python is never executed. "
                f"If you have that pack and trust it, pass --knowledge {old.label}."
            )
        else:
            new = old
        before, after = old.texts(), new.texts()
        if edited := sorted(name for name in before | after if before.get(name) != after.get(name)):
            notes.append(f"In {new.label}, these differ from the recorded ones: {', '.join(edited)}.")
        packs.append(new)
    return (*packs, *dict.fromkeys(named)), notes

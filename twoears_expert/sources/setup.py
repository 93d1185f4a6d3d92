"""Everything besides its input that decides how a run goes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from twoears_expert.blackboard import Value
from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.system_xml import Connection
from twoears_expert.reasoning.knowledge import Knowledge, load_knowledge
from twoears_expert.reasoning.packs import Pack, SourceFile
from twoears_expert.reasoning.settings import setting_values
from twoears_expert.sources.blueprint import DEFAULT, Blueprint

Paths = Iterable[Path | str] | Path | str

EDITION = 2  # goes up with each release whose sources or rules cannot run the shipped Prolog of the last


def listed(items: Any) -> list[Any]:
    """One path or name may stand for a list of one."""
    return [items] if isinstance(items, str | Path) else list(items or ())


class Assumption(NamedTuple):
    """A fact to suppose, or with `holds=False` one to do without, for a stretch of the run."""

    fact: str
    holds: bool = True
    from_s: float = 0.0
    to_s: float = inf

    def covers(self, time_s: float) -> bool:
        return self.from_s <= time_s <= self.to_s

    def __str__(self) -> str:
        since = f" from {self.from_s:g} s" if self.from_s else ""
        until = f" to {self.to_s:g} s" if self.to_s < inf else ""
        return f"{'assume' if self.holds else 'without'} {self.fact}{since}{until}"


@dataclass(frozen=True)
class Setup:
    packs: tuple[Pack, ...]
    sample_rate: int = 16000
    head_range_deg: tuple[float, float] = (0, 0)
    camera_fov_deg: float | None = None
    changed_settings: Mapping[str, object] = field(default_factory=dict)
    disabled: tuple[str, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    blueprint: Blueprint = DEFAULT
    edition: int = EDITION

    def __post_init__(self) -> None:
        for assumption in self.assumptions:
            if not 0 <= assumption.from_s <= assumption.to_s:
                raise TwoEarsError("An assumption must start at 0 s or later, and not end before it starts.")

    def knowledge(self, run_python: bool = True) -> Knowledge:
        return load_knowledge(self.packs, self.disabled, run_python)

    def settings(self, knowledge: Knowledge) -> dict[str, Value]:
        return setting_values(knowledge.settings, {**self.blueprint.settings, **self.changed_settings})

    def to_data(self, knowledge: Knowledge) -> dict[str, Any]:
        settings = self.settings(knowledge)
        return {
            "packs": [[pack.label, pack.shipped, pack.files] for pack in self.packs],
            "sample_rate": self.sample_rate,
            "head_range_deg": self.head_range_deg,
            "camera_fov_deg": self.camera_fov_deg,
            "changed_settings": {
                name: settings[name] for name, value in self.changed_settings.items() if value is not None
            },
            "disabled": self.disabled,
            "assumptions": [(*one[:3], one.to_s if one.to_s < inf else None) for one in self.assumptions],
            "connections": self.blueprint.connections,
            "system_settings": self.blueprint.settings,
            "system_classes": self.blueprint.classes,
            "edition": self.edition,
        }

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Setup":
        packs = (
            Pack(label, tuple(map(SourceFile._make, files)), shipped)
            for label, shipped, files in data["packs"]
        )
        links = (
            Connection(tuple(sources), tuple(sinks), *rest) for sources, sinks, *rest in data["connections"]
        )
        return Setup(
            tuple(packs),
            int(data["sample_rate"]),
            (float(data["head_range_deg"][0]), float(data["head_range_deg"][1])),
            data["camera_fov_deg"],
            dict(data["changed_settings"]),
            tuple(data["disabled"]),
            tuple(
                Assumption(fact, holds, start, inf if end is None else end)
                for fact, holds, start, end in data["assumptions"]
            ),
            Blueprint(tuple(links), dict(data["system_settings"]), tuple(map(str, data["system_classes"]))),
            int(data.get("edition", 1)),
        )

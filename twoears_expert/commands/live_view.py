"""What `twoears listen` shows: a line for each finding and, on a terminal, the present beneath them."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import numpy as np
from rich.console import Console
from rich.live import Live
from rich.text import Text

from twoears_expert.errors import harmless
from twoears_expert.live import Item, News
from twoears_expert.reasoning.english import filled, say
from twoears_expert.world import Block

REDRAW_S = 0.1
METER_CELLS, METER_RANGE_DB = 20, 60
DIAL_CELLS = 61  # from +180° on the left to -180° on the right
DIAL_SCALE = "behind        left           ahead         right       behind"


class LiveView:
    def __init__(self, screen: Live) -> None:
        self._screen = screen
        self._drawn_s = -REDRAW_S
        self._said: dict[str, str] = {}  # the last words on each source and recent event

    def tell(self, item: Item) -> None:
        if not (words := _words(item)) or words == self._said.get(item.get("id", "")):
            return
        if "id" in item:
            self._said[item["id"]] = words
        self._screen.console.print(Text.assemble((f"{item['time_s']:7.1f} s  ", "dim"), harmless(words)))

    def watch(self, news: News, block: Block) -> None:
        if monotonic() - self._drawn_s < REDRAW_S:
            return
        self._drawn_s = monotonic()
        present = {one.id for one in news.scene.sources} | {one.id for one in news.scene.events}
        self._said = {id_: words for id_, words in self._said.items() if id_ in present}
        if self._screen.console.is_terminal:
            self._screen.update(picture(news, block), refresh=True)


@contextmanager
def live_view() -> Iterator[LiveView]:
    console = Console(soft_wrap=True)
    with Live(
        Text("Listening. Ctrl-C ends.", "dim"), console=console, auto_refresh=False, transient=True
    ) as screen:
        yield LiveView(screen)
    console.print()


def picture(news: News, block: Block) -> Text:
    """The level at each ear, and a dial with the head (▲), sounding sources (●) and their rivals (○)."""
    head_deg = float(np.ravel(block.head_deg)[-1])
    sounding = [source for source in news.scene.sources if source.id in news.sounding]
    dial = ["·"] * DIAL_CELLS
    for mark, angles_deg in [
        ("▲", [head_deg]),
        ("○", [angle_deg for source in sounding for angle_deg in source.other_azimuths_deg]),
        ("●", [source.azimuth_deg for source in sounding]),
    ]:
        for angle_deg in angles_deg:
            dial[round((180 - angle_deg) % 360 / 360 * (DIAL_CELLS - 1))] = mark
    levels_db = 20 * np.log10(block.audio.std(axis=0) + 1e-9)
    left, right = (
        ("█" * cells).ljust(METER_CELLS, "·")
        for cells in np.clip(METER_CELLS * (1 + levels_db / METER_RANGE_DB), 0, METER_CELLS).astype(int)
    )
    wish = "" if news.turn_to_deg is None else f", asked to turn to {say('azimuth_deg', news.turn_to_deg)}"
    labels = {event.source: f": {event.label}" for event in news.scene.events}
    lines = [f"{source}{labels.get(source.id, '')}" for source in sounding] or ["Nothing stands out."]
    return Text.assemble(
        (f"\n{news.time_s:7.1f} s  ", "dim"),
        (f"L {left}  R {right}\n", "green"),
        (f"{''.join(dial)}\n", "cyan"),
        (f"{DIAL_SCALE}\n", "dim"),
        f"head at {say('azimuth_deg', head_deg)}{wish}\n",
        harmless("\n".join(lines)),
        no_wrap=True,
    )


def _words(item: Item) -> str:
    """Nothing for what only the picture shows."""
    match item:
        case {"type": "turn_request", "to_deg": float()}:
            return filled("asked the head to turn to {to_deg}", item)
        case {"type": "turn"}:
            return filled("the head turned to {to_deg}", item)
        case {"type": "source", "sounding": True}:
            angles_deg = item["azimuth_deg"], *item["other_azimuths_deg"]
            return f"{item['id']} sounds at {' or '.join(say('azimuth_deg', one) for one in angles_deg)}"
        case {"type": "event", "over": True}:
            origin = f" from {item['source']}" if item["source"] else ""
            verdict = ", ignored" if item["ignored"] else f", by {item['speaker']}" if item["speaker"] else ""
            return f"{item['id']} was {item['label']}{origin}{verdict}"
    return ""

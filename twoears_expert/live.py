"""Telling what a listener finds while it listens. See docs/live.md."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

from twoears_expert.blackboard import Posting, Value
from twoears_expert.errors import TwoEarsError
from twoears_expert.geometry import apart_deg
from twoears_expert.listener import Listener
from twoears_expert.scene import Scene, SceneBuilder
from twoears_expert.scene.builder import LAST_SAID
from twoears_expert.world import Block, World

Item = dict[str, Any]  # `type`, `time_s`, and the fields of that type

NOTABLE_DEG = 3.0  # a smaller drift is not news
NOT_NEWS = ("time_s", "confidence", "end_s")  # told along with other changes


class News:
    """What has changed in a listener's scene. It reads the blackboard alone, so its cost does not grow."""

    def __init__(self, listener: Listener) -> None:
        self.time_s = 0.0
        self.scene = Scene()  # of the present: sources have no tracks, and old events have left
        self.sounding: set[str] = set()  # ids of sources
        self.turn_to_deg: float | None = None
        self._assembly = listener.assembly
        self._last_said: dict[tuple[str, Value], Posting] = {}
        self._newest_s = -inf  # the start of the latest event so far
        self._turned_s = -inf  # and of the latest turn
        self._over: set[str] = set()
        self._told: dict[tuple[str, object], Item] = {}

    def update(self) -> list[Item]:
        """The news since the last call. Call it after each step of up to 0.1 s, and after `finish`."""
        board = self._assembly.board
        if board.time_s == self.time_s:
            return []
        self.time_s = board.time_s
        self.scene = self._ending() if board.postings("input_ended") else self._present()
        self._newest_s = max([self._newest_s, *(event.start_s for event in self.scene.events)])
        self.sounding = {str(posting.fact.args[0]) for posting in board.postings("sounding")}
        going = {p.fact.args[0] for p in board.postings("sound")} - {
            p.fact.args[0] for p in board.postings("over")
        }
        self._over = {event.id for event in self.scene.events} - going
        news, earlier, self._told = [], self._told, {}
        for item in self._items():
            key = item["type"], item["id"]
            if (told := earlier.pop(key, None)) is None or _differ(told, item):
                news.append(told := item)
            self._told[key] = told
        news += [self._item("source_gone", id=id_) for kind, id_ in earlier if kind == "source"]
        for turn in self.scene.turns:
            if turn.time_s > self._turned_s:
                self._turned_s = turn.time_s
                news.append(
                    self._item("turn", start_s=turn.time_s, from_deg=turn.from_deg, to_deg=turn.to_deg)
                )
        if (wanted_deg := self._assembly.neck.turn_to_deg) != self.turn_to_deg:
            self.turn_to_deg = wanted_deg
            news.append(self._item("turn_request", to_deg=wanted_deg))
        return news

    def _present(self) -> Scene:
        """An event's facts leave the board one by one, so each is remembered until the last has gone."""
        board = self._assembly.board
        said = {(name, p.fact.args[0]): p for name in LAST_SAID for p in board.postings(name)}
        subjects = {subject for _, subject in said}
        remembered = self._last_said | said
        # An event keeps in mind what it names, such as a source that has been merged into another.
        subjects |= {arg for key, p in remembered.items() if key[1] in subjects for arg in p.fact.args}
        self._last_said = {key: p for key, p in remembered.items() if key[1] in subjects}
        builder = SceneBuilder()
        builder.add(self._last_said.values())
        for name in SceneBuilder.NAMES.difference(LAST_SAID, ("heard", "direction")):
            builder.add(board.postings(name))
        return builder.scene()

    def _ending(self) -> Scene:
        """`finish` runs several ticks at once, in which facts come and go. Only the whole scene has them."""
        whole, present = self._assembly.scene_builder.scene(), {event.id for event in self.scene.events}
        events = [one for one in whole.events if one.id in present or one.start_s > self._newest_s]
        return replace(whole, events=events)

    def _items(self) -> Iterator[Item]:
        for source in self.scene.sources:
            fields = {name: value for name, value in vars(source).items() if name != "track"}
            yield self._item("source", **fields, sounding=source.id in self.sounding)
        for event in self.scene.events:
            yield self._item("event", **vars(event), over=event.id in self._over)
        for person in self.scene.people:
            yield self._item("person", **vars(person))

    def _item(self, kind: str, /, **fields: Any) -> Item:
        return {"type": kind, "time_s": self.time_s, **fields}


def _differ(told: Item, item: Item) -> bool:
    for name, value in item.items():
        if value == (was := told[name]) or name in NOT_NEWS:
            continue
        if isinstance(value, list):
            is_drift = len(value) == len(was)
        else:
            is_drift = (
                name.endswith("_deg") and None not in (was, value) and apart_deg(was, value) < NOTABLE_DEG
            )
        if not is_drift:
            return True
    return False


def listen_live(
    world: World,
    tell: Callable[[Item], None],
    watch: Callable[[News, Block], None] = lambda news, block: None,
    **options: Any,
) -> Scene:
    """Listen until the world ends. `tell` gets each item of news, and `watch` each block once it is heard.

    `options` are those of Listener.
    """
    if (run := options.get("run")) and Path(run).resolve() in {path.resolve() for path in world.files}:
        raise TwoEarsError(f"{run} is part of the input. Choose another name.")
    with Listener(world.sample_rate, world.head_range_deg, world.camera_fov_deg, **options) as listener:
        news = News(listener)
        while block := world.read():
            world.turn_to(listener.step(block.audio, block.head_deg, block.frame).turn_to_deg)
            for item in news.update():
                tell(item)
            watch(news, block)
        scene = listener.finish()
    for item in news.update():
        tell(item)
    return scene

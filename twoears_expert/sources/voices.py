"""Posts how like each known voice an utterance is. It does nothing until rules have found speech."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from twoears_expert.blackboard import Fact, KnowledgeSource, Trigger
from twoears_expert.hearing.who import VoiceModel, Voiceprint
from twoears_expert.memory.people import Dossiers
from twoears_expert.sources.events import EventSource


class VoiceSource(KnowledgeSource):
    name = "voices"

    def __init__(self, events: EventSource, model: VoiceModel, fingerprint: str) -> None:
        self.fingerprint = fingerprint
        self._events, self._model = events, model
        self._dossiers = Dossiers[Voiceprint]()
        self._seen: object = None

    def hears_input(self) -> bool:
        return True

    def execute(self, trigger: Trigger) -> None:
        if (now := [self.read(name) for name in ("utterance", "attributed", "merged")]) != self._seen:
            self._seen = now
            prints = {event: voice for event, *_ in self.values("utterance") if (voice := self._print(event))}
            self._dossiers.update(prints, dict(self.values("attributed")), self.values("merged"))
            self.state(self._facts())

    def _print(self, event: str) -> Voiceprint | None:
        if event not in self._dossiers.prints and (sound := self._events.proto_object(event)):
            return self._model.voiceprint(sound)
        return self._dossiers.prints.get(event)

    def _facts(self) -> Iterator[Fact]:
        dossiers, voices, enrolled = self._dossiers, self._dossiers.people(), self._model.enrolled
        others = {event: dossiers.to_compare_with(event, voices) for event in dossiers.prints}
        pairs = [
            *((dossiers.prints[event], other) for event in others for other in others[event].values()),
            *combinations(voices.values(), 2),
            *product(voices.values(), enrolled.values()),
        ]
        likenesses = dict(zip(pairs, np.round(self._model.likenesses(pairs), 1).tolist(), strict=True))
        lead = self.setting("clear_voice_lead")
        for event, voice in dossiers.prints.items():
            speaker = dossiers.owners.get(event)
            matches = {person: likenesses[voice, other] for person, other in others[event].items()}
            rivals = [likeness for person, likeness in matches.items() if person != speaker]
            if speaker is None or matches.get(speaker, 0) < max([-lead, *rivals]) + lead:
                yield Fact.of("voice_heard", event, round(voice.speech_s, 1))
                yield from (Fact.of("voice_match", event, *match) for match in matches.items())
        for first, second in combinations(voices, 2):
            if (likeness := likenesses[voices[first], voices[second]]) > 0:
                least_s = round(min(voices[first].speech_s, voices[second].speech_s), 1)
                yield Fact.of("voices_alike", second, first, likeness, least_s)
        for person, name in product(voices, enrolled):
            if (likeness := likenesses[voices[person], enrolled[name]]) > 0:
                yield Fact.of("sounds_enrolled", person, name, likeness)

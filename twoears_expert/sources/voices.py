"""Posts how like each known voice an utterance is. It does nothing until rules have found speech."""

from collections.abc import Iterator
from itertools import combinations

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
        dossiers, voices = self._dossiers, self._dossiers.people()
        lead = self.setting("clear_voice_lead")
        for event, voice in dossiers.prints.items():
            speaker, others = dossiers.owners.get(event), dossiers.to_compare_with(event, voices)
            matches = {person: self._likeness(voice, other) for person, other in others.items()}
            rivals = [likeness for person, likeness in matches.items() if person != speaker]
            if speaker is None or matches.get(speaker, 0) < max([-lead, *rivals]) + lead:
                yield Fact.of("voice_heard", event, round(voice.speech_s, 1))
                yield from (Fact.of("voice_match", event, *match) for match in matches.items())
        for first, second in combinations(voices, 2):
            if (likeness := self._likeness(voices[first], voices[second])) > 0:
                least_s = round(min(voices[first].speech_s, voices[second].speech_s), 1)
                yield Fact.of("voices_alike", second, first, likeness, least_s)
        for person, voice in voices.items():
            for name, enrolled in self._model.enrolled.items():
                if (likeness := self._likeness(voice, enrolled)) > 0:
                    yield Fact.of("sounds_enrolled", person, name, likeness)

    def _likeness(self, first: Voiceprint, second: Voiceprint) -> float:
        return round(self._model.likeness(first, second), 1)

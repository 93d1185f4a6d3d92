"""Posts how like each known voice an utterance is. It does nothing until rules have found speech."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from operator import add

from twoears_expert.blackboard import Fact, KnowledgeSource, Trigger
from twoears_expert.hearing.who import VoiceModel, Voiceprint
from twoears_expert.sources.events import EventSource

CLEAR_LEAD = 6  # an utterance whose speaker's voice leads by more, and suits it, is not brought up again


class VoiceSource(KnowledgeSource):
    name = "voices"

    def __init__(self, events: EventSource, model: VoiceModel, fingerprint: str) -> None:
        self.fingerprint = fingerprint
        self._events, self._model = events, model
        self._prints: dict[str, Voiceprint] = {}  # of the utterances that the rules remember
        self._earlier: dict[str, Voiceprint] = {}  # by person: all that they said before those
        self._speakers: dict[str, str] = {}
        self._seen: object = None

    def hears_input(self) -> bool:
        return True

    def execute(self, trigger: Trigger) -> None:
        if (now := [self.read(name) for name in ("utterance", "attributed", "merged")]) != self._seen:
            self._seen = now
            self._follow_rules()
            self.state(self._facts())

    def _follow_rules(self) -> None:
        utterances = [event for event, *_ in self.values("utterance")]
        for event in [event for event in self._prints if event not in utterances]:
            self._file(self._speakers.get(event), self._prints.pop(event))
        for person, heir in self.values("merged"):
            if person in self._earlier:
                self._file(heir, self._earlier.pop(person))
        for event in utterances:
            if event not in self._prints and (sound := self._events.proto_object(event)):
                self._prints[event] = self._model.voiceprint(sound)
        self._speakers = {
            event: person for event, person in self.values("attributed") if event in self._prints
        }

    def _file(self, person: str | None, voice: Voiceprint) -> None:
        if person is not None:
            self._earlier[person] = self._earlier[person] + voice if person in self._earlier else voice

    def _facts(self) -> Iterator[Fact]:
        model = self._model
        people = dict.fromkeys([*self._earlier, *self._speakers.values()])
        voices = {person: voice for person in people if (voice := self._voice_of(person))}
        for event, voice in self._prints.items():
            speaker = self._speakers.get(event)
            others = {**voices, speaker: self._voice_of(speaker, besides=event)} if speaker else voices
            matches = {person: model.likeness(voice, other) for person, other in others.items() if other}
            rivals = [llr for person, llr in matches.items() if person != speaker]
            if speaker is None or matches.get(speaker, 0) < max([-CLEAR_LEAD, *rivals]) + CLEAR_LEAD:
                yield Fact.of("voice_heard", event, round(voice.speech_s, 1))
                yield from (
                    Fact.of("voice_match", event, person, round(llr, 1)) for person, llr in matches.items()
                )
        for first, second in combinations(voices, 2):
            yield Fact.of(
                "voices_alike", second, first, round(model.likeness(voices[first], voices[second]), 1)
            )
        for person, voice in voices.items():
            for name, enrolled in model.enrolled.items():
                if (llr := round(model.likeness(voice, enrolled), 1)) > 0:
                    yield Fact.of("sounds_enrolled", person, name, llr)

    def _voice_of(self, person: str, besides: str | None = None) -> Voiceprint | None:
        said = [
            self._prints[event]
            for event, speaker in self._speakers.items()
            if speaker == person and event != besides
        ]
        said += [self._earlier[person]] if person in self._earlier else []
        return reduce(add, said) if said else None

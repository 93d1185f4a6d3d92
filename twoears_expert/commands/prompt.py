"""The shell's prompt, with history and completion."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import typer
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory

from twoears_expert.commands.display import show
from twoears_expert.inquiry.session import Session

TAKES_PATH = ("knowledge", "save", "save-test", "init", "check", "test")
_LAST_WORD = re.compile(r"[\w-]*$")


class Words(Completer):
    """Commands first on a line; then options, settings, predicates, rules and ids."""

    def __init__(self, session: Session, commands: Mapping[str, Any]) -> None:
        self._session, self._commands = session, commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        typed = document.text_before_cursor.lstrip()
        start, (command, space, rest) = _LAST_WORD.findall(typed)[0], typed.partition(" ")
        if space and command in TAKES_PATH and " " not in rest:
            return PathCompleter(expanduser=False).get_completions(Document(rest), complete_event)
        words = self._words(command if space else "", start == typed, start.startswith("-"))
        return [Completion(word, -len(start)) for word in sorted(words) if word.startswith(start)]

    def _words(self, command: str, is_first: bool, is_option: bool) -> set[str]:
        record = self._session.run.record
        if is_option and command in self._commands:
            return {flag for parameter in self._commands[command].params for flag in parameter.opts}
        if command in ("set", "settings"):
            return set(record.settings)
        if command == "help":
            return set(self._commands)
        predicates = {indicator.partition("/")[0] for indicator in record.knowledge.linter.defined}
        if is_first:
            return {*self._commands, "quit", *predicates}
        return {*predicates, *record.settings, *record.rules, *record.words}


def typed_lines(session: Session, commands: Mapping[str, Any]) -> Iterator[str]:
    folder = Path(typer.get_app_dir("twoears"))
    folder.mkdir(parents=True, exist_ok=True)
    prompt = PromptSession[str](
        history=FileHistory(folder / "history"),
        completer=Words(session, commands),
        complete_while_typing=False,
    )
    show(
        f"{session.original.path}, {session.original.duration_s:.1f} s. Type help, or press Tab to complete.",
        "dim",
    )
    session.run.why_not("fail", at=0)  # loads what the first question would otherwise wait for
    while True:
        when = "" if session.at is None else f" {session.at:.1f} s"
        stacked = f" +{len(session.stack)}" if session.stack else ""
        try:
            yield prompt.prompt(f"twoears{when}{stacked}> ")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return

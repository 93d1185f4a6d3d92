"""Starting, checking and testing a knowledge pack."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from twoears_expert.errors import TwoEarsError
from twoears_expert.formats.scenario_file import SUFFIX, Scenario, read_scenarios
from twoears_expert.inquiry.explanation import Explanation, Line
from twoears_expert.inquiry.migration import is_outdated
from twoears_expert.inquiry.run import Run, run_files
from twoears_expert.inquiry.scenarios import Verdict, run_scenario, scenario_setup
from twoears_expert.reasoning.english import counted
from twoears_expert.reasoning.knowledge import find_problems, load_knowledge
from twoears_expert.reasoning.layering import lay_packs
from twoears_expert.reasoning.packs import SHIPPED, read_pack, read_packs, visible_files
from twoears_expert.reasoning.problems import KnowledgeError, Problem
from twoears_expert.sources.setup import Paths, listed

STARTER = Path(__file__).parents[1] / "data" / "starter"


def init_pack(folder: Path | str) -> list[Path]:
    """Make a small pack to start from. Returns its files."""
    folder = Path(folder)
    if folder.exists() and not (folder.is_dir() and not visible_files(folder)):
        raise TwoEarsError(f"{folder} exists and is not an empty folder. Choose another name.")
    shutil.copytree(
        STARTER,
        folder,
        dirs_exist_ok=True,
        copy_function=shutil.copyfile,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    return visible_files(folder)


def check_pack(folder: Path | str | None = None, knowledge: Paths = ()) -> list[Problem]:
    """All that is wrong with a pack, laid over the shipped knowledge and any other `knowledge`."""
    folders = _folders(folder)
    packs = read_packs([*listed(knowledge), *folders])
    problems = find_problems(lay_packs(packs, (), run_python=True))
    if any(problem.is_error for problem in problems):
        return problems
    for scenario in _scenarios(folders):
        try:
            scenario_setup(scenario, packs)
        except KnowledgeError as error:
            problems += error.problems
    return problems + _trial_problems([*listed(knowledge), *folders])


@dataclass
class Results:
    verdicts: list[Verdict]
    never_fired: list[Line]  # the pack's clauses and rules

    @property
    def passed(self) -> bool:
        return not any(verdict.failures for verdict in self.verdicts)

    def explanation(self, coverage: bool = False) -> Explanation:
        failed = [verdict for verdict in self.verdicts if verdict.failures]
        lines = [
            Line(
                "failure",
                f"✗ {one.scenario.title}",
                f"{one.scenario.path}:{one.scenario.line}",
                because=one.failures,
            )
            for one in failed
        ]
        if coverage:
            heading = "These never fired:" if self.never_fired else "Every clause and rule fired."
            lines.append(Line("note", heading, because=self.never_fired))
        total = len(self.verdicts)
        summary = (
            f"{total - len(failed)} of {counted(total, 'test')} passed."
            if total
            else f"No {SUFFIX} file holds a test."
        )
        return Explanation(self.passed, lines, [summary])


def run_tests(folder: Path | str | None = None, knowledge: Paths = ()) -> Results:
    """Run the scenario tests of a pack or, by default, of the shipped knowledge."""
    folders = _folders(folder)
    packs = read_packs([*listed(knowledge), *folders])
    loaded = load_knowledge(packs, (), True)
    verdicts = [run_scenario(scenario, packs) for scenario in _scenarios(folders)]
    fired = {place for verdict in verdicts for place in verdict.fired}
    own = {file.label for one in folders for file in read_pack(one).files}
    parts = [(clause.place, clause.indicator) for clause in loaded.clauses.values() if clause.conditions]
    parts += [(live.outline.place, f"the rule {live.outline.name}") for live in loaded.rules]
    idle = [
        Line("clause", name, str(place)) for place, name in parts if place.file in own and place not in fired
    ]
    return Results(verdicts, idle)


def compare_with_runs(
    runs: Path | str, folder: Path | str | None = None, knowledge: Paths = (), models: Paths = ()
) -> Explanation:
    """What a pack, as it is now, would change in past runs. It holds if all could be compared."""
    paths = run_files(Path(runs)) if Path(runs).is_dir() else [Path(runs)]
    lines, changed, caveats = [], 0, []
    for path in paths:
        try:
            with Run(path) as run:
                trial = run.what_if(knowledge=[*listed(knowledge), *_folders(folder)], models=models)
                changes = [Line("rule", change.text) for change in trial.changes]
                caveats += trial.notes[:1] if is_outdated(run.record.setup) else []
        except KnowledgeError:
            raise
        except TwoEarsError as error:
            lines.append(Line("failure", f"{path}: {error}"))
            continue
        changed += bool(changes)
        fidelity = trial.fidelity_text if trial.fidelity == "until" else trial.fidelity
        lines.append(Line("note", f"{path}{'' if changes else ' stays the same'}", fidelity, because=changes))
    notes = [*dict.fromkeys(caveats), f"The scene changes in {changed} of {counted(len(paths), 'run')}."]
    return Explanation(all(line.kind != "failure" for line in lines), lines, notes)


def _folders(folder: Path | str | None) -> list[Path]:
    return list(SHIPPED.values()) if folder is None else [Path(folder)]


def _scenarios(folders: Sequence[Path]) -> Iterator[Scenario]:
    for path in (path for folder in folders for path in visible_files(folder)):
        if path.suffix.lower() == SUFFIX:
            yield from read_scenarios(path)


def _trial_problems(folders: list[Path]) -> list[Problem]:
    """What shows only once it runs, such as a knowledge source that cannot be wired in."""
    import numpy as np

    from twoears_expert.listener import Listener

    try:
        listener = Listener(16000, knowledge=folders)
        listener.step(np.zeros((3200, 2)))
        listener.finish()
    except KnowledgeError as error:
        return error.problems
    return []

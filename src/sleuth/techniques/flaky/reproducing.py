"""A command that shows the failure without Sleuth's help, and how often it does."""

from collections.abc import Iterator
from pathlib import Path

from sleuth.techniques.flaky.evidence import Evidence, Tally
from sleuth.techniques.flaky.model import Reproducer
from sleuth.techniques.flaky.prober import Prober
from sleuth.techniques.flaky.setting import GIVEN, Setting, load_words, spelled
from sleuth.techniques.report import shell_line, with_its_service
from sleuth.trials.statistics import runs_to_exclude

CONDITION = "by that command"

_FEWEST_RUNS, _MOST_RUNS, _CHEAP_SECONDS = 4, 20, 2.5


def reproducer_for(prober: Prober, evidence: Evidence, setting: Setting) -> Reproducer | None:
    """Each way of writing it is run as written, and the first that shows the failure is given."""
    prober.doing("Measuring the command that reproduces it")
    known = evidence.tallies[setting]
    for words in _spellings(prober, setting):
        line = _line(prober, words, load_words(setting))
        if line is None:
            continue
        if setting == GIVEN and known.runs >= _FEWEST_RUNS:
            return Reproducer(command=line, words=(*load_words(setting), *words), rate=known.rate(CONDITION))
        tally = _measured(prober, evidence, words, setting)
        if tally.failed:
            return Reproducer(command=line, words=(*load_words(setting), *words), rate=tally.rate(CONDITION))
    return as_given(prober, evidence)


def as_given(prober: Prober, evidence: Evidence) -> Reproducer | None:
    line = _line(prober, prober.recipe.command) if evidence.given.failed else None
    return Reproducer(command=line, words=prober.recipe.command, rate=evidence.given.rate(CONDITION)) if line else None


def _spellings(prober: Prober, setting: Setting) -> Iterator[tuple[str, ...]]:
    runner = prober.runner
    is_plain = setting.arrangement == GIVEN.arrangement
    for words in [runner.command] if is_plain else runner.spellings(setting.arrangement):
        yield spelled(setting, words, runner.name)
    if not is_plain and setting.variables and not setting.arrangement.flags:
        yield spelled(setting, runner.command, runner.name)


def _measured(prober: Prober, evidence: Evidence, words: tuple[str, ...], setting: Setting) -> Tally:
    known, replay = evidence.tallies[setting], prober.replayer(words, setting)
    patience = min(runs_to_exclude(known.share(True)), evidence.allowance(setting, 20, 100, 15)) if known.passed else 2
    tally = Tally.of(replay(None))
    while not tally.failed and tally.void <= tally.runs < patience:
        tally += Tally.of(replay(None))
    if tally.failed:
        wanted = evidence.allowance(setting, _FEWEST_RUNS * (3 if known.passed else 1), _MOST_RUNS, _CHEAP_SECONDS)
        tally += Tally.of(*prober.lab.together(replay, range(wanted - tally.runs)))
    return tally


def _line(prober: Prober, words: tuple[str, ...], load: tuple[str, ...] = ()) -> str | None:
    """With what must come first: the folder, if the user stands elsewhere, and --reset."""
    lab, reset = prober.lab, prober.recipe.reset
    steps = [shell_line(lab, "cd", str(lab.site.cwd))] if lab.site.cwd != Path.cwd().resolve() else []
    steps += [shell_line(lab, "sh", "-c", reset)] if reset else []
    steps.append(shell_line(lab, *load, *with_its_service(lab, prober.recipe, words)))
    return " && ".join(filter(None, steps)) if all(steps) else None

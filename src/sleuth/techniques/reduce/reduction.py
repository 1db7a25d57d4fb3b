"""One reduction: the premise, the search, and the check of its answer."""

import os
from dataclasses import replace
from pathlib import Path

from sleuth.codebase.repository import decode_source
from sleuth.errors import SleuthError
from sleuth.phrasing import counted, shortened
from sleuth.process import Stopped
from sleuth.techniques.reduce.files import Original, destination, save
from sleuth.techniques.reduce.formats import format_of, unwrapped
from sleuth.techniques.reduce.judge import Judge, Seen
from sleuth.techniques.reduce.model import ReduceReport, Verdict
from sleuth.techniques.reduce.passes import run_passes
from sleuth.techniques.reduce.search import Search
from sleuth.techniques.reduce.stage import Setting
from sleuth.techniques.report import Step, finished, shell_line, sleuth_line
from sleuth.triage.shell import as_path
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe

_FIRST_TRIES, _REPEATS, _RATE_RUNS = 5, 3, 10
_EXCERPT_LINES, _EXCERPT_BYTES = 60, 65536
_OTHER_CONTENT = b'\x01 {[<"unrelated\n'
_SAY_WHICH = "Say what marks this failure with --fails-if REGEX."


def reduce(lab: Lab, recipe: Recipe, file: str, output: str | None = None, enough: int = 0) -> ReduceReport:
    if recipe.expected is not None:
        message = "--expected holds the output for the whole file, so every smaller one would differ from it."
        raise SleuthError("bad-argument", message, "Describe the wrong output with --fails-if REGEX.")
    reduction = _Reduction(Setting(lab, recipe, Original.read(lab, file)), output)
    with lab.bounded():
        reduction.perform(enough)
    return finished(reduction.report(), lab)


class _Reduction:
    def __init__(self, setting: Setting, output: str | None) -> None:
        self._setting, self._lab, self._original = setting, setting.lab, setting.original
        used = [Path(os.path.realpath(each)) for each in setting.template.paths()]
        self._output = destination(self._lab, self._original, output, used)
        self._name = self._shown(self._original.path)
        self._data, self._encode = unwrapped(self._original.content)
        self._judge: Judge | None = None
        self._saved: bytes | None = None
        self._fallbacks: list[bytes] = []
        """Earlier results, each at most half as long as the one before."""
        self._refusal: tuple[Verdict, str, Step | None] | None = None
        self._is_confirmed = False
        self._pass = ""

    def perform(self, enough: int) -> None:
        self._lab.say(f"Reducing {self._name}: expect from 20 to a few hundred runs. Ctrl-C keeps the best so far.")
        judge = self._judge = Judge(self._setting)
        if not (self._reproduces(judge) and self._depends_on_content(judge)):
            return
        data, encode = self._data, self._encode
        if not data or (encode(data) != self._original.content and not judge.fails(encode(data))):
            data, encode = self._original.content, bytes
        form = format_of(self._original.path.name, data)
        search = Search(data, judge, jobs=self._lab.jobs, encode=encode, improved=self._save, pause=self._pause)
        state = None
        while state != (state := judge.state):
            run_passes(search, form, self._doing, enough)
            state = judge.state
            if not self._confirms(judge, self._saved or self._original.content):
                self._fall_back(judge)
                return
        self._save(self._saved or self._original.content)
        self._is_confirmed = True

    def _reproduces(self, judge: Judge) -> bool:
        self._lab.doing("Running the original")
        runs = [judge.baseline()]
        while runs[-1].outcome is Outcome.PASSED and len(runs) < _FIRST_TRIES and not judge.is_slow:
            runs.append(judge.baseline())
        if judge.first is None:
            self._refusal = self._not_reproduced(runs)
            return False
        while len(runs) < (2 if judge.is_slow else _REPEATS) or (
            len(runs) < _RATE_RUNS and not all(map(judge.is_same, runs))
        ):
            runs.append(judge.baseline())
        failed = sum(map(judge.is_same, runs))
        judge.expect(failed, len(runs))
        if failed < len(runs):
            self._lab.say(f"It failed in {failed} of {len(runs)} runs, so a candidate gets up to {judge.tries}.")
        judge.narrow()
        return True

    def _not_reproduced(self, runs: list[Seen]) -> tuple[Verdict, str, Step | None]:
        if runs[-1].outcome is Outcome.PASSED:
            summary = f"The command passed on {self._name} in {counted(len(runs), 'run')}: there is no failure to keep."
            advice = "It must fail on the file. If wrong output is the failure, describe it with --fails-if REGEX."
        else:
            summary = f"The command showed no failure on {self._name}: {runs[-1].symptom}."
            advice = "If the hang is the failure, give --slower-than SECONDS." if runs[-1].hung else _SAY_WHICH
        return Verdict.NOT_REPRODUCED, summary, Step(advice)

    def _depends_on_content(self, judge: Judge) -> bool:
        self._lab.doing("Checking that the file matters")
        self._pin_position(judge)
        if not judge.fails(b"") or (judge.likeness and judge.likeness.follow_line() and not judge.fails(b"")):
            return True
        if judge.fails(_OTHER_CONTENT) and any(judge.is_same(judge.run(None)) for _ in range(judge.tries)):
            summary = f"The failure does not depend on {self._name}: it is the same with other content, and with none."
            is_told = self._setting.template.takes_path
            advice = f"Check that the command gets as far as reading it. {_SAY_WHICH}"
            step = Step(advice if is_told else "Put {} in the command where the file's path belongs.")
            self._refusal = Verdict.FILE_IGNORED, summary, step
        else:
            summary = f"An empty file fails just as {self._name} does, so a smaller one would show nothing."
            self._refusal = Verdict.EMPTY_FAILS, summary, Step(f"Look for what the file lacks. Or: {_SAY_WHICH}")
        return False

    def _pin_position(self, judge: Judge) -> None:
        """A deletion easily makes a parser's complaint anew. A position that a new line shifts is in this file."""
        if judge.likeness and (number := judge.likeness.line):
            lines = self._data.split(b"\n", number - 1)
            seen = judge.run(self._encode(b"\n".join((*lines[:-1], b"", lines[-1]))))
            if judge.is_same(seen) and any(each.spot and each.spot.number == number + 1 for each in seen.traits or ()):
                judge.likeness.follow_line()

    def _confirms(self, judge: Judge, content: bytes) -> bool:
        """By the user's whole command. A miss shows that earlier refusals may have been luck."""
        self._lab.doing("Running the result again")
        was_narrow, judge.is_narrow = judge.is_narrow, False
        runs = [judge.is_same(judge.run(content, is_last=True)) for _ in range(1 if judge.is_slow else _REPEATS)]
        while not any(runs) and len(runs) < 2 * judge.tries + 2:
            runs.append(judge.is_same(judge.run(content, is_last=True)))
        judge.is_narrow = was_narrow
        if any(runs) and judge.tries == 1:
            judge.expect(sum(runs), len(runs))
        return any(runs)

    def _fall_back(self, judge: Judge) -> None:
        self._lab.notes.append("The smallest input did not fail again. If runs share state, give --reset.")
        for content in reversed(self._fallbacks[:]):
            if content != self._saved and self._confirms(judge, content):
                self._save(content)
                self._is_confirmed = True
                return
        if self._saved is not None:
            self._output.unlink(missing_ok=True)
        self._saved = None
        self._refusal = Verdict.INCONCLUSIVE, "No smaller input failed again when it was checked.", None

    def _save(self, content: bytes) -> None:
        if self._saved is None and self._output.exists():
            self._lab.notes.append(f"{self._shown(self._output)} was there already, and was replaced.")
        previous, self._saved = self._saved, content
        try:
            save(self._lab, self._output, content, self._original.mode)
        except KeyboardInterrupt:
            save(self._lab, self._output, content, self._original.mode)
            raise
        if previous is None or not self._fallbacks or 2 * len(content) <= len(self._fallbacks[-1]):
            self._fallbacks.append(content)
        self._doing(self._pass)

    def _doing(self, name: str) -> None:
        self._pass = name
        self._lab.doing(f"{len(self._saved or self._original.content):,} bytes, reducing by {name}")

    def _pause(self) -> None:
        if self._lab.should_stop():
            raise Stopped

    def report(self) -> ReduceReport:
        lab, saved, before = self._lab, self._saved, len(self._original.content)
        first = self._judge.first if self._judge else None
        if saved is None:
            stopped = Verdict.INCONCLUSIVE, f"Nothing smaller than {self._name} was found in that time.", None
            verdict, summary, step = self._refusal or stopped
        elif saved == self._original.content:
            verdict, step = Verdict.MINIMAL, None
            summary = f"Nothing can be removed from the {counted(before, 'byte')} of {self._name}."
        else:
            verdict, step = Verdict.REDUCED, self._next()
            summary = f"Reduced {self._name} from {before:,} to {counted(len(saved), 'byte')}, with the same failure."
        return ReduceReport(
            summary=lab.shown(summary),
            next=step,
            notes=self._notes(self._judge) if self._judge and saved is not None else (),
            verdict=verdict,
            file=self._in_repository(self._original.path),
            output=None if saved is None else self._in_repository(self._output),
            bytes_before=before,
            bytes_after=before if saved is None else len(saved),
            symptom=lab.shown(first.symptom)[:300] if first else None,
            confirmed=self._is_confirmed,
            excerpt=self._excerpt(saved) if saved else (),
        )

    def _notes(self, judge: Judge) -> tuple[str, ...]:
        hung, alike = judge.tally()
        notes = []
        if judge.tries > 1:
            notes.append(f"The failure shows only sometimes, so each candidate had up to {judge.tries} runs.")
        if judge.first and judge.first.symptom.endswith("printed nothing"):
            notes.append("The command prints nothing, so only its exit status tells this failure from another.")
        if self._setting.recipe.passes_if is not None and self._setting.recipe.fails_if is None:
            notes.append("With --passes-if alone, any input that lacks that output counts. --fails-if is stricter.")
        if alike and judge.first:
            other = next((each for each, _ in alike.most_common() if each != judge.first.symptom), None)
            example = f'as in "{shortened(self._lab.shown(other), 90)}"' if other else "with the same message"
            notes.append(
                f"Refused {counted(alike.total(), 'candidate')} whose failure only looked alike, {example}. "
                "If that is the same to you, describe it with --fails-if."
            )
        if hung:
            notes.append(f"Stopped {counted(hung, 'candidate')} that seemed to hang. --timeout sets the limit.")
        return tuple(notes)

    def _next(self) -> Step:
        """A result that lies elsewhere, or has another type, may not behave as the candidate did."""
        setting, path = self._setting, self._original.path
        is_near = self._output.parent == path.parent or not self._original.is_code
        if not (setting.template.takes_path and is_near and self._output.suffix == path.suffix):
            return Step(f"To see it fail, put it in the place of {self._name}, or give it as the command's input.")
        name = as_path(self._shown(self._output)) if self._lab.site.cwd == Path.cwd().resolve() else str(self._output)
        name = name if "/" in name or setting.template.filled(name)[0] != name else f"./{name}"
        recipe, template = setting.recipe, setting.template
        if not (recipe.judges_the_whole_run or recipe.setup or recipe.reset or recipe.serve) and name != str(
            self._output
        ):
            return Step("See it fail:", shell_line(self._lab, *template.filled(name)))
        setup, reset, serve = (template.line(each, name) for each in (recipe.setup, recipe.reset, recipe.serve))
        again = replace(recipe, command=template.filled(name), setup=setup, reset=reset, serve=serve)
        return Step("See it fail:", sleuth_line(self._lab, "run", *again.words()))

    def _excerpt(self, content: bytes) -> tuple[str, ...]:
        data = unwrapped(content)[0]
        text = decode_source(data[:_EXCERPT_BYTES])
        if not text or not text.translate(dict.fromkeys(b"\t\n\r")).isprintable():
            return (data[:24].hex(" ") + " …" * (len(data) > 24),) if len(data) <= 24 or not text else ()
        # A secret that lost its name or its prefix would not be recognised, so the original is read first.
        self._lab.shown(decode_source(self._data[: 16 * _EXCERPT_BYTES]))
        lines = self._lab.shown(text).rstrip("\n").split("\n")
        more = data.rstrip().count(b"\n") + 1 - _EXCERPT_LINES
        rest = (f"… and {counted(more, 'more line')}",)
        return (*(each[:400] for each in lines[:_EXCERPT_LINES]), *rest * (len(lines) > _EXCERPT_LINES))

    def _in_repository(self, path: Path) -> str:
        root = self._lab.repository.root
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    def _shown(self, path: Path) -> str:
        here = Path.cwd().resolve()
        is_near = path.is_relative_to(here) or all(
            each.is_relative_to(self._lab.repository.root) for each in (path, here)
        )
        return Path(os.path.relpath(path, here) if is_near else path).as_posix()

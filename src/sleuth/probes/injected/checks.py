"""What is wrong with probes, as far as can be told before the user's command runs."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from sleuth import process
from sleuth.codebase.repository import Repository
from sleuth.phrasing import counted, listed, shortened
from sleuth.probes.injected import javascript, python
from sleuth.probes.injected.harvesting import read_harvest
from sleuth.probes.injected.languages import Runtime, runtime_of
from sleuth.probes.injected.plan import SEALED, probed
from sleuth.probes.model import Probe
from sleuth.trials.lab import Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Invocation, Site

LONGEST_EXPRESSION = 2000

_PREFLIGHT_SECONDS = 60
_PROGRAMS = {Runtime.PYTHON: r"(?:python|pypy)[\d.]*(?:\.exe)?", Runtime.NODE: r"node(?:\.exe)?"}
_TYPE_OF = re.compile(r"\btypeof[ (]+([A-Za-z_$][\w$]*+)(?![.\[?]|[ )]*[!=]==? *['\"]undefined)")
_CANARIES = {Runtime.PYTHON: ("canary.py", "Python 3.8"), Runtime.NODE: ("canary.cjs", "Node 20")}


def problems(probes: Sequence[Probe], repository: Repository) -> dict[str, str]:
    """A clause for each probe that cannot work, by its name. The caller redacts them."""

    @cache
    def lines_of(path: str, runtime: Runtime) -> Mapping[int, int] | None:
        content = repository.read_bytes(path) or b""
        return python.lines_of(content) if runtime is Runtime.PYTHON else javascript.lines_of(path, content)

    def problem(probe: Probe) -> str | None:
        if repository.read_bytes(probe.path) is None:
            return _no_file(probe.path, repository)
        runtime = runtime_of(probe.path, repository.text(probe.path))
        if runtime is None:
            return f"{probe.path} is not Python, JavaScript or TypeScript; see `sleuth probes helper`"
        if not 1 <= probe.line <= (length := len(repository.lines(probe.path))):
            return f"{probe.path} has {counted(length, 'line')}, so no line {probe.line}"
        flaw = _bad_line(probe, lines_of(probe.path, runtime)) or _bad_expression(probe, runtime)
        return flaw or (_hidden_slip(probe, repository.text(probe.path)) if runtime is Runtime.NODE else None)

    return {probe.name: clause for probe in probes if (clause := problem(probe))}


def preflight(probes: Sequence[Probe], recipe: Recipe, lab: Lab, site: Site) -> str | None:
    """Probes a one-line program with the command's own interpreter, where the command names one."""
    runtimes = {runtime_of(each.path, site.repository.text(each.path)) for each in probes}
    lines = [" ".join(recipe.command), recipe.serve or ""]
    if Runtime.PYTHON in runtimes and (found := next(filter(None, (re.search(SEALED, each) for each in lines)), None)):
        return lab.shown(f"`{found[0].strip()}` ignores PYTHONPATH, through which probes get in")
    for runtime in sorted(filter(None, runtimes)):
        starts = (recipe.command[0], *lines[1].split()[:1])
        named = next((word for word in starts if re.fullmatch(_PROGRAMS[runtime], Path(word).name)), None)
        program = named and shutil.which(site.cwd / named if "/" in named else named, path=site.env.get("PATH"))
        if program and not _canary_is_seen(str(program), runtime, lab, site):
            return lab.shown(f"a trial probe in {named} was not captured; probes need {_CANARIES[runtime][1]} or later")
    return None


def _canary_is_seen(program: str, runtime: Runtime, lab: Lab, site: Site) -> bool:
    folder = Path(mkdtemp(prefix="canary-", dir=lab.folder))
    canary = folder / _CANARIES[runtime][0]
    canary.write_text("1 + 1\n")
    probes, own = [Probe(name="canary", path=canary.name, line=1)], Site(Repository(folder), site.cwd, site.env)
    invocation = probed(Invocation((program, str(canary))), probes, own, folder, "preflight")
    env = {**site.env, **invocation.env}
    try:
        process.run([program, str(canary)], cwd=site.cwd, env=env, timeout=_PREFLIGHT_SECONDS, limit=1 << 16)
    except OSError:
        return False
    found = read_harvest(folder, probes, own, lab.redactor)
    return found.sightings["canary"].held == 1 and not found.losses


def _no_file(path: str, repository: Repository) -> str:
    if os.path.isfile(repository.root / path):  # noqa: PTH113 (Path's raises for a name that is too long)
        return f"{path} is too large, or lies outside the repository"
    alike = repository.named(path.rpartition("/")[2])
    return f"there is no file {path}" + (f"; the repository has {listed(alike)}" if alike else "")


def _bad_line(probe: Probe, lines: Mapping[int, int] | None) -> str | None:
    if lines is None or lines.get(probe.line) == probe.line:
        return None
    if not lines:
        return f"{probe.path} has no statement that runs"
    nearest = lines.get(probe.line) or min(lines.values(), key=lambda line: (abs(line - probe.line), -line))
    return f"no statement starts at {probe.path}:{probe.line}; the nearest line that can be probed is {nearest}"


def _bad_expression(probe: Probe, runtime: Runtime) -> str | None:
    flaw_in = python.flaw_in if runtime is Runtime.PYTHON else javascript.flaw_in
    for text in (*(() if probe.when is None else (probe.when,)), *probe.capture):
        is_long = len(text) > LONGEST_EXPRESSION
        if flaw := f"is longer than {LONGEST_EXPRESSION:,} characters" if is_long else flaw_in(text):
            return f"`{shortened(text, 200)}` {flaw}"
    return None


def _hidden_slip(probe: Probe, source: str) -> str | None:
    """JavaScript raises for an unknown name everywhere but after `typeof`, so no run would show that one."""
    known = set(re.findall(r"[\w$]+", f"{_TYPE_OF.sub('', probe.when or '')} {source}"))
    word = next((each for each in _TYPE_OF.findall(probe.when or "") if each not in known), None)
    return word and f"{probe.path} has no `{word}`, and `typeof` would hide that"

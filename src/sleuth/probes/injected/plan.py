"""Tells the code in `injected/*/probing` what to look at in one run, and gets it into the processes."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sleuth.codebase.repository import Repository
from sleuth.probes.injected import javascript
from sleuth.probes.injected.languages import Runtime, runtime_of
from sleuth.probes.model import Probe
from sleuth.trials.injection import Injection
from sleuth.trials.runners.contract import Invocation, Site
from sleuth.trials.service.streams import LEADS, PLAN

FOLDER = "probes"
MOST_SAMPLES = 20
SEALED = r"\b(?:python|pypy)[\d.]*(?:\.exe)?(?: +-[A-Za-z]+| +-[XW] +\S+)*? +-[bBdOqsuvP]*[IES]|\benv +-i .*?python"
"""A command line that starts a Python which takes no injection. Both runtimes read this pattern."""


def probed(
    invocation: Invocation, probes: Sequence[Probe], site: Site, folder: Path, run: str, most: int = MOST_SAMPLES
) -> Invocation:
    """For probes without `problems`. Each keeps up to `most` samples."""
    folder = folder / FOLDER
    folder.mkdir(exist_ok=True)
    described = [{"line": each.line, "tags": each.tags, "expressions": _expressions(each, site)} for each in probes]
    files = _files(probes, site.repository, described, folder)
    runtimes = {each["language"] for each in files}
    injection = Injection(
        python="probing.start" if Runtime.PYTHON in runtimes else None,
        node="probing/preload.cjs" if Runtime.NODE in runtimes else None,
    )
    leads = {
        name: value + (" " if name == "NODE_OPTIONS" else os.pathsep) for name, value in injection.variables({}).items()
    }
    own = {PLAN: str(folder / "plan.json")} | ({"_SLEUTH_HOOKS": injection.python} if injection.python else {})
    leads.pop("_SLEUTH_HOOKS", None)
    plan = {"run": run, "folder": str(folder), "most": most, "probes": described, "files": files}
    plan |= {"variables": own, "leads": leads, "sealed": SEALED}
    (folder / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
    if re.search(SEALED, line := " ".join(invocation.command)):
        (folder / "command.notices").write_text(
            json.dumps({"kind": "sealed", "by": "PYTHONPATH", "command": line}) + "\n"
        )
    if not runtimes:
        return invocation
    env = {**invocation.env, **own, **injection.variables({**site.env, **invocation.env})}
    env[LEADS] = json.dumps([injection.python, injection.node])
    return replace(invocation, command=tuple(map(injection.word, invocation.command)), env=env)


def _expressions(probe: Probe, site: Site) -> list[str]:
    """The condition, then what to capture."""
    is_python = runtime_of(probe.path, site.repository.text(probe.path)) is Runtime.PYTHON
    return [probe.when or ("True" if is_python else "true"), *probe.capture]


def _files(
    probes: Sequence[Probe], repository: Repository, described: list[dict[str, Any]], folder: Path
) -> list[dict[str, Any]]:
    by_file: dict[Path, list[int]] = {}
    for number, probe in enumerate(probes):
        by_file.setdefault((repository.root / probe.path).resolve(), []).append(number)
    files = []
    for real, numbers in by_file.items():
        path = probes[numbers[0]].path
        if runtime := runtime_of(path, repository.text(path)):
            names = sorted({real.name, *(Path(probes[each].path).name for each in numbers)})
            files.append({"path": str(real), "language": runtime, "names": names, "probes": numbers})
        if runtime is Runtime.NODE:
            content = repository.read_bytes(path) or b""
            (folder / f"{numbers[0]}.original").write_bytes(content)
            (folder / f"{numbers[0]}.probed").write_bytes(_with_probes(path, content, numbers, described))
    return files


def _with_probes(path: str, content: bytes, numbers: Sequence[int], described: list[dict[str, Any]]) -> bytes:
    """It also adds to `described` what is needed to place each probe in compiled code."""
    spots, is_typed = javascript.spots(path, content), javascript.is_typed(path)
    edits: list[javascript.Edit] = []
    for number in numbers:
        probe = described[number]
        if spot := spots.get(probe["line"]):
            edits += spot.edits(javascript.call(number, probe["expressions"], is_typed), is_typed)
            row, column = spot.node.start_point
            lead = content[spot.node.start_byte - column : spot.node.start_byte].decode(errors="replace")
            probe["start"] = [row, len(lead.encode("utf-16-le")) // 2]
            probe["call"] = javascript.call(number, probe["expressions"], False)
            probe["names"] = javascript.names_at(spot)
        else:
            probe["unplaced"] = True
    edited = javascript.edited(content, edits)
    if javascript.is_well_formed(path, edited) or not javascript.is_well_formed(path, content):
        return edited
    for number in numbers:
        described[number]["unplaced"] = True
    return content

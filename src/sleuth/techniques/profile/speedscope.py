"""Writes stacks in the file format of speedscope.app."""

import contextlib
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sleuth.codebase.home import home_of
from sleuth.errors import SleuthError
from sleuth.techniques.profile.model import Measure, ProfileOptions
from sleuth.techniques.profile.project import INJECTED, Project
from sleuth.techniques.profile.samples import SampledFrame, Thread
from sleuth.trials.lab import Lab

_SCHEMA = "https://www.speedscope.app/file-format-schema.json"
_SUFFIX = ".speedscope.json"
_KEPT = 20

Part = tuple[str, Sequence[Thread], Project]
"""A prefix for the threads' names, the threads, and the version of the code that they ran."""


def check_writable(output: Path, lab: Lab) -> None:
    """Before the runs, which may take long."""
    name = lab.shown(str(output))[:200]
    try:
        existed = os.path.lexists(output)
        if output.is_file():
            with output.open("rb") as file:
                if (head := file.read(200)) and _SCHEMA.encode() not in head:
                    message = f"--output names '{name}', which exists and is no speedscope file."
                    raise SleuthError("bad-output", message, "Give another name, or remove that file.")
        output.open("a").close()
        if not existed:
            output.unlink()
    except (OSError, ValueError) as error:
        message = f"--output names '{name}', which cannot be written: {getattr(error, 'strerror', error)}."
        raise SleuthError("bad-output", message, "Give a file in a folder that exists.") from None


def save(parts: Sequence[Part], lab: Lab, options: ProfileOptions) -> str | None:
    """The file's path: relative to the repository, if it lies there."""
    document = _document(parts, lab, options.measure)
    if not document["profiles"]:
        return None
    try:
        file = options.output or _new_file(lab.repository.root)
        file.write_text(json.dumps(document, separators=(",", ":")), "ascii")
    except (OSError, SleuthError) as error:
        lab.notes.append(f"The speedscope file could not be written: {error}")
        return None
    file, root = file.resolve(), lab.repository.root
    return lab.shown(file.relative_to(root).as_posix() if file.is_relative_to(root) else str(file))


def _new_file(root: Path) -> Path:
    folder = home_of(root, "profiles")
    for old in sorted(folder.glob(f"[0-9]*{_SUFFIX}"), reverse=True)[_KEPT - 1 :]:
        with contextlib.suppress(OSError):
            old.unlink()
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    names = (folder / f"{stamp}{f'_{number}' if number else ''}{_SUFFIX}" for number in range(10**6))
    return next(each for each in names if not os.path.lexists(each))


def _document(parts: Sequence[Part], lab: Lab, measure: Measure) -> dict[str, Any]:
    numbers: dict[tuple[str, str, int], int] = {}
    profiles: list[dict[str, Any]] = []
    for prefix, threads, project in parts:
        known: dict[SampledFrame, int] = {}
        for thread in sorted(threads, key=lambda each: -sum(each.stacks.values())):
            weights: dict[tuple[int, ...], float] = {}
            for stack, amount in thread.stacks.items():
                frames = [each for each in stack if not each.file.startswith(INJECTED)]
                for frame in (each for each in frames if each not in known):
                    known[frame] = numbers.setdefault(_identity(frame, project, measure), len(numbers))
                if sample := tuple(known[each] for each in frames):
                    weights[sample] = weights.get(sample, 0) + amount
            if weights:
                profiles.append(_profile(lab.shown(prefix + thread.name), weights, measure))
    texts = {text: lab.shown(text) for text in {text for name, file, _ in numbers for text in (name, file)}}
    shared = [
        {"name": texts[name], **({"file": texts[file]} if file else {}), **({"line": line} if line else {})}
        for name, file, line in numbers
    ]
    return {"$schema": _SCHEMA, "exporter": "sleuth", "shared": {"frames": shared}, "profiles": profiles}


def _profile(name: str, weights: dict[tuple[int, ...], float], measure: Measure) -> dict[str, Any]:
    samples = sorted(weights)
    amounts = [round(weights[each], 6) for each in samples]
    unit = "seconds" if measure is Measure.TIME else "bytes"
    about = {"type": "sampled", "name": name, "unit": unit, "startValue": 0, "endValue": sum(amounts)}
    return {**about, "samples": samples, "weights": amounts}


def _identity(frame: SampledFrame, project: Project, measure: Measure) -> tuple[str, str, int]:
    """One box for each function; for memory, for each line."""
    function = project.function_at(frame)
    if measure is Measure.MEMORY:
        name = function.name if function and function.name else Path(frame.file).name
        return f"{name}:{frame.line}", function.path if function else frame.file, frame.line
    if function:
        return function.name or function.path, function.path, function.start
    return frame.name, frame.file, 0

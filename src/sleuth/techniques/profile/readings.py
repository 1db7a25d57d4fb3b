"""Reads what the processes of one run left in its folder."""

import json
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from sleuth.techniques.profile.call_graph import CallGraph
from sleuth.techniques.profile.project import Project
from sleuth.techniques.profile.samples import Profiler, SampledFrame, Samples, Stack, Thread
from sleuth.techniques.profile.spy import RATE
from sleuth.techniques.profile.v8 import read_v8

_SPY_FRAME = re.compile(r"(.*?) \((.*?)(?::(-?\d+))?\)")
_SPY_THREAD = re.compile(r"thread \((\w+)\)")


def read_folder(folder: Path, project: Project) -> Samples:
    samples = Samples()
    started = (each for each in folder.iterdir() if each.suffix in (".python", ".node", ".worker"))
    for number, process in enumerate(sorted(started, key=lambda each: each.stat().st_mtime_ns), 1):
        saved, sampled = process.with_suffix(".json"), process.with_suffix(".spy")
        readings = json.loads(saved.read_bytes()) if saved.exists() else {}
        name = f"{process.suffix[1:]} {number}"
        samples.processes += 1
        known = len(samples.threads)
        if process.suffix == ".python":
            _read_python(readings, sampled, name, samples, project)
        elif readings:
            read_v8(readings, name, samples)
        lineage = process.read_text("utf-8", "replace")
        for thread in samples.threads[known:]:
            thread.lineage = lineage
        # Node starts workers of its own, such as for a loader, and ends them unannounced.
        samples.lost += not (readings or sampled.exists() or process.suffix == ".worker")
    return samples


def _read_python(readings: dict[str, Any], sampled: Path, name: str, samples: Samples, project: Project) -> None:
    cwd, background = readings.get("cwd") or str(project.repository.root), readings.get("background", ())
    if "graphs" in readings:
        samples.profilers.add(Profiler.CPROFILE)
        samples.profilers.update([Profiler.SAMPLER] if readings["stacks"] else [])
        samples.threads += _stacked(readings["stacks"], name, cwd, background)
        for number, (ident, entries) in enumerate(readings["graphs"]):
            graph = CallGraph(
                entries, lambda label: SampledFrame(label[0], _absolute(label[1], cwd), label[2]), project
            )
            samples.threads.append(graph.as_thread(Thread(f"{name}, thread {number}", {}, ident in background)))
            if not readings["stacks"]:
                graph.count_into(samples)
    elif "peak" in readings:
        samples.profilers.add(Profiler.TRACEMALLOC)
        samples.highest = max(samples.highest, readings["highest"])
        samples.threads.append(_held(readings["peak"], f"{name}, near the peak", cwd))
        samples.at_end.append(_held(readings["end"], f"{name}, at the end", cwd))
    elif sampled.exists():
        samples.profilers.add(Profiler.PY_SPY)
        samples.threads += _sampled(sampled.read_text("utf-8", "replace"), name, cwd, background)
    if readings.get("waits"):
        waiting = Thread(f"{name}, awaiting")
        for chain, seconds in readings["waits"]:
            waiting.add(_stack(chain, cwd), seconds)
        samples.threads.append(waiting)


def _stack(rows: list[Any], cwd: str) -> Stack:
    return tuple(SampledFrame(name, _absolute(file, cwd), line, line) for name, file, line in rows)


def _stacked(rows: list[Any], name: str, cwd: str, background: list[int]) -> list[Thread]:
    threads: dict[int, Thread] = {}
    for ident, stack, seconds in rows:
        if ident not in threads:
            threads[ident] = Thread(f"{name}, sampled thread {len(threads)}", {}, ident in background)
        threads[ident].add(_stack(stack, cwd), seconds)
    return list(threads.values())


def _held(traces: list[Any], name: str, cwd: str) -> Thread:
    thread = Thread(name)
    for frames, size, _ in traces:
        thread.add(tuple(SampledFrame("", _absolute(file, cwd), line, line) for file, line in reversed(frames)), size)
    return thread


def _sampled(text: str, name: str, cwd: str, background: list[int]) -> list[Thread]:
    """Each line is a thread and its frames, joined by semicolons, and then the number of samples."""
    threads: dict[str, Thread] = {}
    for row in text.splitlines():
        stack, _, count = row.rpartition(" ")
        head, _, rest = stack.partition(";")
        if not (found := _SPY_THREAD.match(head)) or not count.isdecimal():
            continue
        if found[1] not in threads:
            is_background = int(found[1], 0) in background
            threads[found[1]] = Thread(f"{name}, thread {len(threads)}", {}, is_background)
        frames = (_spied(each, cwd) for each in re.split(r"(?<=\));", rest))
        threads[found[1]].add(tuple(filter(None, frames)), int(count) / RATE)
    return list(threads.values())


@lru_cache(maxsize=1 << 16)
def _spied(text: str, cwd: str) -> SampledFrame | None:
    found = _SPY_FRAME.fullmatch(text)
    line = max(int(found[3] or 0), 0) if found else 0
    return SampledFrame(found[1], _absolute(found[2], cwd), line, line) if found else None


@lru_cache(maxsize=1 << 14)
def _absolute(file: str, cwd: str) -> str:
    """Before Python 3.9, a script keeps the name by which it was started."""
    return file if not file or file.startswith("<") else os.path.normpath(Path(cwd, file))

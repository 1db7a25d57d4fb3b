"""What state the polluters leave behind, from what the test finds after them and what it finds alone."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sleuth.techniques.flaky.evidence import Finding
from sleuth.techniques.flaky.model import Leak
from sleuth.techniques.flaky.prober import Prober
from sleuth.techniques.flaky.seeds import HASH_SEED
from sleuth.techniques.flaky.setting import GIVEN, Setting
from sleuth.trials.runners.contract import Arrangement

MOST_LEAKS = 30

_KINDS = ("global", "class-attribute", "fixture", "environment", "library", "module", "process", "path", "file")
"""The likeliest to matter first."""
_WORD = re.compile(r"[^\W\d]\w+")


@dataclass(frozen=True, slots=True)
class _State:
    entries: dict[str, tuple[str, str, str]]
    """By name: its kind, its text and its digest."""
    modules: frozenset[str]
    own: tuple[str, ...]
    output: bytes


def leaks_of(prober: Prober, finding: Finding) -> tuple[Leak, ...]:
    """What also differs between two runs alone, such as a time or a process id, is no leak."""
    if prober.runner.name != "pytest":
        return ()
    prober.doing("Comparing the state", 3)
    files = tuple(name for name in finding.polluters if "::" not in name)
    tests = (*(name for name in finding.polluters if name not in files), str(prober.subject.test))
    after = _state(prober, Setting(arrangement=Arrangement(tests=tests, loaded=files)), ())
    alone, again = (after and _state(prober, prober.narrowed(GIVEN), after.own) for _ in range(2))
    if not after or not alone or not again:
        return ()
    mentioned = set(_WORD.findall((after.output + alone.output).decode(errors="replace")))
    found = sorted(_differences(after, alone, again), key=lambda leak: _rank(leak, mentioned))
    if not found:
        prober.lab.notes.append("No state in the process differs, so look outside it: a database, a service, a file.")
    if len(found) > MOST_LEAKS:
        prober.lab.notes.append(f"{len(found) - MOST_LEAKS:,} more differences in state are not listed.")
    return tuple(_redacted(prober, leak) for leak in found[:MOST_LEAKS])


def _state(prober: Prober, setting: Setting, imports: tuple[str, ...]) -> _State | None:
    arrangement = replace(setting.arrangement, watched=prober.subject.test, imports=imports)
    # Equal sets must look equal in all three runs.
    record = prober.attempt(replace(setting, arrangement=arrangement).with_variables({HASH_SEED: "0"})).trial.record
    try:
        written = json.loads(next(record.folder.glob("state-*.jsonl")).read_bytes().splitlines()[-1])
    except (StopIteration, IndexError, OSError, ValueError):
        return None
    entries = {name: (kind, text, digest) for kind, name, text, digest in written["entries"]}
    return _State(entries, frozenset(written["modules"]), tuple(written["own"]), record.finished.stdout)


def _differences(after: _State, alone: _State, again: _State) -> Iterator[Leak]:
    reported: list[str] = []
    for name in dict.fromkeys((*after.entries, *alone.entries)):
        polluted, clean = after.entries.get(name), alone.entries.get(name)
        if polluted == clean or clean != again.entries.get(name) or _is_part_of(name, reported):
            continue
        kind = (polluted or clean or ("",))[0]
        if (polluted is None or clean is None) and not _is_news(kind, name, after, alone):
            continue
        reported.append(name)
        yield Leak(kind=kind, name=name, alone=clean[1] if clean else None, after=polluted[1] if polluted else None)


def _is_part_of(name: str, reported: list[str]) -> bool:
    return any(name.startswith((f"{whole}.", f"{whole}[")) for whole in reported[-1:])


def _is_news(kind: str, name: str, after: _State, alone: _State) -> bool:
    """What exists in one run only is no leak if it merely came with a module that the other had no need of."""
    if kind in ("global", "class-attribute"):
        parts = name.removeprefix("the cache of ").partition("[")[0].split(".")
        prefixes = (".".join(parts[:end]) for end in range(len(parts) - 1, 0, -1))
        module = next((each for each in prefixes if each in after.modules | alone.modules), None)
        return module in after.modules and module in alone.modules
    return kind != "library"


def _rank(leak: Leak, mentioned: set[str]) -> tuple[bool, int]:
    """The failure's own text often names what matters."""
    is_named = leak.kind not in ("path", "process") and not mentioned.isdisjoint(_WORD.findall(leak.name)[-1:])
    return not is_named, _KINDS.index(leak.kind)


def _redacted(prober: Prober, leak: Leak) -> Leak:
    """The name goes along, since it is often all that marks a secret."""

    def shown(text: str | None) -> str | None:
        for word in _WORD.findall(leak.name)[::-1][:3] if text is not None else ():
            text = prober.lab.shown(f"{word} = {text}").partition(" = ")[2]
        return text and prober.lab.shown(text)

    return replace(leak, name=prober.lab.shown(leak.name), alone=shown(leak.alone), after=shown(leak.after))

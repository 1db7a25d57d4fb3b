"""What one run's probes saw, and every reason to doubt that they saw all."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.failure.inert import inert
from sleuth.failure.redaction import Redactor, rewritten
from sleuth.phrasing import cut, listed, shortened
from sleuth.probes.injected.plan import FOLDER
from sleuth.probes.injected.streams import SLOTS, Entry, Stream, notices_in, streams_in
from sleuth.probes.model import Harvest, Probe, Sample, Sighting
from sleuth.trials.runners.contract import Site
from sleuth.trials.trial import Trial

_LONGEST_VALUE = 500
_MOST_NAMES = 12


def harvest(trial: Trial, probes: Sequence[Probe], site: Site, redactor: Redactor) -> Harvest:
    """`probes` are those that `probed` was given, in the same order."""
    return read_harvest(trial.record.folder, probes, site, redactor)


def read_harvest(folder: Path, probes: Sequence[Probe], site: Site, redactor: Redactor) -> Harvest:
    try:
        plan = json.loads((folder / FOLDER / "plan.json").read_bytes())
    except (OSError, ValueError):
        gone = "the probes' folder was removed during the run"
        return Harvest(sightings={each.name: Sighting(error=gone) for each in probes}, losses=(gone,))
    run = _Run(plan, folder / FOLDER, site.repository, redactor)
    sightings = {probe.name: run.sighting(number, probe) for number, probe in enumerate(probes)}
    losses = tuple(dict.fromkeys(shortened(run.shown(each), _LONGEST_VALUE) for each in run.losses()))
    found = Harvest(sightings=sightings, losses=losses, notes=tuple(dict.fromkeys(map(run.shown, run.notes))))
    return rewritten(found, redactor.recall) if redactor.remembered else found


class _Run:
    def __init__(self, plan: Entry, folder: Path, repository: Repository, redactor: Redactor) -> None:
        self._plan, self._repository, self._redactor = plan, repository, redactor
        self._streams = streams_in(folder, len(plan["probes"]))
        self._notices = notices_in(folder)
        self._loaded = {each["file"] for each in self._told("loaded")}
        self.notes: list[str] = []

    def shown(self, text: str) -> str:
        return self._redactor.redact(inert(text.encode(errors="replace").decode()))

    def losses(self) -> Iterator[str]:
        stopped = {str(each["pid"]) for each in self._told("stopped")}
        for stream in self._streams:
            yield from stream.losses(stopped)
        for each in self._told("sealed"):
            if each["by"] in self._plan["leads"]:
                yield f"a process could not be entered: {each['command']}"
        if any(each.get("kind") in (None, "unwritten") for each in self._notices):
            yield "some of what the probes saw could not be written"

    def sighting(self, number: int, probe: Probe) -> Sighting:
        reached, held, missed = (
            sum(each.counts[SLOTS * number + slot] for each in self._streams if each.counts) for slot in range(SLOTS)
        )
        entries = [(stream, each) for stream in self._streams for each in stream.entries if each.get("probe") == number]
        entries.sort(key=lambda pair: (pair[1]["at"], pair[1]["seq"]))
        kept = [pair for pair in entries if "values" in pair[1]][: self._plan["most"]]
        sighting = Sighting(reached=reached, held=held, samples=tuple(self._sample(probe, *pair) for pair in kept))
        raised = next((self._raised(number, each) for _, each in entries if "error" in each), None)
        error = raised or self._unplaced(number, probe)
        if missed and not held:
            error = error or "the stack was too deep for it to look every time"
        return replace(sighting, error=error and shortened(self.shown(error), _LONGEST_VALUE))

    def _sample(self, probe: Probe, stream: Stream, entry: Entry) -> Sample:
        values = {name: self._value(name, text) for name, text in zip(probe.capture, entry["values"], strict=False)}
        return Sample(stream=stream.name, seq=entry["seq"], values=values)

    def _value(self, name: str, text: str) -> str:
        """Redacted as an assignment, since only its name may tell that it is a secret."""
        lead = " ".join(re.findall(r"[\w-]+", name)[-1:]) + " = "
        both = self.shown(lead + text)
        value = both.removeprefix(lead) if both.startswith(lead) else self.shown(text)
        return cut(value, _LONGEST_VALUE)

    def _raised(self, number: int, entry: Entry) -> str:
        names = entry.get("names") or self._plan["probes"][number].get("names") or []
        words = [word.strip("'") for word in entry["error"].split()[:40]]
        close = [name for word in words for name in get_close_matches(word, names, 1, 0.75)]
        names = list(dict.fromkeys([*close, *names]))
        hint = f" (in scope: {listed(names, _MOST_NAMES)})" if names else ""
        return f"its condition raised {shortened(self.shown(entry['error']), 200)}{hint}"

    def _unplaced(self, number: int, probe: Probe) -> str | None:
        file = next((each for each in self._plan["files"] if number in each["probes"]), None)
        if file is None or self._plan["probes"][number].get("unplaced"):
            return f"{probe.path}:{probe.line} cannot be probed"
        if why := next((each["why"] for each in self._told("unplaced") if each["probe"] == number), None):
            return f"it could not be placed at {probe.path}:{probe.line}: {why}"
        if any(each["file"] == file["path"] for each in self._told("bypassed")):
            return f"{probe.path} was loaded in a way that leaves probes out"
        if copy := self._copy_of(file, probe.path):
            return f"the command ran {copy}, a copy of {probe.path}, which has no probes"
        if file["path"] in self._loaded:
            return None
        if any(each["file"] == file["path"] for each in self._told("read")):
            return f"{probe.path} was read by a tool that Sleuth cannot add probes through, and was never loaded"
        # Another file shows that probes do get into this command's code.
        if any(each["path"] in self._loaded for each in self._plan["files"] if each["language"] == file["language"]):
            self.notes.append(f"{probe.path} was never loaded.")
            return None
        return f"no {file['language']} process that Sleuth could enter loaded {probe.path}"

    def _copy_of(self, file: Entry, path: str) -> str | None:
        """A namesake that is one of the project's own files is no copy, unless it ran in place of this one."""
        real, root = Path(file["path"]), self._repository.root
        module = _module_path(real)
        for each in {each["file"]: each for each in self._told("namesake")}.values():
            other = Path(each["file"])
            inner = other.relative_to(root).as_posix() if other.is_relative_to(root) else None
            is_loaded = file["path"] in self._loaded
            if other.name != real.name or (is_loaded and inner and self._repository.has(inner)):
                continue
            modules = each.get("modules", ())
            has_its_name = (module in modules and ("/" in module or not is_loaded)) or any(
                "/" in name and f"/{path}".endswith(f"/{name}") for name in modules
            )
            if has_its_name or _has_content(other, self._repository.read_bytes(path)):
                return inner or str(other)
        return None

    def _told(self, kind: str) -> list[Entry]:
        return [each for each in self._notices if each.get("kind") == kind]


def _module_path(file: Path) -> str:
    top = next((each for each in file.parents if not (each / "__init__.py").exists()), file.parent)
    return file.relative_to(top).as_posix()


def _has_content(file: Path, content: bytes | None) -> bool:
    try:
        return file.stat().st_size == len(content or b"") and file.read_bytes() == content
    except OSError:
        return False

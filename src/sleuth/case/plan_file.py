"""Reads a plan as people write it, in TOML."""

import io
import posixpath
import re
import shlex
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sleuth.case.plan import CONTROL, Hypothesis, Observation, Plan, Refusal
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.reading.whole_text import whole_text
from sleuth.telemetry.model import Level, level_named
from sleuth.untrusted_toml import parse_toml

MAX_BYTES = 256 * 1024
MOST_ROWS = 100

_NAME = re.compile(r"\w[\w.-]{0,59}")
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
_PLACE = re.compile(r"(.+):([1-9][0-9]{0,7})")
_PROBE, _QUERY, _CHANGE = ("at", "when", "capture"), ("tag", "text", "level", "where"), ("set", "unset", "flag")
_ROW = ("mechanism", "present", "absent", "confounds", "parent")


def read_plan(content: bytes, name: str, repository: Repository) -> tuple[Plan, list[Refusal]]:
    """What could be understood, and what is wrong with the rest. Raises for a file that is no TOML."""
    if len(content) > MAX_BYTES:
        raise SleuthError("input-too-large", f"'{name}' is over {MAX_BYTES // 1024} kB.", "Give the plan's TOML file.")
    try:
        table = _table(whole_text(name, io.BytesIO(content), MAX_BYTES, "Give the plan's TOML file."))
    except ValueError as error:
        remedy = "Correct it, or start from what 'sleuth case draft' writes."
        raise SleuthError("bad-plan", f"'{name}' cannot be read as a plan. {error}", remedy) from None
    reader = _Reader(repository)
    return reader.plan(table), reader.refusals


def _table(text: str) -> Mapping[str, Any]:
    """A plan that was pasted from a page or a chat may have a fence around it, and spaces that only look like ones."""
    try:
        return parse_toml(text)
    except ValueError:
        return parse_toml(_FENCE.sub("", re.sub(r"\r\n?", "\n", text)).replace("\xa0", " "))


class _Reader:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.refusals: list[Refusal] = []

    def plan(self, table: Mapping[str, Any]) -> Plan:
        self._check_keys("plan", table, (CONTROL, "observations", "hypotheses"))
        observations = {name: self._observation(name, each) for name, each in self._rows(table, "observations")}
        hypotheses = {name: self._hypothesis(name, each) for name, each in self._rows(table, "hypotheses")}
        control = table.get(CONTROL)
        if isinstance(control, dict) or (isinstance(control, str) and ":" in control):
            if CONTROL in observations:
                self._refuse(CONTROL, "an observation has this name too; rename it")
            observations[CONTROL] = self._observation(
                CONTROL, control if isinstance(control, dict) else {"at": control}
            )
            return Plan(control=CONTROL, observations=observations, hypotheses=hypotheses)
        return Plan(
            control=self._text("plan", table, CONTROL) or None, observations=observations, hypotheses=hypotheses
        )

    def _rows(self, table: Mapping[str, Any], key: str) -> Iterable[tuple[str, Mapping[str, Any]]]:
        rows = table.get(key, {})
        if not isinstance(rows, dict) or len(rows) > MOST_ROWS:
            self._refuse("plan", f"write at most {MOST_ROWS} {key}, each under a heading such as [{key}.NAME]")
            return
        for name, row in rows.items():
            if isinstance(row, dict) and _NAME.fullmatch(name):
                yield name, row
            else:
                self._refuse(name[:60], f"write it as [{key}.NAME], with a name of letters, digits, '_', '-' and '.'")

    def _hypothesis(self, name: str, row: Mapping[str, Any]) -> Hypothesis:
        self._check_keys(name, row, _ROW)
        return Hypothesis(
            mechanism=" ".join((self._text(name, row, "mechanism") or "").split()),
            present=self._texts(name, row, "present"),
            absent=self._texts(name, row, "absent"),
            confounds=self._texts(name, row, "confounds"),
            parent=self._text(name, row, "parent"),
        )

    def _observation(self, name: str, row: Mapping[str, Any]) -> Observation:
        self._check_keys(name, row, (*_PROBE, *_QUERY, *_CHANGE, "outcome"))
        if any(key in row for key in (*_CHANGE, "outcome")):
            return self._change(name, row)
        path, line = self._place(name, row)
        tag, text, level, when = (self._text(name, row, key) for key in ("tag", "text", "level", "when"))
        where = self._pairs(name, row, "where")
        if (tag or text or level or where) and (when is not None or ("at" in row and not tag)):
            advice = "send the value with diag, and match it as in `where = { is_stale = true }`"
            self._refuse(name, f"a query of the sink cannot test a `when`, or a place without a `tag`; {advice}")
        elif when == "":
            self._refuse(name, "its `when` is empty; write a condition, or leave it out to see if the line is reached")
        if level and not level_named(level):
            self._refuse(name, f"its `level` must be one of {', '.join(Level)}")
        if not (tag or text or level or where or "at" in row):
            self._refuse(name, 'it says nothing to observe; give `at = "FILE:LINE"`, a `tag` or a change')
        capture = self._texts(name, row, "capture")
        return Observation(
            path=path, line=line, when=when, capture=capture, tag=tag, text=text, level=level, where=where
        )

    def _change(self, name: str, row: Mapping[str, Any]) -> Observation:
        changes = [*self._pairs(name, row, "set").items(), *((each, None) for each in self._texts(name, row, "unset"))]
        try:
            flag = tuple(shlex.split(self._text(name, row, "flag") or ""))
        except ValueError:
            flag = ()
        outcome = self._text(name, row, "outcome")
        if len(changes) + bool(flag) != 1 or any(key in row for key in (*_PROBE, *_QUERY)):
            self._refuse(name, "it must change exactly one thing, by `set`, `unset` or `flag`, and do nothing else")
        elif outcome not in ("passes", "fails"):
            self._refuse(name, 'it must predict the changed run: `outcome = "passes"` or "fails"')
        elif changes and not re.fullmatch(r"[^=\0]+", changes[0][0]):
            self._refuse(name, "that is no name of a variable")
        variable, value = changes[0] if changes else (None, None)
        return Observation(variable=variable, value=value, flag=flag, passes=outcome != "fails")

    def _place(self, name: str, row: Mapping[str, Any]) -> tuple[str | None, int | None]:
        at = self._text(name, row, "at")
        found = _PLACE.fullmatch(at or "")
        if found is None:
            if at is not None:
                self._refuse(name, 'its place must be "FILE:LINE"')
            return None, None
        root, path = self._repository.root, posixpath.normpath(found[1].replace("\\", "/"))
        is_inside = Path(path).is_relative_to(root)
        return Path(path).relative_to(root).as_posix() if is_inside else path, int(found[2])

    def _text(self, name: str, row: Mapping[str, Any], key: str) -> str | None:
        value = row.get(key)
        if value is None or (isinstance(value, str) and "\0" not in value):
            return value and value.strip()
        self._refuse(name, f"its `{key}` must be text, in quotes")
        return None

    def _texts(self, name: str, row: Mapping[str, Any], key: str) -> tuple[str, ...]:
        values = row.get(key, [])
        values = [values] if isinstance(values, str) else values
        if isinstance(values, list) and all(isinstance(each, str) for each in values):
            return tuple(dict.fromkeys(filter(None, (each.strip() for each in values))))
        self._refuse(name, f'its `{key}` must be a list of texts, as in ["a", "b"]')
        return ()

    def _pairs(self, name: str, row: Mapping[str, Any], key: str) -> dict[str, str]:
        pairs = row.get(key, {})
        if isinstance(pairs, dict) and all(isinstance(each, str | int | float) for each in pairs.values()):
            return {key: str(each).lower() if isinstance(each, bool) else str(each) for key, each in pairs.items()}
        self._refuse(name, f'its `{key}` must be a table, as in {{ "a.name" = "value" }}')
        return {}

    def _check_keys(self, name: str, row: Mapping[str, Any], known: tuple[str, ...]) -> None:
        """A misspelt key would silently drop a prediction."""
        for key in (each for each in row if each not in known):
            near = get_close_matches(key, known, 1)
            hint = f"did you mean `{near[0]}`?" if near else f"it takes {', '.join(known)}"
            hint = "`control` belongs at the top, before any heading" if key == CONTROL else hint
            self._refuse(name, f"`{key[:60]}` is not known here; {hint}")

    def _refuse(self, row: str, problem: str) -> None:
        self.refusals.append(Refusal(row, problem))

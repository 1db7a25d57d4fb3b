"""Claude Code's account of a shell command. This is all that runs after most commands, so it imports little."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sleuth.workflows.hook.shell_line import folder_of_failure

AFTER_FAILURE, AFTER_SUCCESS = "PostToolUseFailure", "PostToolUse"

_MOST_COMMAND_CHARS = 200_000
_STATUS = re.compile(r"\AExit code \d++\r?\n?")
_CUT = re.compile(r"\.\.\. \[\d++ (?:characters|lines) truncated\] \.\.\.")
_TROUBLE = ("fail", "error", "exception", "panic", "fatal", "not ok", "traceback")


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    event: str
    output: str
    """Not yet redacted."""
    folder: str
    """Where the program ran."""
    cwd: str
    """Where the agent's shell stands now."""
    listener: str
    """Names the conversation. A subagent has one of its own, and has not heard what its parent has."""


def read_call(content: bytes) -> Call | None:
    """None unless it tells of a program that ran and may have failed."""
    try:
        event = json.loads(content)
    except (ValueError, RecursionError):
        return None
    name, output = _text(event, "hook_event_name"), _output(event)
    if not output.strip() or _text(event, "tool_name") != "Bash":
        return None
    cwd = Path(_text(event, "cwd")).absolute()
    line = _text(event.get("tool_input"), "command")[:_MOST_COMMAND_CHARS]
    folder = folder_of_failure(line, cwd, failed=name == AFTER_FAILURE)
    if folder is None or not folder.is_dir() or not _may_hold_failure(output):
        return None
    listener = f"{_text(event, 'session_id')} {_text(event, 'agent_id')}"
    return Call(event=name, output=output, folder=str(folder.resolve()), cwd=str(cwd.resolve()), listener=listener)


def _output(event: Any) -> str:
    name = _text(event, "hook_event_name")
    if name == AFTER_FAILURE and not event.get("is_interrupt"):
        return _CUT.sub("\n", _STATUS.sub("", _text(event, "error")))
    response = event.get("tool_response") if name == AFTER_SUCCESS else None
    if not isinstance(response, dict) or response.get("interrupted"):
        return ""
    output = f"{_text(response, 'stdout')}\n{_text(response, 'stderr')}"
    lowered = output.lower()
    return _CUT.sub("\n", output) if any(word in lowered for word in _TROUBLE) else ""


def _may_hold_failure(output: str) -> bool:
    from sleuth.failure.inert import inert
    from sleuth.reading import own_section
    from sleuth.reading.formats import FORMATS

    text = inert(output)
    return not own_section.is_in(text) and any(cue in text for each in FORMATS for cue in each.cues)


def _text(fields: Any, name: str) -> str:
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else ""

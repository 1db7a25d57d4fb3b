"""Takes a model's answer out of its wrappings: the API's envelope, its thoughts, prose and fences."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sleuth.errors import SleuthError
from sleuth.telemetry.remote.server import Server
from sleuth.telemetry.remote.transport import Reply

MAX_CHARACTERS = 64_000

_MOST_FALSE_STARTS = 200
_THINKING = re.compile(r"\s*<(?:think|thinking|reasoning)>")
_THOUGHT_END = re.compile(r"</(?:think|thinking|reasoning)>")
# Some chat templates open the thought themselves, so that the answer holds only its end.
_LONE_THOUGHT_END = re.compile(r"^</think>$", re.MULTILINE)
_OBJECT_START = re.compile(r'\{\s*+"')
_STRING_OR_LAST_COMMA = re.compile(r'("(?>[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
_ESCAPE = re.compile(r'(\\["\\/nrt]|\\u[0-9a-fA-F]{4}|\\[bf])|\\')


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    """Untrusted, and not fit to be shown."""
    is_cut: bool
    """The model did not finish it."""


def answer_in(reply: Reply, server: Server) -> Answer:
    remedy = "Check that --model-url is the base of an OpenAI-compatible API."
    document = reply.document()
    if document is None:
        raise SleuthError("bad-reply", f"The reply of {server.name} is not a JSON object.", remedy)
    try:
        choice = document["choices"][0]
        content = choice["message"].get("content") or choice["message"].get("refusal") or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    except (LookupError, TypeError, AttributeError):
        raise SleuthError("bad-reply", f"The reply of {server.name} is not a chat completion.", remedy) from None
    text = _without_thoughts(text.replace("\r\n", "\n"))
    return Answer(text[:MAX_CHARACTERS], choice.get("finish_reason") == "length" or len(text) > MAX_CHARACTERS)


def objects_in(text: str) -> Iterator[dict[str, Any]]:
    """The outermost whole JSON objects. Raw line ends in strings, last commas and stray backslashes are forgiven."""
    decoder, position = json.JSONDecoder(strict=False), 0
    text = text[first.start() :] if (first := _OBJECT_START.search(text)) else ""
    text = _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or "", _ESCAPE.sub(lambda found: found[1] or r"\\", text))
    for _ in range(_MOST_FALSE_STARTS):
        if not (start := _OBJECT_START.search(text, position)):
            return
        try:
            found, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.end()
        else:
            yield found


def _without_thoughts(text: str) -> str:
    """A thought may hold drafts that the model then discarded."""
    if _THINKING.match(text):
        return text[end.end() :] if (end := _THOUGHT_END.search(text)) else ""
    return _LONE_THOUGHT_END.split(text, maxsplit=1)[-1]

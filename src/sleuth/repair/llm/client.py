"""Asks the model, and keeps an account of what was sent."""

import socket
import ssl
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sleuth.errors import SleuthError
from sleuth.failure.redaction import Redactor
from sleuth.locate.budget import CHARS_PER_TOKEN
from sleuth.phrasing import counted, shortened
from sleuth.repair.llm import endpoint
from sleuth.repair.llm.answers import Answer, answer_in
from sleuth.repair.llm.veil import Veil
from sleuth.telemetry.remote.transport import Conversation, Reply, is_loopback

MAX_REPLY_BYTES = 1024**2
REPLY_TOKENS = 4000
FEWEST_TOKENS = 200

_SECONDS_BETWEEN_WORDS = 15
_MOST_OBJECTIONS = 8
_BEFORE_SENDING = (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)
# Code takes more tokens than the estimate of four characters each.
_DENSITY = 1.6
# The transport's own remedies name flags of other commands.
_REMEDIES = {
    "server-timeout": "Use a quicker model, or allow more time.",
    "reply-too-large": "Check that the address is a model's.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    subject: str
    """What is asked for, as in "patches"."""
    instructions: str
    briefing: Callable[[int], str]
    """The diagnosis, in at most so many tokens."""
    schema: Mapping[str, Any]
    earlier: str = ""
    objections: Sequence[str] = ()
    """For a second try: what was wrong with the earlier answer."""


class Model:
    """Making one sends nothing. `notes` are sentences for the report, fit to be shown."""

    def __init__(
        self,
        url: str,
        name: str | None,
        redactor: Redactor,
        *,
        seconds_left: Callable[[], float],
        say: Callable[[str], None],
    ) -> None:
        self._server, self._paths = endpoint.endpoint(url, redactor)
        if name is not None and not (name.strip() and name.isprintable()):
            raise SleuthError("bad-argument", "--model is not a name.", "Leave it out to use the server's first model.")
        self.name = name
        self.veil = Veil(redactor)
        self.notes: list[str] = []
        self.reply_tokens = REPLY_TOKENS
        self._seconds_left, self._say = seconds_left, say
        self._most_tokens: int | None = None
        self._rejected: set[str] = set()
        self._sent: list[int] = []

    def ask(self, question: Question, budget_tokens: int) -> Answer | None:
        """None if there is no answer; the last note then says why. Only Ctrl-C raises."""
        self._sent = []
        try:
            return self._answer(question, budget_tokens)
        except SleuthError as error:
            trouble = f"{error.message[0].upper()}{error.message[1:]} {_REMEDIES.get(error.code, error.remedy)}"
        finally:
            self._account(question)
        self.notes.append(trouble)
        return None

    def shown(self, text: str, limit: int = 300) -> str:
        """Anything that holds the model's words, on one line and fit for a report."""
        key = self._server.headers.get("authorization", "").rpartition(" ")[2]
        server = self._server if len(key) >= endpoint.SHORTEST_REAL_KEY else replace(self._server, headers={})
        return shortened(server.safe(text[:20_000]), limit)

    def _answer(self, question: Question, budget: int) -> Answer:
        self.name = self.name or self._first_model()
        self._say(f"Asking {self.shown(self.name, 80)} at {endpoint.host_of(self._server)} for {question.subject}.")
        has_shrunk = False
        while True:
            messages = self._messages(question, max(FEWEST_TOKENS, min(budget, self._most_tokens or budget)))
            reply = self._request("/chat/completions", self._body(messages, question.schema))
            if endpoint.is_too_long(reply):
                if has_shrunk:
                    raise endpoint.refusal(reply, self._server)
                has_shrunk = True
                self._shrink(question, len(messages[1]["content"]), endpoint.context_in(reply))
            elif reply.status == 200 and not (reply.document() or {}).get("error"):
                answer = answer_in(reply, self._server)
                return replace(answer, text=self._server.redactor.recall(answer.text))
            elif not self._drop_a_parameter(reply):
                raise endpoint.refusal(reply, self._server)

    def _first_model(self) -> str:
        reply = self._request("/models")
        if reply.status != 200 and not endpoint.is_elsewhere(reply):
            raise endpoint.refusal(reply, self._server)
        rows = (reply.document() or {}).get("data")
        for row in rows if isinstance(rows, list) else ():
            if isinstance(row, dict) and isinstance(name := row.get("id"), str) and name:
                return name
        remedy = "Check that --model-url is the base of an OpenAI-compatible API, or name a model with --model."
        raise SleuthError("no-model", f"{self._server.name} lists no models (HTTP {reply.status}).", remedy)

    def _messages(self, question: Question, budget: int) -> list[dict[str, str]]:
        again = []
        if question.objections:
            room = budget * CHARS_PER_TOKEN // 4
            faults = "".join(f"- {self.shown(each)}\n" for each in question.objections[:_MOST_OBJECTIONS])
            again = [
                ("assistant", self.veil.text(question.earlier)[:room] or "(nothing)"),
                ("user", f"That was refused:\n{faults[:room]}\nAnswer again, in full, with the JSON alone."),
            ]
        left = budget - sum(len(text) for _, text in again) // CHARS_PER_TOKEN
        turns = [("system", question.instructions), ("user", question.briefing(left)), *again]
        return [{"role": role, "content": self.veil.text(text)} for role, text in turns]

    def _body(self, messages: list[dict[str, str]], schema: Mapping[str, Any]) -> dict[str, Any]:
        if "system" in self._rejected:
            joined = f"{messages[0]['content']}\n\n{messages[1]['content']}"
            messages = [{"role": "user", "content": joined}, *messages[2:]]
        optional = {
            "temperature": 0,
            "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens": self.reply_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        kept = {name: value for name, value in optional.items() if name not in self._rejected}
        return {"model": self.name, "messages": messages, "stream": False, **kept}

    def _drop_a_parameter(self, reply: Reply) -> bool:
        """Servers differ in what they take. One that does not say what it dislikes most often means the schema."""
        said = endpoint.complaint(reply).lower()
        about_the_schema = any(word in said for word in ("response_format", "schema", "grammar"))
        is_bad_request = reply.status in (400, 422)
        named = ["response_format"] * about_the_schema
        named += [name for name in ("max_tokens", "temperature", "system") if name in said and is_bad_request]
        named += ["response_format"] * is_bad_request
        name = next((each for each in named if each not in self._rejected), None)
        if name is None or not (is_bad_request or reply.status in (200, 500, 501)):
            return False
        self._rejected.add(name)
        return True

    def _shrink(self, question: Question, characters: int, context: int | None) -> None:
        self.reply_tokens = min(self.reply_tokens, context // 3 if context else REPLY_TOKENS // 4)
        self._most_tokens = characters // CHARS_PER_TOKEN // 2
        if context:
            fitting = (context - self.reply_tokens) / _DENSITY - len(question.instructions) / CHARS_PER_TOKEN
            self._most_tokens = min(characters // CHARS_PER_TOKEN, int(fitting))
        self._most_tokens = max(FEWEST_TOKENS, self._most_tokens)
        self.notes.append(
            f"The model's context was too small, so the diagnosis was cut to {counted(self._most_tokens, 'token')}."
        )

    def _request(self, route: str, body: Mapping[str, Any] | None = None) -> Reply:
        for path in self._paths:
            reply = self._once(path + route, body)
            if not endpoint.is_elsewhere(reply):
                self._paths = [path]
                break
        return reply

    def _once(self, path: str, body: Mapping[str, Any] | None) -> Reply:
        seconds = round(min(self._seconds_left(), endpoint.MAX_SECONDS), 1)
        if seconds <= 0:
            raise SleuthError("out-of-time", "No time was left to ask the model.", "Allow more time.")
        said_at = 0

        def waiting(activity: str, done: int, total: int | None) -> None:
            nonlocal said_at
            if done >= said_at + _SECONDS_BETWEEN_WORDS:
                said_at = done
                self._say(f"Waiting for the model: {done} s of at most {total} s.")

        if body:
            self._sent.append(sum(len(each["content"]) for each in body["messages"]))
        try:
            return Conversation(replace(self._server, timeout=seconds), waiting, MAX_REPLY_BYTES).send(path, body)
        except SleuthError as error:
            if body and isinstance(getattr(error.__context__, "reason", None), _BEFORE_SENDING):
                self._sent.pop()
            raise

    def _account(self, question: Question) -> None:
        if not self._sent:
            return
        base, files = self._server.base, self.veil.take_quoted()
        is_exposed = base.startswith("http:") and not is_loopback(base)
        self.notes.append(
            f"Asked {self.shown(self.name or '', 80)} at {endpoint.host_of(self._server)} for {question.subject}"
            f"{' again' if question.objections else ''}: sent the redacted diagnosis"
            f"{f', with code from {self.shown(files, 600)}' if files else ''}"
            f" ({counted(sum(self._sent), 'character')} in {counted(len(self._sent), 'request')}"
            f"{', not encrypted' if is_exposed else ''})."
        )

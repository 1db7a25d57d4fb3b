"""The statements of a JavaScript or TypeScript test."""

import re
from collections.abc import Callable
from enum import StrEnum

from sleuth.repair.regression.calls import Seam, Value
from sleuth.repair.regression.command import Command
from sleuth.repair.regression.draft import Body, Code, Group, Style, Unwritable, between, relative
from sleuth.repair.regression.naming import history_of

_SHORT = 30
"""A longer argument gets a variable."""
_NAME = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
_ROUNDED = re.compile(r"-?\d+\.\d{9,}")
_PYTHON_ONLY = re.compile(r"\(\?[P#>(a-zA-Z]|\\[AZ]|[*+?}]\+")


class Checks(StrEnum):
    EXPECT = "expect"
    ASSERT = "assert"


class BodyWriter:
    """`use` imports a module's member, or its default for None, under the name given, and tells how to spell it."""

    def __init__(
        self, use: Callable[[str, str | None, str], str], style: Style, checks: Checks, end: str, taken: set[str]
    ) -> None:
        self._use, self._style, self._checks, self._end = use, style, checks, end
        self.body = Body(taken)
        self.is_async = False

    def of_call(self, seam: Seam, specifier: str) -> None:
        call, facts = seam.after, seam.facts
        callee = self._use(specifier, None if call.module == "default" else call.name, call.name)
        if history := history_of(seam, "throw", lambda value: str(self.value(value))):
            self.body.add(f"// {history}")
        items, subjects = [], {}
        for each in call.arguments:
            code = self.value(each.value)
            if each.parameter and (len(str(code)) > _SHORT or any(fact.subject == each.parameter for fact in facts)):
                code = subjects[each.parameter] = self._hold(each.parameter, code)
            items.append(code)
        if subjects:
            self.body.add("")
        self.is_async = "async" in call.flags
        made = Group(f"{callee}(", items, ")", hugs=True)
        awaited = between("await " * self.is_async, made)
        if call.raised:
            self._throws(made, call.raised.name)
        elif len(facts) == 1 and not facts[0].subject and len(str(awaited)) < self._style.width // 2:
            self._equal(str(awaited), facts[0].value)
        elif not facts and not self.is_async and self._checks is Checks.EXPECT:
            self._add(between(f"{self._expect}(() => ", made, ").not.toThrow()"))
        elif not facts:
            self._add(awaited if self._checks is Checks.EXPECT else self._never_throws(made))
        else:
            if any(not each.subject for each in facts):
                subjects[""] = self._hold("result", awaited)
            else:
                self._add(awaited)
            self.body.add("")
            for fact in facts:
                self._equal(subjects[fact.subject], fact.value)

    def of_command(self, command: Command, folder: str, *, is_esm: bool) -> None:
        """`folder` is the test's own."""
        text = self.text

        def located(path: str) -> str:
            if is_esm:
                convert = self._use("node:url", "fileURLToPath", "fileURLToPath")
                return f"{convert}(new URL({text(relative(path, folder))}, import.meta.url))"
            return f"{self._use('node:path', 'join', 'join')}(__dirname, {text(relative(path, folder))})"

        options: list[Code] = [f"cwd: {located(command.folder)}"]
        if command.env:
            pairs = (f"{self._key(name)}: {text(value)}" for name, value in command.env.items())
            options.append(Group("env: {", ["...process.env", *pairs], "}", " "))
        options += [f"input: {text(command.stdin)}"] if command.stdin else []
        options += [f"encoding: {text('utf8')}", f"timeout: {command.seconds}_000"]
        program = "process.execPath" if command.interpreter == "node" else text(command.words[0])
        given: list[Code] = [
            program,
            Group("[", [text(each) for each in command.words[1:]], "]"),
            Group("{", options, "}", " "),
        ]
        spawn = self._use("node:child_process", "spawnSync", "spawnSync")
        done = self._hold("done", Group(f"{spawn}(", given, ")", hugs=True))
        output = self._hold("output", f"{done}.stdout + {done}.stderr")
        self.body.add("")
        if command.checks_status and self._checks is Checks.ASSERT:
            self._add(f"{self._assert}.strictEqual({done}.status, 0, {output})")
        elif command.checks_status:
            # Jest's `expect` takes no message, and a failure should show what the program said.
            self._add(f"{self._expect}({done}.status === 0 ? {text('ok')} : {output}).toBe({text('ok')})")
        for pattern, is_wanted in ((command.fails_if, False), (command.passes_if, True)):
            if pattern is not None:
                self._match(output, pattern, is_wanted)
        if command.expected is not None:
            lines = r".trimEnd().split(/\r?\n/)"
            wanted: Code = Group("[", [text(each) for each in command.expected.rstrip().split("\n")], "]")
            if command.expected_file:
                read = f"{self._use('node:fs', 'readFileSync', 'readFileSync')}("
                wanted = (
                    self._hold("expected", Group(read, [located(command.expected_file), text("utf8")], ")")) + lines
                )
            self._compare(f"{done}.stdout{lines}", wanted, is_deep=True)

    def text(self, text: str) -> str:
        return self._style.quoted(text, lambda letter: f"\\u{{{ord(letter):x}}}")

    def value(self, value: Value) -> Code:
        kind, content, *more = value
        if kind == "text":
            return self.text(content)
        if kind == "list":
            return Group("[", [self.value(each) for each in content], "]")
        if kind == "dict":
            return Group("{", [between(f"{self._key(key[1])}: ", self.value(each)) for key, each in content], "}", " ")
        if kind == "make":
            return Group(f"new {more[0]}(", [self.value(each) for _, each in more[1]], ")", hugs=True)
        return str(content)

    @property
    def _assert(self) -> str:
        return self._use("node:assert/strict", None, "assert")

    @property
    def _expect(self) -> str:
        return self._use("", "expect", "expect")

    def _key(self, name: str) -> str:
        return name if _NAME.fullmatch(name) else self.text(name)

    def _add(self, code: Code) -> None:
        self.body.add(between("", code, self._end))

    def _hold(self, wanted: str, code: Code) -> str:
        name = self.body.variable(wanted)
        self._add(between(f"const {name} = ", code))
        return name

    def _never_throws(self, call: Code) -> Code:
        if self.is_async:
            return between(f"await {self._assert}.doesNotReject(", call, ")")
        return between(f"{self._assert}.doesNotThrow(() => ", call, ")")

    def _throws(self, call: Code, name: str) -> None:
        named = f"{{ name: {self.text(name)} }}"
        if self._checks is Checks.ASSERT:
            lead = f"await {self._assert}.rejects(" if self.is_async else f"{self._assert}.throws(() => "
            self._add(between(lead, call, f", {named})"))
        elif self.is_async:
            self._add(between(f"await {self._expect}(", call, f").rejects.toMatchObject({named})"))
        else:
            self._add(between(f"{self._expect}(() => ", call, f").toThrow({self._expect}.objectContaining({named}))"))

    def _equal(self, actual: str, value: Value) -> None:
        if value[0] == "code" and _ROUNDED.fullmatch(value[1]) and self._checks is Checks.EXPECT:
            self._add(f"{self._expect}({actual}).toBeCloseTo({value[1]}, 8)")
        else:
            self._compare(actual, self.value(value), is_deep=value[0] not in ("code", "text"))

    def _compare(self, actual: str, expected: Code, *, is_deep: bool) -> None:
        if self._checks is Checks.EXPECT:
            opening, items = f"{self._expect}({actual}).{'toEqual' if is_deep else 'toBe'}(", [expected]
        else:
            opening, items = f"{self._assert}.{'deepStrictEqual' if is_deep else 'strictEqual'}(", [actual, expected]
        self._add(Group(opening, items, ")", hugs=True))

    def _match(self, output: str, pattern: str, is_wanted: bool) -> None:
        source, flags = pattern.removeprefix("(?i)"), "i" * pattern.startswith("(?i)")
        if _PYTHON_ONLY.search(re.sub(r"\\[^AZ]", "x", source)) or not source.isprintable() or not source:
            raise Unwritable("the pattern cannot be written in JavaScript")
        escaped = re.sub(r"\\.|/", lambda found: "\\/" if found[0] == "/" else found[0], source)
        literal = f"/{escaped}/{flags}{'m' if re.search(r'[$^]', source) else ''}"
        if self._checks is Checks.EXPECT:
            self._add(f"{self._expect}({output}){'' if is_wanted else '.not'}.toMatch({literal})")
        else:
            self._add(f"{self._assert}.{'match' if is_wanted else 'doesNotMatch'}({output}, {literal})")

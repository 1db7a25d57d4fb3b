"""The statements of a Python test."""

import re
from collections.abc import Sequence
from typing import Any

from sleuth.repair.regression.calls import Fact, RecordedCall, Seam, Value
from sleuth.repair.regression.command import Command
from sleuth.repair.regression.draft import Body, Code, Group, Style, between
from sleuth.repair.regression.naming import history_of, snake_case
from sleuth.repair.regression.python.names import Names

_SHORT = 30
"""A longer argument gets a variable."""
_ROUNDED = re.compile(r"-?\d+\.\d{9,}(?:e-?\d+)?")


class BodyWriter:
    """`to_root` is the number of folders between the test's file and the repository's root."""

    def __init__(self, names: Names, style: Style, *, is_unittest: bool, to_root: int) -> None:
        self._names, self._style, self._is_unittest, self._to_root = names, style, is_unittest, to_root
        self.body = Body(names.taken)
        self._held: set[str] = set()

    def of_call(self, seam: Seam, *modules: str) -> None:
        """`modules` offer the function too."""
        call, body, facts = seam.after, self.body, seam.facts
        if history := history_of(seam, "raise", lambda value: str(self.value(value))):
            body.add(f"# {history}")
        start = len(body.statements)
        code, subjects = self._call(call, {each.subject for each in facts}, modules)
        if len(body.statements) > start:
            body.add("")
        if call.raised:
            kind = self._names.of(call.raised.module, call.raised.name)
            raises = "self.assertRaises" if self._is_unittest else f"{self._names.module('pytest')}.raises"
            body.add(f"with {raises}({kind}):")
            body.add(code, 1)
        elif len(facts) == 1 and not facts[0].subject and len(f"{code}{self._size(facts[0])}") < self._room:
            self._assert(_attribute(str(code), facts[0].attribute), facts[0].value)
        else:
            subjects[""] = body.variable("result")
            body.add(between(f"{subjects['']} = ", code) if any(not each.subject for each in facts) else code)
            if facts:
                body.add("")
            for fact in facts:
                self._assert(_attribute(subjects[fact.subject], fact.attribute), fact.value)

    def of_command(self, command: Command) -> None:
        body, names, text = self.body, self._names, self.text
        root, done = body.variable("root"), body.variable("done")
        words: list[Code] = [text(each) for each in command.words]
        if command.interpreter == "python":
            words[0] = f"{names.module('sys')}.executable"
        body.add(f"{root} = {self.folder_above(self._to_root)}")
        options: list[Code] = [f"cwd={root} / {text(command.folder)}" if command.folder else f"cwd={root}"]
        if command.env:
            pairs = (f"{text(name)}: {text(value)}" for name, value in command.env.items())
            options.append(Group("env={", [f"**{names.module('os')}.environ", *pairs], "}"))
        options.append(f"input={text(command.stdin or '')}")
        options += ["capture_output=True", f"encoding={text('utf-8')}", f"timeout={command.seconds}"]
        body.add(Group(f"{done} = {names.module('subprocess')}.run(", [Group("[", words, "]"), *options], ")"))
        output = body.variable("output")
        body.add(f"{output} = {done}.stdout + {done}.stderr")
        body.add("")
        if command.checks_status and self._is_unittest:
            body.add(f"self.assertEqual({done}.returncode, 0, {output})")
        elif command.checks_status:
            body.add(f"assert {done}.returncode == 0, {output}")
        self._match(command, output)
        if command.expected is not None:
            actual, strip = f"{done}.stdout.rstrip({text(chr(10))})", f".rstrip({text(chr(10))})"
            if command.expected_file:
                wanted = body.variable("expected")
                body.add(f"{wanted} = ({root} / {text(command.expected_file)}).read_text({text('utf-8-sig')})")
                self._equal(actual, wanted + strip)
            else:
                lines = [text(each) for each in command.expected.split("\n")]
                self._equal(f"{actual}.split({text(chr(10))})", Group("[", lines, "]"))

    def folder_above(self, count: int) -> str:
        up = f"parents[{count}]" if count else "parent"
        return f"{self._names.of('pathlib', 'Path')}(__file__).resolve().{up}"

    def text(self, text: str) -> str:
        return self._style.quoted(text, lambda letter: ascii(letter)[1:-1])

    def value(self, value: Value, name: str | None = None) -> Code:
        """An object with a history gets statements of its own, and then stands for its variable."""
        kind, content, *more = value
        if kind == "code":
            return str(content)
        if kind in ("text", "bytes"):
            literal = self.text(content)
            return literal if kind == "text" else "b" + literal.encode("ascii", "backslashreplace").decode()
        if kind == "name":
            return self._names.of(content, more[0])
        if kind == "dict":
            return Group("{", [between(f"{self.value(key)}: ", self.value(each)) for key, each in content], "}")
        if kind == "make":
            return self._made(content, more[0], more[1], more[2], name)
        items = [self.value(each) for each in content]
        if kind == "tuple" and len(items) == 1:
            return f"({items[0]},)"
        brackets = {"list": "[]", "tuple": "()", "set": "{}"}[kind]
        return "set()" if kind == "set" and not items else Group(brackets[0], items, brackets[1])

    @property
    def _room(self) -> int:
        return self._style.width - (30 if self._is_unittest else 16)

    def _size(self, fact: Fact) -> str:
        return f"{fact.attribute}{self.value(fact.value)}"

    def _made(self, module: str, name: str, arguments: list[Any], steps: list[Any], variable: str | None) -> Code:
        code = Group(f"{self._names.of(module, name)}(", self._arguments(arguments), ")")
        if not steps:
            return code
        held = self._hold(variable or snake_case(name.rpartition(".")[2]), code)
        for kind, member, given in steps:
            if kind == "call":
                self.body.add(Group(f"{held}.{member}(", self._arguments(given), ")"))
            else:
                self.body.add(between(f"{held}.{member} = ", self.value(given)))
        return held

    def _arguments(self, arguments: Sequence[Any]) -> list[Code]:
        return [between(f"{keyword}=" if keyword else "", self.value(value)) for keyword, value, *_ in arguments]

    def _hold(self, wanted: str, code: Code) -> str:
        if isinstance(code, str) and code in self._held:
            return code
        name = self.body.variable(wanted)
        self.body.add(between(f"{name} = ", code))
        self._held.add(name)
        return name

    def _call(self, call: RecordedCall, asserted: set[str], modules: Sequence[str]) -> tuple[Code, dict[str, str]]:
        subjects = {}
        if call.receiver:
            owner, _, member = call.name.rpartition(".")
            wanted = snake_case(owner.rpartition(".")[2])
            subjects["self"] = self._hold(wanted, self.value(call.receiver, wanted))
            callee = f"{subjects['self']}.{member}"
        else:
            callee = self._names.of(call.module, call.title, *modules)
        items = []
        for each in call.arguments:
            code = self.value(each.value, each.parameter)
            if each.parameter and (each.parameter in asserted or len(str(code)) > _SHORT):
                code = subjects[each.parameter] = self._hold(each.parameter, code)
            items.append(between(f"{each.keyword}=" if each.keyword else "", code))
        code = callee if call.kind == "property" else Group(f"{callee}(", items, ")")
        if "async" in call.flags:
            code = between(f"{self._names.module('asyncio')}.run(", code, ")")
        return (between("list(", code, ")") if "generator" in call.flags else code), subjects

    def _assert(self, actual: str, value: Value) -> None:
        literal = value[1] if value[0] == "code" else ""
        if literal in ("None", "True", "False"):
            check = f"self.assertIsNone({actual})" if literal == "None" else f"self.assertIs({actual}, {literal})"
            self.body.add(check if self._is_unittest else f"assert {actual} is {literal}")
        elif _ROUNDED.fullmatch(literal) and self._is_unittest:
            self.body.add(f"self.assertAlmostEqual({actual}, {literal})")
        elif _ROUNDED.fullmatch(literal):
            self._equal(actual, f"{self._names.module('pytest')}.approx({literal})")
        else:
            self._equal(actual, self.value(value))

    def _equal(self, actual: str, expected: Code) -> None:
        if self._is_unittest:
            self.body.add(Group("self.assertEqual(", [actual, expected], ")"))
        else:
            self.body.add(between(f"assert {actual} == ", expected))

    def _match(self, command: Command, output: str) -> None:
        for pattern, is_wanted in ((command.fails_if, False), (command.passes_if, True)):
            if pattern is None:
                continue
            is_literal = re.fullmatch(r"[\w :,=<>@#%&~'\"/!;-]+", pattern)
            source = self._pattern(f"(?m){pattern}" if re.search(r"(?<![\[\\])[$^]", pattern) else pattern)
            if self._is_unittest:
                check = f"self.assert{'' if is_wanted else 'Not'}{'In' if is_literal else 'Regex'}("
                self.body.add(Group(check, [source, output] if is_literal else [output, source], ")"))
            elif is_literal:
                self.body.add(f"assert {source} {'in' if is_wanted else 'not in'} {output}")
            else:
                search = f"{self._names.module('re')}.search({source}, {output})"
                self.body.add(f"assert {'' if is_wanted else 'not '}{search}, {output}")

    def _pattern(self, pattern: str) -> str:
        quote = self._style.quote
        is_raw = "\\" in pattern and quote not in pattern and pattern.isprintable() and not pattern.endswith("\\")
        return f"r{quote}{pattern}{quote}" if is_raw else self.text(pattern)


def _attribute(code: str, attribute: str) -> str:
    return f"{code}.{attribute}" if attribute else code

"""A Go test that runs the command."""

import json
import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from sleuth.codebase.repository import Repository
from sleuth.repair.regression import draft
from sleuth.repair.regression.calls import Seam
from sleuth.repair.regression.command import Command
from sleuth.repair.regression.draft import Draft, Style, numbered, relative
from sleuth.repair.regression.naming import pascal_case

_PACKAGES = {"os": "os", "exec": "os/exec", "regexp": "regexp", "strings": "strings", "testing": "testing"}


class GoAuthor:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def of_call(self, seam: Seam) -> Iterator[Draft]:
        """Calls are not recorded in Go."""
        return iter(())

    def of_command(self, command: Command) -> Iterator[Draft]:
        """It goes beside the fixed file, since `go test` runs a cached test again only when its own package changes."""
        repository, folder = self._repository, posixpath.dirname(command.source)
        package = re.search(r"^package (\w+)", repository.text(command.source), re.MULTILINE)
        tests = (each for each in repository.files if each.endswith("_test.go") and posixpath.dirname(each) == folder)
        taken = "\n".join(map(repository.text, tests))
        name = next(each for each in numbered(f"Test{pascal_case(command.title)}", "") if f"func {each}(" not in taken)
        paths = (posixpath.join(folder, f"{each}_test.go") for each in islice(numbered("regression"), 999))
        path = next(each for each in paths if not (repository.root / each).exists())
        function = [f"func {name}(t *testing.T) {{", *(f"\t{line}" for line in _statements(command, folder)), "}"]
        code = re.sub(r'"(?>\\.|[^"\\])*+"', "", "\n".join(function))
        imports = sorted(f'\t"{each}"' for short, each in _PACKAGES.items() if re.search(rf"\b{short}\.", code))
        lines = [f"package {package[1] if package else 'main'}", "", "import (", *imports, ")", "", *function]
        style = Style(quote='"', indent="\t", width=120, newline=draft.newline_of(repository, command.source))
        home = draft.home_of(repository, command.source, "go.mod")
        inner = relative(folder, home)
        words = ("go", "test", "-count=1", "-v", "-run", f"^{name}$", inner if inner == "." else f"./{inner}")
        yield Draft(edit=draft.created(path, lines, style), name=name, folder=home, command=words)


def _statements(command: Command, folder: str) -> Iterator[str]:
    yield f"cmd := exec.Command({', '.join(map(_text, command.words))})"
    if command.folder != folder:
        yield f"cmd.Dir = {_text(relative(command.folder, folder))}"
    if command.env:
        yield f"cmd.Env = append(os.Environ(), {', '.join(_text(f'{k}={v}') for k, v in command.env.items())})"
    if command.stdin:
        yield f"cmd.Stdin = strings.NewReader({_text(command.stdin)})"
    yield "var stdout, stderr strings.Builder"
    yield "cmd.Stdout, cmd.Stderr = &stdout, &stderr"
    if command.is_judged_by_status:
        yield from _unless("err := cmd.Run(); err != nil", 't.Fatalf("%v\\n%s%s", err, &stdout, &stderr)')
    else:
        yield from _unless("err := cmd.Run(); cmd.ProcessState == nil", "t.Fatal(err)")
        yield "output := stdout.String() + stderr.String()"
    for pattern, sign, word in ((command.fails_if, "", "wrong"), (command.passes_if, "!", "unexpected")):
        if pattern is not None:
            matches = f"{sign}regexp.MustCompile({_text(f'(?m){pattern}')}).MatchString(output)"
            yield from _unless(matches, f't.Errorf("{word} output:\\n%s", output)')
    if command.expected is None:
        return
    if command.expected_file:
        yield f"expected, err := os.ReadFile({_text(relative(command.expected_file, folder))})"
        yield from _unless("err != nil", "t.Fatal(err)")
        yield 'want := strings.TrimRight(strings.ReplaceAll(string(expected), "\\r\\n", "\\n"), "\\n")'
    else:
        yield f"want := {_text(command.expected)}"
    yield from _unless(
        'got := strings.TrimRight(stdout.String(), "\\n"); got != want', 't.Errorf("got:\\n%s\\nwant:\\n%s", got, want)'
    )


def _unless(condition: str, complaint: str) -> tuple[str, ...]:
    return f"if {condition} {{", f"\t{complaint}", "}"


def _text(text: str) -> str:
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)

"""The adapters for JavaScript and TypeScript: Vitest, Jest, `node --test` and a lone script."""

import re
from collections.abc import Sequence

from sleuth.trials.runners.contract import Runner, Site
from sleuth.trials.runners.javascript.script import NodeTest, Script
from sleuth.trials.runners.javascript.suites import Jest, Vitest
from sleuth.trials.runners.launchers import Launch, launches_across

_SCRIPT = re.compile(r"[^-].*\.[cm]?[jt]sx?")
_ENTRY = re.compile(r"(?:^|[/\\])(?:\.bin[/\\](vitest|jest)|(vitest)\.mjs|bin[/\\](jest)(?:\.js)?)$")
_INTERACTIVE = "--watch --watchAll --watch-all --inspect --inspect-brk --inspectBrk --inspect-wait --ui --standalone"
_RUNS_NO_TESTS = "-h --help -v --version --clearCache --clear-cache --init"
_OTHER_MODES = {
    "vitest": f"{_INTERACTIVE} {_RUNS_NO_TESTS} -w --merge-reports --mergeReports --listTags --list-tags".split(),
    "jest": f"{_INTERACTIVE} {_RUNS_NO_TESTS} --listTests --list-tests --showConfig --show-config".split(),
}
_OTHER_VITEST_COMMANDS = ("watch", "dev", "bench", "list", "init", "typecheck", "complete")


def recognize(command: Sequence[str], launch: Launch, site: Site) -> Runner | None:
    launches = launches_across(launch, site) or [launch]
    adapters = set(map(_adapter, launches))
    adapter = adapters.pop() if len(adapters) == 1 else None
    if adapter is Vitest or adapter is Jest:
        return adapter(command, site, across_packages=len(launches) > 1)
    return adapter(command, site) if adapter else None


def _adapter(launch: Launch) -> type[Runner] | None:
    name, arguments = launch.name.partition("@")[0], launch.program[1:]
    if name in ("node", "tsx", "ts-node"):
        entry = next(((at, found) for at, word in enumerate(arguments) if (found := _ENTRY.search(word))), None)
        if entry is None and "--test" in arguments:
            return None if any(word.startswith(("--watch", "--inspect")) for word in arguments) else NodeTest
        if entry is None:
            return Script if any(map(_SCRIPT.fullmatch, arguments)) else None
        at, name = entry[0], "".join(entry[1].groups(""))
        arguments = (*arguments[at + 1 :], *(word for word in arguments[:at] if word.startswith("--inspect")))
    if name not in _OTHER_MODES or not _only_runs_tests(name, arguments):
        return None
    return Vitest if name == "vitest" else Jest


def _only_runs_tests(name: str, arguments: Sequence[str]) -> bool:
    if name == "vitest" and arguments and arguments[0] in _OTHER_VITEST_COMMANDS:
        return False
    for word, following in zip(arguments, (*arguments[1:], ""), strict=False):
        option, _, value = word.partition("=")
        if option in _OTHER_MODES[name] and (value or following) != "false":
            return False
    return True

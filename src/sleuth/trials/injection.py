"""Gets code of `injected/` into every Python and Node process that a command starts, through their variables."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

INJECTED = Path(__file__).resolve().parents[1] / "injected"

_HOOKS = "_SLEUTH_HOOKS"


@dataclass(frozen=True, slots=True, kw_only=True)
class Injection:
    python: str | None = None
    """A module under `injected/python` whose `install` is called at start-up."""
    node: str | None = None
    """A file under `injected/node` that is required first."""

    def variables(self, base: Mapping[str, str]) -> dict[str, str]:
        """To be laid over `base`."""
        found = {name: lead + base[name] if base.get(name) else lead[:-1] for name, lead in self._leads().items()}
        return found | ({_HOOKS: f"{base.get(_HOOKS, '')} {self.python}".strip()} if self.python else {})

    def word(self, word: str) -> str:
        """An argument such as `PYTHONPATH=src`, made to keep the injection. Any other is taken for a shell line."""
        for name, lead in self._leads().items():
            if re.fullmatch(rf"{name}=\S*(?: --\S+)*", word):
                return word.replace("=", f"={lead}", 1)
        return self.line(word)

    def line(self, line: str) -> str:
        for name, lead in self._leads().items():
            line = re.sub(rf"(?<![\w$]){name}=", f"{name}={shlex.quote(lead)}".replace("\\", r"\\"), line)
        return line

    def _leads(self) -> dict[str, str]:
        leads = {"PYTHONPATH": f"{INJECTED / 'python' / 'hooks'}{os.pathsep}"} if self.python else {}
        if self.node:
            leads["NODE_OPTIONS"] = (
                f"--require {json.dumps((INJECTED / 'node' / self.node).as_posix(), ensure_ascii=False)} "
            )
        return leads

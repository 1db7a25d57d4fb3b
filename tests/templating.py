"""Small programs that really fail, and what the templates propose for them."""

import importlib
import runpy
import subprocess
import sys
import traceback
import warnings
from dataclasses import replace

from support import read_text, require, write

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Value
from sleuth.repair.clues import Clues
from sleuth.repair.proposal import contents
from sleuth.repair.templates import proposals


class Program:
    """Its last file is the one that is run. `told` is what a test runner would add to the failure."""

    def __init__(self, root, files, **told):
        self.root, self.entry = write(root.resolve(), files), list(files)[-1]
        self.repository = Repository(self.root)
        self.repository.files = tuple(sorted(files))
        output, values = self.run()
        assert output, "the program does not fail"
        failures = tuple(replace(each, **told) for each in read_text(output, self.repository).failures)
        self.clues = Clues(repository=self.repository, symptom="", failures=failures, values=values)
        self.proposals = list(proposals(self.clues))

    def run(self):
        """What it printed of its failure, and the variables in its frames."""
        if not self.entry.endswith(".py"):
            done = subprocess.run([require("node"), self.entry], cwd=self.root, capture_output=True, timeout=60)
            return done.stderr if done.returncode else b"", ()
        path, modules = sys.path[:], set(sys.modules)
        sys.path.insert(0, str(self.root))
        writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        importlib.invalidate_caches()
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._run_python()
        finally:
            sys.path[:], sys.dont_write_bytecode = path, writes
            for name in set(sys.modules) - modules:
                if str(self.root) in str(vars(sys.modules[name]).get("__file__")):
                    del sys.modules[name]

    def _run_python(self):
        try:
            runpy.run_path(str(self.root / self.entry))
        except Exception as error:
            return "".join(traceback.format_exception(error)), tuple(self._values(error))
        return "", ()

    def _values(self, error):
        for frame, line in traceback.walk_tb(error.__traceback__):
            path = frame.f_code.co_filename.removeprefix(f"{self.root}/")
            if self.repository.has(path) and frame.f_code.co_name != "<module>":
                for name, value in frame.f_locals.items():
                    yield Value(test=None, path=path, line=line, function="", name=name, text=repr(value))

    def edited(self, proposal):
        return contents(proposal.edits, self.repository)

    def passes_with(self, proposal):
        edited = self.edited(proposal)
        originals = {path: (self.root / path).read_bytes() for path in edited}
        write(self.root, edited)
        try:
            return not self.run()[0]
        finally:
            write(self.root, originals)

    def giving(self, code):
        """The first proposal after which a file holds `code`."""
        wanted = code if isinstance(code, bytes) else code.encode()
        found = [each for each in self.proposals if any(wanted in text for text in self.edited(each).values())]
        assert found, [each.title for each in self.proposals]
        return found[0]

"""Runs a command with injected probes, in this process."""

import re
from dataclasses import replace

from support import users_variables

from sleuth.codebase.repository import Repository
from sleuth.probes.injected import harvest, probed, problems
from sleuth.probes.model import Probe
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe


def at(root, path, mark, when=None, *capture):
    """A probe, named `mark`, on the line that ends in the comment `mark`."""
    lines = (root / path).read_text(encoding="utf-8-sig").split("\n")
    (line,) = (number for number, text in enumerate(lines, 1) if re.search(rf"(?:#|//) {mark}$", text))
    return Probe(name=mark, path=path, line=line, when=when, capture=capture)


def observe(root, probes, *command, env=None, **options):
    """The harvest, and what the command printed. With no probes, it runs as it is."""
    repository = Repository(root)
    assert problems(probes, repository) == {}
    with Lab.opened(repository, Conditions()) as lab:
        variables = {**lab.site.env, **users_variables(), "PYTHONDONTWRITEBYTECODE": "", **(env or {})}
        site = replace(lab.site, cwd=root, env=variables)
        bench = lab.bench(Recipe(command=tuple(map(str, command)), **options), site)
        trial = lab.run(
            bench, lambda folder: probed(bench.runner.whole(folder, measure=False), probes, site, folder, "r")
        )
        finished = trial.record.finished
        return harvest(trial, probes, site, lab.redactor), (finished.stdout + finished.stderr).decode()


def counts(found):
    """Times reached and held for each probe, or its error."""
    return {name: each.error or (each.reached, each.held) for name, each in found.sightings.items()}


def values(found, name):
    return [list(each.values.values()) for each in found.sightings[name].samples]

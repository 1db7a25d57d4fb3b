"""The technique that a case suggests beside its next step, and how often its experiment runs."""

from dataclasses import replace

import pytest
from support import commit

from sleuth.case.entries import Applied, Diagnosed, Reclassified
from sleuth.case.experiment import Experiment
from sleuth.case.plan import Plan
from sleuth.codebase.repository import Repository
from sleuth.triage.model import Shape
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.opening import Framing, open_case


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commit(tmp_path, "Start", {"check.sh": "true\n"})
    commit(tmp_path, "Break", {"check.sh": "echo error: no; exit 1\n"})
    open_case("mine", Repository(tmp_path), Framing(repeat=2), Recipe(command=("sh", "check.sh")), Conditions())
    return Folder("mine", Repository(tmp_path))


def test_env_is_suggested_only_once_a_place_is_known_where_it_works(folder):
    folder.journal.append(Reclassified(failure_class="configuration", reason="it names a variable"))
    assert folder.report().shortcut.command.startswith("sleuth bisect")
    folder.journal.append(replace(folder.read().last(Diagnosed), compounds=(f"{Shape.ENVIRONMENT_GHOST}: only in CI",)))
    assert folder.report().shortcut.command.startswith("sleuth env")


def test_a_technique_that_found_nothing_is_suggested_again_only_for_another_failure(folder):
    same = folder.read().reproduction
    folder.journal.append(Applied(technique="bisect", summary="No.", runs=4, is_this_failure=True), same)
    assert folder.report().shortcut is None
    folder.journal.append(replace(same, marks=("another",)))
    assert folder.report().shortcut.command.startswith("sleuth bisect")


def test_repeat_counts_runs_whether_they_fail_or_not(folder):
    with Lab.opened(folder.repository, Conditions()) as lab:
        experiment = Experiment(lab, Recipe(command=("true",)), folder.read(), Plan(hypotheses={}, observations={}), 3)
        experiment.run()
    assert [each.failed for each in experiment.runs] == [False] * 3

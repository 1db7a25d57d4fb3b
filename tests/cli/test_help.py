"""The commands as one whole: their examples, and flags that mean the same in each."""

from collections import defaultdict

import click
import pytest
from command_lines import parsed, refusal, sleuth_lines
from generators import command_reference

from sleuth.case.entries import Gate, Topic
from sleuth.triage.model import FailureClass
from sleuth.workflows.case import choices

COMMANDS = dict(command_reference.commands())
RUNNABLE = {
    name: each for name, each in COMMANDS.items() if not isinstance(each, click.Group) or each.invoke_without_command
}


def flags(command):
    return {flag: option for option in command_reference.options_of(command) for flag in option.opts}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_has_an_example_of_its_command_and_every_example_parses(name):
    paragraphs, examples = command_reference.help_of(COMMANDS[name])
    lines = list(sleuth_lines("\n".join(examples)))
    assert paragraphs
    assert [(each, why) for each in lines if (why := refusal(each))] == []
    assert any(f"{parsed(each)[0]} ".startswith(f"{name} ") for each in lines)
    assert [flag for flag, option in flags(COMMANDS[name]).items() if not option.help] == []


@pytest.mark.parametrize(
    "line",
    [
        "pytest 2>&1 | sleuth diagnose --formt json",
        "$ X=1 sleuth case shwo total  # a comment",
        'eval "$(sleuth completion csh)"',
        "      - run: sleuth logs errors --limit many > out",
        "sleuth logs eror",
        "sleuth hook --quiet",
    ],
)
def test_a_wrong_example_is_noticed(line):
    (args,) = sleuth_lines(line)
    assert refusal(args)


def test_every_command_about_a_project_takes_repo_and_every_one_with_a_result_json():
    def without(flag):
        return {name for name, each in RUNNABLE.items() if flag not in flags(each)}

    assert without("--repo") == {"completion"}
    # These print a protocol of their own.
    assert without("--json") == without("--format") == {"completion", "hook", "mcp"}


def test_a_flag_is_written_the_same_way_everywhere():
    forms = defaultdict(set)
    for command in COMMANDS.values():
        for flag, option in flags(command).items():
            forms[flag].add((*option.opts, option.metavar, option.type.name))
    assert {flag: each for flag, each in forms.items() if len(each) > 1} == {}


def test_the_choices_that_the_fronts_offer_are_those_of_the_enums():
    assert [gate for gates in choices.GATES.values() for gate in gates] == list(Gate)
    assert set(choices.CLASSES) == set(FailureClass)
    assert set(choices.TOPICS) == set(Topic)


def test_only_the_commands_that_print_a_diagnosis_take_the_formats_for_ci():
    def taking(format_):
        formats = {name: flags(each).get("--format") for name, each in RUNNABLE.items()}
        return {name for name, option in formats.items() if option and format_ in option.type.choices}

    assert taking("sarif") == taking("github") == {"diagnose", "run", "debug", "logs diagnose"}
    assert taking("html") == taking("markdown") == taking("sarif") | {"case show", "case report"}


@pytest.mark.parametrize(
    ("words", "wanted"),
    [("--json", True), ("--format json", True), ("--json --format text", True), ("--format text", False), ("", False)],
)
def test_format_json_is_json_for_the_commands_with_one_short_report(words, wanted):
    assert parsed(["doctor", *words.split()])[1]["as_json"] is wanted


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("run --timeout 90", 90),
        ("run --timeout 1e3", 1000),
        ("run --timeout 1h30m", 5400),
        ("run --slower-than 250ms", 0.25),
        ("flaky --time-budget 15m", 900),
        ("flaky --time-budget .5", 0.5),
        ("daemon --idle 45", 45),
        ("daemon --idle 2h", 120),
        ("sink --prune-days 12h", 0.5),
    ],
)
def test_a_length_of_time_may_have_units_and_without_them_is_in_the_flags_own(line, value):
    args = line.split()
    assert parsed(args)[1][args[1][2:].replace("-", "_")] == pytest.approx(value)


@pytest.mark.parametrize("text", ["soon", "", "1h30", "5x", "m", "-1", "nan", "-5m"])
def test_what_is_no_length_of_time_is_refused(text):
    assert "is not a time" in refusal(["flaky", "--time-budget", text])

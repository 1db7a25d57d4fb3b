import json
import re

import click
import pytest
from jsonschema import Draft202012Validator
from support import ROOT

from sleuth.cli.main import cli
from sleuth.errors import SleuthError
from sleuth.mcp.arguments import RECIPE
from sleuth.mcp.catalogue import TOOLS
from sleuth.mcp.results import output_schema
from sleuth.mcp.tool import Effect

OPERANDS = {"command", "files", "file", "name", "text", "id", "class", "stages"}
OWN = {"time_budget", "symptom", "view"}


def flags_of(tool, mode):
    words = {"technique": [mode], "case_step": ["case", mode]}.get(tool, [*tool.split("_"), mode])
    command = cli
    for word in (each for each in words if each not in ("", "events")):
        command = command.get_command(click.Context(command), word)
    return {name.lstrip("-").replace("-", "_"): each for each in command.params for name in each.opts}


@pytest.mark.parametrize("tool", [each for each in TOOLS.values() if each.name != "more"], ids=lambda each: each.name)
def test_arguments_are_named_as_the_flags_are(tool):
    properties = tool.input_schema()["properties"]
    for mode, names in tool.takes.items():
        flags = flags_of(tool.name, mode)
        for name in set(names.replace("!", "").split()) - OPERANDS - OWN:
            assert flags[name].multiple == (properties[name]["type"] == "array"), name
            offered = properties[name].get("items", properties[name]).get("enum")
            assert set(getattr(flags[name].type, "choices", ())) <= set(offered or ()), name


def test_the_schemas_are_valid_and_small():
    for tool in TOOLS.values():
        Draft202012Validator.check_schema(tool.input_schema())
        Draft202012Validator.check_schema(output_schema(tool.always, tool.sometimes))
    assert sum(len(json.dumps(each.input_schema()) + each.description) for each in TOOLS.values()) < 32_000


def test_only_tools_that_run_take_a_program_and_none_edits_or_sends():
    for tool in TOOLS.values():
        names = set(tool.input_schema()["properties"])
        assert not names & {"apply", "model_url", "jaeger", "semantic"}
        assert tool.effect is Effect.RUNS or not names & {*RECIPE.split(), "suite", "case", "when", "file", "output"}


def test_the_manual_has_every_tool_and_mode():
    manual = (ROOT / "docs" / "mcp.md").read_text()
    for tool in TOOLS.values():
        row = re.search(rf"^\| `{tool.name}` \|.*", manual, re.MULTILINE)[0]
        assert row.endswith("| Yes |") == (tool.effect is Effect.RUNS)
        assert all(f"`{mode}`" in row for mode in tool.takes if mode)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("run", {"command": "pytest -x"}, "`command` must be of type array. `command`: The words to run"),
        ("run", {"command": ["a", 1]}, "`command[1]` must be of type string."),
        ("run", {"command": ["a\0"]}, "NUL"),
        ("run", {"--fails-if": "x"}, "Did you mean `fails_if`?"),
        ("run", {"repeat": 0}, "`repeat` must be 1 or more."),
        ("run", {"timeout": float("nan")}, "not a number"),
        ("technique", {}, "needs `technique`. Give one of: bisect"),
        ("technique", {"technique": "flaky", "memory": True}, "technique flaky does not take `memory`."),
        ("technique", {"technique": "reduce"}, "technique reduce needs `file`."),
        ("logs", {"view": "all"}, "must be one of events, errors"),
        ("probes_watch", {"stages": [{"at": "a.py:1"}], "command": ["x"]}, "`stages[0]` needs at, capture."),
    ],
)
def test_a_bad_argument_is_named_with_its_remedy(tool, arguments, said):
    with pytest.raises(SleuthError) as raised:
        TOOLS[tool].checked(arguments)
    assert raised.value.code == "bad-argument" and said in str(raised.value)


def test_what_a_model_fills_in_for_nothing_is_not_given():
    filled = {"technique": "flaky", "memory": False, "files": [], "fails_if": "", "good": None, "repeat": 5.0}
    mode, given = TOOLS["technique"].checked(filled)
    assert (mode, json.dumps(given)) == ("flaky", '{"repeat": 5}')

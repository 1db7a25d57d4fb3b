"""The skill follows the Agent Skills specification, and what it teaches works."""

import re
import shlex

import click
import yaml
from preloaded import sleuth
from support import write

from sleuth.cli.main import cli
from sleuth.workflows.setup.merging import SKILL, with_skill

TEXT = SKILL.read_text()
SHOP = """
TABLE, CACHE = {}, {}


def rate(tier):
    CACHE.setdefault(tier, TABLE.get(tier, 0))
    return CACHE[tier]


def total(price, tier):
    percent = rate(tier)
    return price - price * percent // 100


banner = f"Save {rate('gold')}%"
TABLE.update(gold=10, basic=0)
assert total(200, "gold") == 180, "no discount for gold"
"""


def commands():
    lines = re.findall(r"^ *(sleuth .*)|`(sleuth [^`]*)`", TEXT, re.MULTILINE)
    return [shlex.split(own_line or inline, comments=True)[1:] for own_line, inline in lines]


def test_its_header_is_as_the_specification_asks_and_it_is_short():
    start, header, body = with_skill("").text.split("---\n", 2)
    fields = yaml.safe_load(header)
    assert (start, set(fields), fields["name"]) == ("", {"name", "description", "compatibility"}, "sleuth")
    assert len(fields["description"]) <= 1024
    assert len(fields["compatibility"]) <= 500
    assert len(body) < 5000


def test_every_command_and_flag_exists():
    flags = set()
    assert len(commands()) > 10
    for words in commands():
        command = cli
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command
        command.make_context("sleuth", words)
        flags.update(flag for each in command.params for flag in each.opts)
    assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", TEXT)) <= flags


def test_its_plan_passes_the_gate_and_finds_the_cause(tmp_path):
    write(tmp_path, {"shop.py": SHOP, "plan.toml": re.search(r"```toml\n(.*?)```", TEXT, re.DOTALL)[1]})
    steps = [words for words in commands() if words[1] in ("open", "plan", "test") and "--spec" not in words]
    assert len(steps) == 3
    for words in steps:
        done = sleuth(*words, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    assert b"H2 is confirmed, and every rival is excluded" in done.stdout

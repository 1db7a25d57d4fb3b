import os

import pytest
from jsonschema import validate
from support import commit

from sleuth.mcp.bounds import Bounds
from sleuth.mcp.catalogue import TOOLS
from sleuth.mcp.results import output_schema
from sleuth.mcp.work import perform
from sleuth.mcp.worker import Request
from sleuth.progress import silent

SHOP = """
    RATES = {"VIP": 10}


    def discount(coupon):
        return RATES[coupon]


    print(discount("vip"))
"""


@pytest.fixture
def shop(tmp_path):
    root = tmp_path.resolve() / "shop"
    commit(root, "Start", {"shop.py": SHOP.replace("[coupon]", "[coupon.upper()]")})
    commit(root, "Drop upper()", {"shop.py": SHOP})
    return root


@pytest.fixture
def trace():
    lines = ['  File "shop.py", line 5, in discount', "    return RATES[coupon]", "KeyError: 'vip'"]
    return "\n".join(["Traceback (most recent call last):", *lines])


@pytest.fixture
def call(shop, monkeypatch):
    """A tool's work in this process, between the checks of its two schemas."""
    monkeypatch.chdir(shop)
    monkeypatch.setenv("PWD", os.environ.get("PWD", ""))

    def called(tool, /, **arguments):
        mode, given = TOOLS[tool].checked(arguments)
        Bounds([shop]).check(shop, given)
        fields = perform(Request(tool, mode, str(shop), {"time_budget": 120, **given}), silent, print)
        validate(fields, output_schema(TOOLS[tool].always, TOOLS[tool].sometimes))
        return fields

    return called

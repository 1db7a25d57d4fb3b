"""The manual's worked example of a case, and the commands on it."""

import json
import re
import sys

from preloaded import sleuth
from support import ROOT, write

BLOCKS = dict(re.findall(r"```(python|toml|sh|text)\n(.*?)```", (ROOT / "docs" / "cases.md").read_text(), re.DOTALL))
SHOP, PLAN = BLOCKS["python"], BLOCKS["toml"]
FIXED = SHOP.replace("TABLE.update(gold=10, basic=0)", "TABLE.update(gold=10, basic=0); CACHE.clear()")
RUN = ("--", sys.executable, "shop.py")
RIGHT = {"H1": "FALSIFIED", "H2": "CONFIRMED", "H3": "FALSIFIED"}
VOID = dict.fromkeys(RIGHT, "VOID")
BY_HAND = """
    control = { tag = "control", at = "shop.py:13" }
    [observations.stale]
    tag = "rate"
    where = { is_stale = true }
    [observations.zero_in_table]
    tag = "rate"
    where = { table = 0 }
    [observations.rate_arrives]
    tag = "rate"
    where = { used = 10 }
""" + PLAN[PLAN.index("[hypotheses.H1]") :]


class Shop:
    def __init__(self, root):
        self.root = root

    def __call__(self, action, *words, env=None):
        done = sleuth("case", action, "--json", "gold", *words, cwd=self.root, env=env)
        self.status, report = done.returncode, json.loads(done.stdout)
        assert report.get("error", {}).get("code") != "internal-error", done.stderr.decode()
        return report

    def text(self, action, *words):
        return sleuth("case", action, "gold", *words, cwd=self.root).stdout.decode()

    def plan(self, text=PLAN, *words):
        write(self.root, {"plan.toml": text})
        return self("plan", "plan.toml", *words)

    def ready(self, code=SHOP, plan=PLAN):
        write(self.root, {"shop.py": code})
        assert self("open", *RUN)["reproduced"]
        assert not self.plan(plan)["refusals"]
        return self

"""The model's hypotheses, from a scripted server."""

import shlex

import pytest
from carts import UNITTEST
from debugging import investigate, results, steps
from model_servers import completion
from remote_servers import scripted
from support import write

CODE = 'RATES = {"VIP": 2}\n\n\ndef rate(coupon):\n    found = RATES.get(coupon)\n    return found\n'
TESTS = "import unittest, rates\nclass T(unittest.TestCase):\n    def test(self): self.assertTrue(rates.rate('vip'))\n"
CONDITIONS = {"unknown": "coupon.upper() not in RATES", "cased": "coupon.upper() in RATES", "empty": "not RATES"}
PLAN = {
    "control": "rates.py:5",
    "observations": [{"name": name, "at": "rates.py:6", "when": when} for name, when in CONDITIONS.items()],
    "hypotheses": [
        {
            "name": name.title(),
            "mechanism": f"The coupon is surely {name}.",
            "present": [name],
            "absent": [each for each in CONDITIONS if each != name],
            "confounds": [each.title() for each in CONDITIONS if each != name],
        }
        for name in CONDITIONS
    ],
}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path, {"rates.py": CODE, "test_rates.py": TESTS})


def test_a_plan_passes_the_gate_waits_for_leave_and_gets_computed_verdicts(root):
    def asked(model, **more):
        return investigate(root, *UNITTEST, model_url=url, model=model, **more)

    reply = {**PLAN, "hypotheses": PLAN["hypotheses"][:1]}
    with scripted(lambda _: completion(reply)) as (url, requests):
        found = asked("careless", allows_conditions=True)
        assert "refused" in steps(found)["hypotheses"]["summary"]
        assert found["level"] < 3 and steps(found)["hypotheses"]["runs"] == 0

        reply = PLAN
        found = asked("tiny")
        assert all(f"rates.py:6: {each}" in found["screen"] for each in CONDITIONS.values())
        assert found["level"] < 3 and found["runs"] == 0
        assert shlex.split(found["next"]["command"])[:3] == ["sleuth", "case", "plan"]

        found, count = asked("tiny", allows_conditions=True), len(requests)
        assert results(found)["hypotheses"] == "found" and "surely cased" in found["summary"]
        assert "Unknown FALSIFIED, Cased CONFIRMED, Empty FALSIFIED" in steps(found)["hypotheses"]["summary"]
        again = asked("tiny", allows_conditions=True)
        assert (again["summary"], again["runs"], len(requests)) == (found["summary"], 0, count)

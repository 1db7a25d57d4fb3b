"""A scripted OpenAI-compatible server, the replies of a real one, and a small project to ask about."""

import json
from contextlib import contextmanager
from pathlib import Path

from remote_servers import scripted
from support import write

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.failure.redaction import Redactor
from sleuth.locate.budget import Suspect
from sleuth.locate.model import Confidence
from sleuth.repair.clues import Clues
from sleuth.repair.llm import Model

PRICING = """\
RATES = {"VIP": 0.20, "STAFF": 0.30}


def discount(coupon):
    if coupon is None:
        return 0
    return RATES[coupon]
"""
SHOP = {
    "shop/pricing.py": PRICING,
    "tests/test_cart.py": 'from shop.pricing import discount\n\n\ndef test_coupon():\n    assert discount("vip")\n',
}
FAILURE = Failure(
    language="python",
    kind=Kind.TEST,
    error_type="KeyError",
    message="'vip'",
    test="tests/test_cart.py::test_coupon",
    test_file="tests/test_cart.py",
    frames=(Frame(path="shop/pricing.py", line=7, function="discount"), Frame(path="tests/test_cart.py", line=5)),
)


def recorded(check):
    """What llama.cpp's server answered in a check of benchmarks/model_protocol.py."""
    replies = json.loads((Path(__file__).parent / "repair/llm/llama-cpp.json").read_text())
    return [(status, body.encode()) for status, body in replies[check]]


def suspect(path, start, end, line=None):
    place = {"path": path, "start": start, "end": end, "line": line or end}
    return Suspect(**place, symbol=None, confidence=Confidence.HIGH, reason="r", code=(), omitted_lines=0, signals=())


def shop(root, files=None, **fields):
    defaults = {"symptom": "KeyError", "failures": (FAILURE,), "suspects": (suspect("shop/pricing.py", 4, 7),)}
    return Clues(repository=Repository(write(root, SHOP | (files or {}))), **(defaults | fields))


def completion(content, finish="stop"):
    text = json.dumps(content) if isinstance(content, dict) else content
    return 200, {"choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": text}}]}


def model_at(url, name="tiny", seconds=30):
    return Model(url, name, Redactor(), seconds_left=lambda: seconds, say=lambda _: None)


@contextmanager
def answering(*replies, name="tiny"):
    """A model, and the requests that its server got. The last reply is repeated."""
    with scripted(lambda _: replies[min(len(requests), len(replies)) - 1]) as (url, requests):
        yield model_at(url, name), requests


def body(request):
    return json.loads(request.body)


def prompt(request):
    return "\n".join(each["content"] for each in body(request)["messages"])

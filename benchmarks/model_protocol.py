"""Whether Sleuth and a running OpenAI-compatible server understand each other. It measures no model's quality.

python benchmarks/model_protocol.py --model-url URL [--model NAME] [--context N] [--reply-tokens N] [--record FILE]

Only the bundled example is sent, and nothing that comes back is run. The key is taken from SLEUTH_MODEL_KEY.
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from unittest.mock import patch

import sleuth
from sleuth.case.suggested import suggested_plan
from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.repair.clues import Clues
from sleuth.repair.llm import KEY_VARIABLE, Model, proposals
from sleuth.repair.llm.answers import answer_in, objects_in
from sleuth.repair.llm.client import REPLY_TOKENS, Question
from sleuth.repair.llm.schemas import one_of, record

EXAMPLE = Path(sleuth.__file__).with_name("example")
BUDGET = 1000
COLOUR = Question(
    subject="a colour",
    instructions='Name a colour, as {"colour": "…"}.',
    briefing=lambda _: "The sky.",
    schema=record(colour=one_of(["blue", "red"])),
)


class Recording(Model):
    def __init__(self, url, name):
        super().__init__(url, name, Redactor(), seconds_left=lambda: 600, say=lambda text: print(text, file=sys.stderr))
        self.replies = []

    def _once(self, path, body):
        self.replies.append(super()._once(path, body))
        return self.replies[-1]

    def answers(self):
        return [answer_in(each, self._server) for each in self.replies if "choices" in (each.document() or {})]


def example():
    found = sleuth.diagnose((EXAMPLE / "failure.txt").read_text(), EXAMPLE / "project")
    return Clues(
        repository=Repository(EXAMPLE / "project"),
        symptom=found.failures[0].headline(),
        failures=found.failures,
        suspects=found.suspects,
        test_failure=found.test_failure,
    )


def schema(model, _):
    answer = model.ask(COLOUR, BUDGET)
    return answer and list(objects_in(answer.text)) in ([{"colour": "blue"}], [{"colour": "red"}])


def cut_short(model, _):
    model.reply_tokens = 2
    answer = model.ask(COLOUR, BUDGET)
    return answer and answer.is_cut


def patches(model, _):
    model.notes.append(f"Patches that may be tried: {len(list(proposals(model, example(), BUDGET)))}.")
    return is_in_the_form(model, "patches")


def plan(model, _):
    model.notes.append(f"A plan passed the gate: {suggested_plan(model, example(), BUDGET).plan is not None}.")
    return is_in_the_form(model, "control")


def is_in_the_form(model, first_key):
    answers = model.answers()
    return answers and all(f'"{first_key}"' in each.text[:40] for each in answers)


def small_context(model, options):
    question = Question(
        subject=COLOUR.subject,
        instructions=COLOUR.instructions,
        briefing=lambda tokens: "sky " * tokens,
        schema=COLOUR.schema,
    )
    return model.ask(question, 2 * options.context) and any("too small" in each for each in model.notes)


def wrong_key(model, _):
    return model.ask(COLOUR, BUDGET) is None and "Check the key" in model.notes[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model-url", required=True)
    parser.add_argument("--model")
    parser.add_argument("--context", type=int, help="the server's context in tokens, to check a prompt that exceeds it")
    parser.add_argument("--reply-tokens", type=int, default=REPLY_TOKENS, help="fewer, for a slow server")
    parser.add_argument("--record", type=Path, help="write the server's replies here, as JSON")
    options = parser.parse_args()
    checks = [schema, cut_short, patches, plan]
    checks += [small_context] * bool(options.context) + [wrong_key] * bool(os.environ.get(KEY_VARIABLE))
    recorded, failed = {}, 0
    for check in checks:
        with patch.dict(os.environ, {KEY_VARIABLE: "not-the-right-one"} if check is wrong_key else {}):
            model = Recording(options.model_url, options.model)
        model.reply_tokens = options.reply_tokens
        start, is_met = time.monotonic(), check(model, options)
        failed += not is_met
        print(f"{'ok    ' if is_met else 'FAILED'} {check.__name__} ({time.monotonic() - start:.0f} s)", flush=True)
        print(*(f"         {note}" for note in model.notes), sep="\n")
        recorded[check.__name__] = [[each.status, each.body.decode(errors="replace")] for each in model.replies]
    if options.record:
        options.record.write_text(json.dumps(recorded, indent=1) + "\n")
    print(f"{len(checks) - failed} of {len(checks)} checks passed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())

"""How often triage names the labelled class, and which classes it confuses.

python benchmarks/triage.py [benchmarks/symptoms/held-out.jsonl]

Each line of the file has an `id`, a `form` (prose or output), a `class` and a `text`. Misses go to standard error.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import sleuth


def main(path: Path) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as empty:
        given = [sleuth.diagnose(case["text"], empty).triage.class_.value for case in cases]
    pairs = list(zip(cases, given, strict=True))
    misses = [(case, class_) for case, class_ in pairs if case["class"] != class_]
    for case, class_ in misses:
        print(f"{case['id']}: {case['class']} taken for {class_}: {case['text']!r}", file=sys.stderr)
    forms, missed = Counter(case["form"] for case in cases), Counter(case["form"] for case, _ in misses)
    summary = {
        "cases": len(cases),
        "right": round(100 - 100 * len(misses) / len(cases), 1),
        "right_by_form": {form: f"{count - missed[form]} of {count}" for form, count in forms.items()},
        "wrong_class": sum(class_ != "unclassified" for _, class_ in misses),
        "left_unclassified": sum(class_ == "unclassified" for _, class_ in misses),
        "confusion": dict(Counter(f"{case['class']} -> {class_}" for case, class_ in misses).most_common()),
    }
    print(json.dumps(summary, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "symptoms" / "held-out.jsonl")

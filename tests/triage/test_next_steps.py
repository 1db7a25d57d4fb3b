"""Each class's next step is the command of Sleuth that performs its technique."""

import json

import pytest
from preloaded import sleuth as run_sleuth
from preloaded import sleuth_json
from support import commit, read_text, shell, write

import sleuth
from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Observed
from sleuth.probes.watching.stages import stages_from
from sleuth.progress import silent
from sleuth.triage.handover import Handover
from sleuth.workflows.diagnoser import Diagnoser, Options

CART = '''\
def total(items, discount=(0, 1), *, tax="a, b"):
    """Adds up.

    return nothing
    """
    subtotal = sum(items)
    if not items:
        unused = 1
        return 0
    reduced: int = subtotal + discount
    return reduced
'''
WATCH = "sleuth probes watch cart.py:1 items discount tax cart.py:9 subtotal cart.py:11 subtotal reduced"
MEMORY = 'Traceback (most recent call last):\n  File "cart.py", line 6, in total\nMemoryError\n'


@pytest.fixture(autouse=True)
def in_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def technique(text, root, files=None):
    return sleuth.diagnose(text, write(root, files or {"cart.py": CART})).triage.technique


@pytest.mark.parametrize(
    ("text", "template"),
    [
        ("The total shows 12 instead of 11.", f"{WATCH} -- CMD"),
        ("Since the import we have duplicate rows behind each total.", f"{WATCH} -- CMD"),
        ("Anyone can read a total without logging in.", f"{WATCH} -- CMD"),
        ("Wrong output", "sleuth debug --fails-if REGEX -- CMD"),
        ("The job fails about 1 in 5 runs.", "sleuth flaky -- CMD"),
        ("Computing the total takes 40 seconds.", "sleuth profile -- CMD"),
        (MEMORY, "sleuth profile --memory -- CMD"),
        (MEMORY.replace("MemoryError", "IndexError: x"), "sleuth debug -- CMD"),
        ("The app crashes.", "sleuth run -- CMD"),
        ("Something is off.", "sleuth run -- CMD"),
        ("The partner's webhooks never arrive.", "sleuth boundary SENT RECEIVED"),
        ("HTTPError: 400 Client Error: Bad Request", "sleuth boundary RECORDING --schema SCHEMA"),
        ("jsonschema.exceptions.ValidationError: 'id' is required", "sleuth boundary RECORDING --schema SCHEMA"),
    ],
)
def test_without_a_command_the_line_lacks_only_that(tmp_path, text, template):
    assert technique(text, tmp_path).template == template


def test_a_language_without_a_profiler_is_timed_instead(tmp_path):
    files = {"cart.go": "package cart\n\nfunc Total() int {\n\treturn 1\n}\n"}
    step = technique("Computing the total takes 40 seconds.", tmp_path, files)
    assert step.template == "sleuth debug --slower-than SECONDS -- CMD"


@pytest.mark.parametrize(
    ("name", "code", "operands"),
    [
        (
            "a.ts",
            "export function total(rates: Map<string, Rate>, n?: number) {\n  return n;\n}\n",
            "1 rates n 2 rates n",
        ),
        ("a.js", "const total = (a, { b, c }) => {\n  const sum = a + b;\n  return sum;\n};\n", "3 sum"),
        ("a.js", "class A {\n  async total(...rows) {\n    // return 1\n    this.n = rows;\n  }\n}\n", "2 rows"),
        ("a.py", "class A:\r\n\t@cache(1)\r\n\tdef total(\r\n\t\tself,\r\n\t\tn=1,\r\n\t):\r\n\t\treturn n", "3 n 7 n"),
    ],
)
def test_the_stages_can_be_probed(tmp_path, name, code, operands):
    words = technique("total() gives 12 instead of 11.", tmp_path, {name: code}).template.split()[3:-2]
    assert " ".join(words).replace(f"{name}:", "") == operands
    assert stages_from(words, None, None, Repository(tmp_path))


def test_after_a_run_wrong_data_is_watched_and_a_crash_goes_to_debug(tmp_path):
    job = "from cart import total\nprint('total', total([4, 6], 1))\n"
    commit(tmp_path, "Start", {"cart.py": CART, "job.py": job, "crash.py": "import cart\ncart.total([1])\n"})
    step = sleuth_json("run", "--fails-if", "total 11", "--", "python3", "-S", "job.py", cwd=tmp_path)["triage"]
    line = step["technique"]["command"]
    assert line == f"{WATCH} --fails-if 'total 11' -- python3 -S job.py" and step["technique"]["template"] is None
    watched = json.loads(shell(line.replace(" -S", "").replace(" -- ", " --json -- "), tmp_path).stdout)
    assert watched["stages"][2]["rows"][0]["values"] == {"subtotal": "10", "reduced": "11"}
    crash = sleuth_json("run", "--", "python3", "-S", "crash.py", cwd=tmp_path)["triage"]
    assert crash["technique"]["command"] == "sleuth debug -- python3 -S crash.py"


def test_a_test_that_crashed_under_run_goes_to_debug(tmp_path):
    repository = Repository(write(tmp_path, {"cart.py": CART}))
    reading = read_text("test_total fails with Segmentation fault", repository)
    diagnoser = Diagnoser(repository, Options(), silent)
    found = diagnoser.diagnose(reading, observed=Observed(), handover=Handover(command=("pytest",))).test_failure
    assert (found.refusal, found.command) == ("CRASH", "sleuth debug -- pytest")


def test_the_report_leads_with_the_template_and_keeps_what_needs_no_command(tmp_path):
    write(tmp_path, {"cart.py": CART, "issue.txt": "The total shows 12 instead of 11."})
    shown = run_sleuth("diagnose", "issue.txt", cwd=tmp_path).stdout.decode()
    assert f"      {WATCH} -- CMD\n      CMD is a command that shows it. Until then: git grep" in shown


def test_a_failure_of_any_class_that_depends_on_the_place_is_offered_env(tmp_path):
    found = sleuth.diagnose("The build fails locally but passes in CI.", tmp_path).triage
    assert (found.class_, found.experiments[0].command) == ("tooling", "sleuth env --output env.json")


UNSET = MEMORY.replace("MemoryError", "    os.environ['SHOP_URL']\nKeyError: 'SHOP_URL'")


@pytest.mark.parametrize(
    "text", [UNSET, "deploy.sh: line 3: SHOP_URL: unbound variable", "The SHOP_URL env var is not set in staging."]
)
def test_a_variable_that_is_named_is_looked_up_and_nothing_is_compared(tmp_path, text):
    found = sleuth.diagnose(text, tmp_path).triage
    assert (found.class_, found.experiments) == ("configuration", ())
    assert found.technique.command.endswith(" -nIw SHOP_URL")


@pytest.mark.parametrize(
    ("text", "class_", "is_compared"),
    [
        ("sqlite3.OperationalError: no such table: orders", "configuration", False),
        ("An option's env var is ignored when the option has a default.", "logic-error", False),
        ("The config is wrong in staging.", "configuration", True),
        (f"It works on my machine but not in CI.\n{UNSET}", "configuration", True),
    ],
)
def test_environments_are_compared_only_where_there_are_two(tmp_path, text, class_, is_compared):
    found = sleuth.diagnose(text, tmp_path).triage
    offered = [each.command or "" for each in (found.technique, *found.experiments)]
    assert (found.class_, any(each.startswith("sleuth env") for each in offered)) == (class_, is_compared)

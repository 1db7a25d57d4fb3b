"""`sleuth case`."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from sleuth.cli import console, options, reporting, technique
from sleuth.cli.operands import WithOperands
from sleuth.workflows.case.choices import CLASSES, GATES, TOPICS

if TYPE_CHECKING:
    from sleuth.case.model import CaseReport
    from sleuth.codebase.repository import Repository
    from sleuth.render.view import View

_CLASS, _TOPIC = click.Choice(CLASSES), click.Choice(TOPICS)

_name = click.argument("name")
_reason = click.option("--reason", metavar="TEXT", help="Why. It is recorded, and shows in the report.")


def _skip(step: str) -> options.Decorator:
    text = "Pass this gate, with --reason." + " May be repeated." * (len(GATES[step]) > 1)
    return click.option("--skip", multiple=True, type=click.Choice(GATES[step]), help=text)


@click.group("case")
def command() -> None:
    """Keep an investigation in a journal. Predictions are frozen before the runs, and verdicts computed from them.

    \b
    Examples:
      sleuth case open zero-total --symptom 'the total is 0' -- pytest tests/test_checkout.py
      sleuth case plan zero-total plan.toml
      sleuth case test zero-total
    """


@command.command("open", cls=WithOperands, options_metavar="NAME [OPTIONS] [-- CMD...]")
@options.repo
@click.option("--symptom", metavar="TEXT", help="What the user saw, word for word.")
@click.option("--report", metavar="FILE", help="The original symptom, from a file; - is standard input.")
@click.option("--changed", multiple=True, metavar="TEXT", help="What changed lately. May be repeated.")
@click.option("--ruled-out", multiple=True, metavar="TEXT", help="What is already ruled out. May be repeated.")
@options.good
@options.severity
@click.option("--repeat", type=click.IntRange(1, 10_000), metavar="N", help="Run exactly N times.")
@options.recipe
@options.output
def open_(operands: tuple[str, ...], symptom: str | None, report: str | None, **given: Any) -> int:
    """Record the symptom, diagnose it, and reproduce it with CMD. If CMD passes, it is run up to 20 times more.

    \b
    Examples:
      sleuth case open zero-total --symptom 'the total is 0' -- pytest tests/test_checkout.py
      sleuth case open slow-export --report issue.md --slower-than 2 -- python export.py
    """
    from sleuth.render.case.terminal import render_case
    from sleuth.workflows.case.opening import Framing, open_case
    from sleuth.workflows.inputs import symptom_in

    name = _only(operands)
    if symptom is not None and report is not None:
        raise click.UsageError("Give --symptom or --report, not both.")
    recipe = None if given["command"] is None else options.recipe_from(given)
    facts = {each: given[each] for each in ("changed", "ruled_out", "good", "severity", "repeat")}
    framing = Framing(symptom=symptom_in(report, console.stdin()) if report else symptom, **facts)
    with technique.conditions_from(given) as conditions:
        found = open_case(name, _repository(given), framing, recipe, conditions)
    return _show(found, given, render_case)


@command.command("list")
@options.repo
@options.output
def list_(**given: Any) -> None:
    """List the cases, the latest first.

    \b
    Examples:
      sleuth case list
    """
    from sleuth.render.case.terminal import render_cases
    from sleuth.workflows.case.folder import list_cases

    reporting.show(given, list_cases(_repository(given)), render_cases)


@command.command("show")
@_name
@options.repo
@options.document
def show(name: str, **given: Any) -> int:
    """Show where a case stands, and its next step. As Markdown or HTML, the written record with its cards.

    \b
    Examples:
      sleuth case show zero-total
      sleuth case show zero-total --format html > case.html
    """
    from sleuth.render.case.session import render_session
    from sleuth.render.case.terminal import render_case
    from sleuth.workflows.case.folder import Folder

    if options.format_from(given) == "html":
        return _show_page(name, given)
    is_markdown = options.format_from(given) == "markdown"
    found = Folder(name, _repository(given)).report()
    return _show(found, given, (lambda report, _: render_session(report)) if is_markdown else render_case)


@command.command("note")
@_name
@click.argument("text")
@options.repo
@click.option("--source", metavar="TEXT", help="Where the fact came from.")
@click.option(
    "--supports", multiple=True, type=_CLASS, metavar="CLASS", help="A class that it points to. May be repeated."
)
@click.option(
    "--contradicts", multiple=True, type=_CLASS, metavar="CLASS", help="A class that it weakens. May be repeated."
)
@click.option("--next", "next_test", metavar="TEXT", help="The cheapest test that could prove it wrong.")
@click.option("--as", "topic", type=_TOPIC, default="observation", help="The part of the report that it is for.")
@options.output
def note(name: str, text: str, topic: str, **given: Any) -> int:
    """Add an observation to the evidence ledger, or with --as an answer that only a person has.

    \b
    Examples:
      sleuth case note zero-total 'only after a restart' --source 'the support ticket'
      sleuth case note zero-total 'orders of one morning were free' --as impact
    """
    from sleuth.case.entries import Noted, Topic
    from sleuth.render.case.terminal import render_entry
    from sleuth.workflows.case.keeping import add_note

    columns = {each: given[each] for each in ("source", "supports", "contradicts", "next_test")}
    return _show(
        add_note(name, _repository(given), Noted(text=text, topic=Topic(topic), **columns)), given, render_entry
    )


@command.command("reclassify")
@_name
@click.argument("failure_class", metavar="CLASS", type=_CLASS)
@options.repo
@_reason
@options.output
def reclassify(name: str, failure_class: str, reason: str | None, **given: Any) -> int:
    """Change the class of the failure. It needs --reason.

    \b
    Examples:
      sleuth case reclassify zero-total timing-race --reason 'it fails only under load'
    """
    from sleuth.render.case.terminal import render_entry
    from sleuth.workflows.case import keeping

    return _show(keeping.reclassify(name, _repository(given), failure_class, reason), given, render_entry)


@command.command("draft")
@_name
@options.repo
@click.option("--output", "-o", metavar="FILE", help="A new file. Default: one beside the journal.")
@options.output
def draft(name: str, output: str | None, **given: Any) -> int:
    """Write a commented starting plan, from the suspects and their variables.

    \b
    Examples:
      sleuth case draft zero-total --output plan.toml
    """
    from sleuth.render.case.terminal import render_plan
    from sleuth.workflows.case.planning import draft_plan

    return _show(draft_plan(name, _repository(given), output), given, render_plan)


@command.command("plan")
@_name
@click.argument("file", required=False)
@options.repo
@click.option("--spec", is_flag=True, help="Print the spec of the probes that are to be written by hand.")
@_skip("plan")
@_reason
@options.output
def plan(name: str, file: str | None, spec: bool, skip: tuple[str, ...], reason: str | None, **given: Any) -> int:
    """Freeze the plan in FILE, if its runs could tell its hypotheses apart. A later plan adds to the earlier ones.

    \b
    Examples:
      sleuth case plan zero-total plan.toml
      sleuth case plan zero-total --spec
    """
    import json

    from sleuth.render.case.spec import spec_of
    from sleuth.render.case.terminal import render_plan
    from sleuth.workflows.case.folder import Folder
    from sleuth.workflows.case.planning import freeze_plan

    if file is None and not spec:
        raise click.UsageError("Give the plan's file; 'sleuth case draft' writes one to start from.")
    repository = _repository(given)
    found = Folder(name, repository).report() if file is None else freeze_plan(name, repository, file, skip, reason)
    if spec and not found.refusals:
        return _show(found, given, lambda report, _: json.dumps(spec_of(report), indent=2), spec=spec_of(found))
    return _show(found, given, render_plan)


@command.command("test")
@_name
@options.repo
@click.option(
    "--repeat",
    type=click.IntRange(2, 1000),
    metavar="N",
    help="Run exactly N times. Default: until 2 fail, or 4 if it fails only at times.",
)
@_skip("test")
@_reason
@technique.time_budget
@options.output
def test(name: str, repeat: int | None, skip: tuple[str, ...], reason: str | None, **given: Any) -> int:
    """Run the reproduction under the plan, and compute the verdicts. It exits 1 if nothing is confirmed.

    \b
    Examples:
      sleuth case test zero-total
    """
    from sleuth.render.case.terminal import render_test
    from sleuth.workflows.case.testing import run_plan

    with technique.conditions_from(given) as conditions:
        found = run_plan(name, _repository(given), conditions, repeat, skip, reason)
    return _show(found, given, render_test)


@command.command("report")
@_name
@options.repo
@click.option("--pull-request", is_flag=True, help="Print the text for a pull request instead.")
@options.document
def report(name: str, pull_request: bool, **given: Any) -> int:
    """Print the root-cause analysis, in Markdown. As HTML, the same page as 'sleuth case show'.

    \b
    Examples:
      sleuth case report zero-total > analysis.md
      sleuth case report zero-total --pull-request
    """
    from sleuth.render.case.analysis import render_analysis, render_pull_request
    from sleuth.workflows.case.folder import Folder

    if options.format_from(given) == "html":
        if pull_request:
            raise click.UsageError("The text for a pull request is Markdown. Give --pull-request or --format html.")
        return _show_page(name, given)
    found = Folder(name, _repository(given)).report()
    texts = {"analysis": render_analysis(found), "pull_request": render_pull_request(found)}
    return _show(found, given, lambda *_: texts["pull_request" if pull_request else "analysis"], **texts)


@command.command("close", cls=WithOperands, options_metavar="NAME [OPTIONS] [-- REGRESSION TEST...]")
@options.repo
@click.option("--no-seam", metavar="TEXT", help="Why there is no right place for a regression test.")
@click.option("--misfire", multiple=True, metavar="TEXT", help="What cost time or misled. May be repeated.")
@_skip("close")
@_reason
@technique.time_budget
@options.output
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
def close(operands: tuple[str, ...], skip: tuple[str, ...], reason: str | None, **given: Any) -> int:
    """Check that the fix is verified, a test fails without it and no probe is left; then close the case.

    \b
    Examples:
      sleuth case close zero-total -- pytest tests/test_rates.py
    """
    from sleuth.case.cleanup import Closing
    from sleuth.render.case.analysis import render_analysis
    from sleuth.render.case.terminal import render_closing
    from sleuth.trials.recipe import Recipe
    from sleuth.workflows.case.closing import close_case

    guard = None if given["command"] is None else Recipe(command=given["command"])
    closing = Closing(regression_test=guard, no_seam=given["no_seam"], misfires=given["misfire"])
    with technique.conditions_from(given) as conditions:
        found = close_case(_only(operands), _repository(given), closing, conditions, render_analysis, skip, reason)
    return _show(found, given, render_closing)


@command.command("watch")
@_name
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options.repo
@click.option("--since", metavar="TIME", help="When the fix went live. Default: when it was verified, or closed.")
@options.output
def watch(name: str, files: tuple[str, ...], since: str | None, **given: Any) -> int:
    """Look for the failure after its fix, in log files or else in the sink's store. It exits 1 if it came back.

    \b
    Examples:
      sleuth case watch zero-total /var/log/shop --since 2d
    """
    from sleuth.render.case.watch import render_watch
    from sleuth.workflows.case.watching import watch_case

    with console.progress_line() as progress:
        found = watch_case(name, files, console.stdin(), _repository(given), since, progress)
    reporting.show(given, found, render_watch)
    return int(found.verdict == "recurred")


def _only(operands: tuple[str, ...]) -> str:
    if len(operands) != 1:
        raise click.UsageError("Give one name for the case. A command goes after --.")
    return operands[0]


def _repository(given: Mapping[str, Any]) -> "Repository":
    from sleuth.codebase.repository import Repository

    return Repository.open(given["repo"])


def _show_page(name: str, given: Mapping[str, Any]) -> int:
    from sleuth.render.html.case import render_case_html
    from sleuth.workflows.case.exhibits import exhibits_of
    from sleuth.workflows.case.folder import Folder

    console.show(render_case_html(exhibits_of(Folder(name, _repository(given))), options.view_from(given)))
    return 0


def _show(
    found: "CaseReport", given: Mapping[str, Any], render: Callable[["CaseReport", "View"], str], **more: Any
) -> int:
    reporting.show(given, found, render, **more)
    return found.exit_status

"""The question that a person must answer, where runs did not settle the cause."""

from sleuth.phrasing import shortened
from sleuth.repair.options import FixReport
from sleuth.repair.verification.model import Verification
from sleuth.techniques.bisect.carrying import is_test_code
from sleuth.techniques.bisect.model import Bisection
from sleuth.triage.model import FailureClass
from sleuth.trials.model import Verdict
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.debug.reproducing import is_hang

_OUTSIDE = (FailureClass.CONFIGURATION, FailureClass.INTEGRATION, FailureClass.TOOLING)
_VALUE_CHARS = 60


def question_of(inquiry: Inquiry) -> str:
    if inquiry.has_healed:
        return "What changed outside the code: a variable, a file that git ignores, a package, a service or the date?"
    if inquiry.result("verify", Verification):
        return "What made the failure go? No change of the code is shown to have done it."
    return _about_the_cause(inquiry) if inquiry.folder.read().is_reproduced else _about_the_failure(inquiry)


def _about_the_failure(inquiry: Inquiry) -> str:
    found = inquiry.reproduced.report.reproduction
    if found.failed:
        return "Which command shows the failure of the report? This one shows another."
    if found.verdict is Verdict.PASSED and inquiry.failing_elsewhere:
        return "Can you set those variables in your shell? Then run `sleuth debug` there, and it follows the failure."
    if found.verdict is Verdict.PASSED and inquiry.options.env:
        return "What else differs where it fails? Only the variables of --env were tried, and no package or data."
    if found.verdict is Verdict.PASSED:
        return "Where does it fail? Save `sleuth env --output env.json` there, and give that file as --env."
    if is_hang(found):
        return (
            "Is the hang the failure? Then give --slower-than SECONDS. If it only takes long, give more --time-budget."
        )
    return "Which command runs the failing code? This one tests nothing."


def _about_the_cause(inquiry: Inquiry) -> str:
    report, failure = inquiry.reproduced.report, inquiry.failure
    bisection, fixes = inquiry.result("bisect", Bisection), inquiry.result("fix", FixReport)
    if inquiry.is_otherwise_in_a_copy and not (fixes and fixes.options):
        return "How does your checkout differ from a clean copy: in a build, a cache, a file's mode, or its path?"
    if bisection and bisection.doubt and bisection.next:
        return bisection.next.action
    if fixes and (mending := next((each for each in fixes.options if not each.silences), None)):
        place = f"{mending.touches[0].path}:{mending.touches[0].start}"
        return f"Is {place} what is wrong, or does the edit there only make up for another fault?"
    if report.test_failure and report.test_failure.question:
        return report.test_failure.question
    if not inquiry.is_steady:
        return "What differs between runs that Sleuth cannot vary: a clock, a service, or randomness with no seed?"
    if inquiry.evidence().class_ in _OUTSIDE:
        check = next((f" {each.check}" for each in report.triage.advice), "")
        return f"What changed outside the repository: a dependency, a service, data or settings?{check}"
    top = next((each.symbol or each.path for each in report.suspects), None)
    if inquiry.recipe.slower_than:
        return "Is it doing work that it need not do, or is there more to do than there was?"
    if top and failure and failure.expected is not None and failure.actual is not None:
        expected, actual = (shortened(each, _VALUE_CHARS) for each in (failure.expected, failure.actual))
        return f"The test expects {expected} and gets {actual}. Is the value already wrong when it reaches {top}?"
    if failure and failure.origin and not is_test_code(failure.origin.path):
        place = f"{failure.origin.path}:{failure.origin.line}"
        return f"Should {place} cope with the value that it got, or should its caller never pass that?"
    return f"What should {top} do here, and at which line does it first do otherwise?" if top else "What should it do?"

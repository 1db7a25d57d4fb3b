"""PHP's errors, and its test runners."""

from sleuth.reading.contract import Format, Role

_PHPUNIT_CUES = (
    "PHPUnit ",
    "inside PHPUnit",
    "There was 1 ",
    "There were ",
    "Failed asserting that",
    ", Assertions: ",
    " assertions)",
    " assertion)",
    "::test",
)
_ERROR_CUES = ("atal error", "Parse error", "Stack trace:", "thrown in ", "[object] (", "Uncaught PHP Exception")

FORMATS = (
    Format("phpunit", f"{__name__}.phpunit", Role.RUNNER, _PHPUNIT_CUES),
    Format("pest", f"{__name__}.collision", Role.RUNNER, ("▕", "FAILED  ", " assertions)", " assertion)")),
    Format("php", f"{__name__}.errors", Role.TRACE, _ERROR_CUES),
)

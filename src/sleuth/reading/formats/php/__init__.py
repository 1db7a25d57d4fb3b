"""PHP's errors, and PHPUnit."""

from sleuth.reading.contract import Format, Role

_PHPUNIT_CUES = (
    "PHPUnit ",
    "There was 1 ",
    "There were ",
    "Failed asserting that",
    ", Assertions: ",
    " assertion",
    "::test",
)
_ERROR_CUES = ("atal error", "Parse error", "Stack trace:", "[object] (", "Uncaught PHP Exception")

FORMATS = (
    Format("phpunit", f"{__name__}.phpunit", Role.RUNNER, _PHPUNIT_CUES),
    Format("php", f"{__name__}.errors", Role.TRACE, _ERROR_CUES),
)

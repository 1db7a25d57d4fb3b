"""What belongs to no one language: JUnit XML, and an error line with no stack."""

from sleuth.reading.contract import Format, Role

FORMATS = (
    Format("junit-xml", f"{__name__}.junit_xml", Role.REPORT, ("<testcase ",)),
    Format(
        "error-line",
        f"{__name__}.error_lines",
        Role.MESSAGE,
        ("Error: ", "Error [", "Exception: ", "java.lang.", "DoesNotExist: "),
    ),
)

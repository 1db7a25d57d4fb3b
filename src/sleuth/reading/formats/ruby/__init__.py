"""Ruby's traces, and its test runners."""

from sleuth.reading.contract import Format, Role

_RSPEC_CUES = ("Failure/Error:", " examples, ", "1 example, ", "Failed examples:", "rspec ./", "rspec './")
_MINITEST_CUES = (" assertions, ", "Run options: ", "run options --", "_test.rb:", "#test_", "Minitest::")
_TRACE_CUES = (":in `", ":in '", ": syntax error", " (SyntaxError)", "[BUG] ", "Error (", "Completed 500 ")

FORMATS = (
    Format("rspec", f"{__name__}.rspec", Role.RUNNER, _RSPEC_CUES),
    Format("minitest", f"{__name__}.minitest", Role.RUNNER, _MINITEST_CUES),
    Format(
        "test-unit",
        f"{__name__}.testunit",
        Role.RUNNER,
        ("Loaded suite ", " pendings, ", "Error: test", "Failure: test"),
    ),
    Format("rails-error-page", f"{__name__}.rails_page", Role.TRACE, ("Extracted source (", "Rails.root:")),
    Format("ruby", f"{__name__}.traces", Role.TRACE, _TRACE_CUES),
)

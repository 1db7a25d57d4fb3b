import pytest
from support import claims_in, failures_in

UNCAUGHT = """\
PHP Fatal error:  Uncaught Shop\\NoRate: no rate in the table in /srv/src/Cart.php:8
Stack trace:
#0 /srv/index.php(3): Shop\\Cart->rate('#1 pick')
#1 {main}
  thrown in /srv/src/Cart.php on line 8"""
FRAMES = [("/srv/src/Cart.php", 8, "Shop\\Cart->rate"), ("/srv/index.php", 3, None)]


def brief(failure):
    return failure.error_type, failure.message, [(frame.file, frame.line, frame.function) for frame in failure.frames]


@pytest.mark.parametrize(
    "text",
    [
        f"[01-Mar-2026 10:00:00 UTC] {UNCAUGHT}",
        UNCAUGHT.replace("\n", " ").removeprefix("PHP "),
        "[php:error] [pid 7] " + UNCAUGHT.replace("\\", "\\\\").replace("\n", "\\n") + ", referer: http://shop.test/",
        f'[error] 7#7: *1 FastCGI sent in stderr: "PHP message: {UNCAUGHT}" while reading response header',
        "<b>Fatal error</b>:  Uncaught Shop\\NoRate: no rate in the table in /srv/src/Cart.php:8\nStack trace:\n"
        "#0 /srv/index.php(3): Shop\\Cart-&gt;rate()\n#1 {main}\n  thrown in <b>/srv/src/Cart.php</b> on line <b>8</b>",
        UNCAUGHT.replace(
            "Shop\\NoRate: no rate in the table", "exception 'Shop\\NoRate' with message 'no rate in the table'"
        ),
        UNCAUGHT.replace("PHP Fatal error:  Uncaught", "[2026-03-01 10:00:00] local.ERROR:"),
    ],
    ids=["log file", "browser", "apache", "nginx", "html", "php 5", "old laravel"],
)
def test_an_uncaught_exception_however_it_was_logged(text):
    assert [brief(each) for each in failures_in(text)] == [("Shop\\NoRate", "no rate in the table", FRAMES)]


def test_a_trace_whose_head_is_cut_off():
    [failure] = failures_in(UNCAUGHT.split("\n", 2)[2])
    assert [frame.line for frame in failure.frames] == [8, 3]


def test_a_windows_path_with_spaces():
    [failure] = failures_in(r"Fatal error: Uncaught Error: no in C:\Program Files (x86)\new\a.php:2")
    assert brief(failure) == ("Error", "no", [(r"C:\Program Files (x86)\new\a.php", 2, None)])


def test_xdebug_lists_the_outermost_call_first():
    [failure] = failures_in("""
        PHP Fatal error:  Maximum execution time of 1 second exceeded in /srv/src/Cart.php on line 8
        PHP Stack trace:
        PHP   1. {main}() /srv/index.php:0
        PHP   2. Shop\\Cart->rate($code = 'vip') /srv/index.php:3
    """)
    assert brief(failure)[2] == [FRAMES[0], ("/srv/index.php", 3, "{main}")]


def test_symfony_without_a_context():
    [failure] = failures_in('request.CRITICAL: Uncaught PHP Exception TypeError: "no rate" at Cart.php line 8 [] []')
    assert brief(failure) == ("TypeError", "no rate", [("Cart.php", 8, None)])


@pytest.mark.parametrize(("level", "count"), [("INFO", 0), ("ERROR", 1)])
def test_monolog_records_below_error_are_no_failures(level, count):
    context = '{"exception":"[object] (ErrorException(code: 0): old at \\/srv\\/a.php:3)"} []'
    assert len(failures_in(f"[2026-03-01T10:00:00+00:00] app.{level}: old {context}")) == count


def test_phpunit_11_with_its_issues():
    [failure] = failures_in("""
        There was 1 failure:

        1) Tests\\CartTest::testShare@six guests with data (6, 17)
        Failed asserting that actual size 2 matches expected size 3.

        /srv/tests/CartTest.php:19

        --

        1 test triggered 1 deprecation:

        1) /srv/src/Cart.php:8
        Use share()

        Triggered by:

        * Tests\\CartTest::testShare
          /srv/tests/CartTest.php:17

        FAILURES!
        Tests: 2, Assertions: 2, Failures: 1, Deprecations: 1.
    """)
    assert (failure.test, failure.test_file) == ("Tests\\CartTest::testShare@six guests", "/srv/tests/CartTest.php")
    assert (failure.expected, failure.actual) == ("3", "2")


def test_a_run_with_only_warnings_passes_whatever_it_logged():
    claims = claims_in(
        f"PHPUnit 10.5.1 by Sebastian Bergmann and contributors.\n{UNCAUGHT}\n\nThere was 1 warning:\n\n"
        "1) CartTest::testOld\nassertRegExp() is deprecated\n\nWARNINGS!\nTests: 1, Assertions: 1, Warnings: 1."
    )
    assert any(claim.passed for claim in claims)
    assert not any(claim.failure for claim in claims)


def test_a_fatal_error_that_ends_a_run_is_its_failure():
    [failure] = failures_in(f"PHPUnit 10.5.1 by Sebastian Bergmann and contributors.\n\n..{UNCAUGHT}")
    assert failure.error_type == "Shop\\NoRate"


def test_an_error_inside_phpunit():
    [failure] = failures_in("An error occurred inside PHPUnit.\n\nMessage:  Unclosed '{'\nLocation: /srv/ATest.php:9")
    assert brief(failure) == (None, "Unclosed '{'", [("/srv/ATest.php", 9, None)])


def test_the_exception_behind_a_laravel_response_is_the_root_cause():
    quoted = UNCAUGHT.removeprefix("PHP Fatal error:  Uncaught ").rpartition("\n")[0]
    [failure] = failures_in(
        "1) Tests\\CartTest::testPage\nExpected response status code [200] but received 500.\n"
        "Failed asserting that 500 is identical to 200.\n\nThe following exception occurred during the last request:"
        f"\n\n{quoted}\n\n/srv/tests/CartTest.php:12\n"
    )
    assert (failure.test, brief(failure)[0], brief(failure)[2]) == ("Tests\\CartTest::testPage", "Shop\\NoRate", FRAMES)


def test_artisan_reports_an_exception():
    [failure] = failures_in("""
           Shop\\NoRate

          no rate

          at src/Cart.php:8
              7▕     {
          ➜   8▕         throw new NoRate('no rate');

              +2 vendor frames

          3   artisan.php:35
              Illuminate\\Console\\Kernel::handle()
    """)
    assert brief(failure) == ("Shop\\NoRate", "no rate", [("src/Cart.php", 8, None), ("artisan.php", 35, None)])


def test_a_phpt_test_is_named_by_its_file():
    [failure] = failures_in("There was 1 failure:\n\n1) /srv/tests/rate.phpt\nFailed asserting that 1 is true.\n")
    assert failure.test == "/srv/tests/rate.phpt"

import pytest
from support import claims_in, failures_in, shell, write

TRACE = """\
Traceback (most recent call last):
  File "/srv/app/cart.py", line 5, in discount
    return RATES[code]
KeyError: 'vip'
"""
RULE, THIN_RULE = "=" * 70, "-" * 70


def places(failure):
    return [(frame.file, frame.line, frame.function) for frame in failure.frames]


def test_a_report_that_goes_on_under_the_trace_is_no_part_of_the_message():
    [failure] = failures_in(TRACE + "I think that the rate was renamed.\nSteps follow.")
    assert failure.message == "'vip'"


def test_a_note_is_part_of_the_message():
    [failure] = failures_in(TRACE + "while pricing order 7\n")
    assert failure.message == "'vip'\nwhile pricing order 7"


def test_a_trace_that_lost_its_indentation_keeps_its_frames():
    [failure] = failures_in("\n".join(line.strip() for line in TRACE.split("\n")))
    assert (failure.error_type, failure.frames[0].source) == ("KeyError", "return RATES[code]")


def test_colab_links_and_folded_frames():
    [failure] = failures_in("""
        KeyError                                  Traceback (most recent call last)

        [<ipython-input-3-0a1b>](https://localhost:8080/#) in <cell line: 2>()
        ----> 2 discount("vip")

        3 frames

        [/content/cart.py](https://localhost:8080/#) in discount(code)
              4 def discount(code):
        ----> 5     return RATES[code]

        KeyError: 'vip'
    """)
    assert places(failure) == [("/content/cart.py", 5, "discount"), ("<ipython-input-3-0a1b>", 2, "<module>")]


def test_ipython_with_its_head_cut_off_and_a_windows_path():
    [failure] = failures_in(r"""
        File C:\My Shop\cart.py:105, in Cart.discount(self, code)
            103 def discount(self, code):
           (...)
        --> 105     return RATES[code]

        KeyError: 'vip'
    """)
    assert places(failure) == [(r"C:\My Shop\cart.py", 105, "Cart.discount")]


def test_rich_wraps_a_long_place_anywhere():
    [failure] = failures_in("""
        ╭─ Traceback (most recent call last) ─╮
        │ /srv/application/shop/pricing.py:1  │
        │ 05 in discount                      │
        │                                     │
        │ ❱ 105 │   return RATES[code]        │
        ╰─────────────────────────────────────╯
        KeyError: 'vip'
    """)
    assert places(failure) == [("/srv/application/shop/pricing.py", 105, "discount")]
    assert failure.frames[0].source == "return RATES[code]"


def test_django_before_version_3_numbers_the_source_line():
    [failure] = failures_in("""
        Traceback:

        File "/srv/app/views.py" in basket
          21.     rate = discount(code)

        File "/srv/app/cart.py" in discount
          5.     return RATES[code]

        Exception Type: KeyError at /basket/
        Exception Value: 'vip'
    """)
    assert (failure.error_type, failure.message) == ("KeyError", "'vip'")
    assert places(failure) == [("/srv/app/cart.py", 5, "discount"), ("/srv/app/views.py", 21, "basket")]


def test_djangos_table_of_facts():
    text = (
        "Exception Type:\tKeyError\nException Value:\t\n'vip'\nException Location:\t/srv/cart.py, line 5, in discount"
    )
    [failure] = failures_in(text)
    assert (failure.message, places(failure)) == ("'vip'", [("/srv/cart.py", 5, "discount")])


def test_a_passing_unittest_run_may_log_a_trace():
    claims = claims_in(f"ERROR:root:no rate\n{TRACE}..\n{THIN_RULE}\nRan 2 tests in 0.001s\n\nOK (skipped=1)\n")
    assert [(claim.passed, claim.failure) for claim in claims] == [(True, None)]


def test_a_crash_well_before_a_passing_unittest_run_still_counts():
    [failure] = failures_in(f"{TRACE}\n$ python -m unittest\n..\n{THIN_RULE}\nRan 2 tests in 0.001s\n\nOK\n")
    assert failure.error_type == "KeyError"


def test_unittest_cut_off_before_its_reports():
    [failure] = failures_in("test_a (shop.Rates.test_a) ... ok\ntest_b (shop.Rates.test_b) ... FAIL\n")
    assert failure.test == "shop.Rates.test_b"


def test_unittest_cut_off_inside_its_last_report():
    [failure] = failures_in(f"{TRACE}\n{THIN_RULE}\nRan 2 tests in 0.001s\n\nFAILED (errors=1)\n")
    assert (failure.kind, failure.error_type) == ("test", "KeyError")


def test_unittest_tells_a_teardown_from_the_test():
    report = f"{RULE}\nERROR: test_a (shop.Rates)\n{THIN_RULE}\n{TRACE.replace('discount', 'tearDown')}"
    [failure] = failures_in(report)
    assert (failure.test, failure.phase) == ("shop.Rates.test_a", "teardown")


def test_later_examples_of_one_docstring_add_no_failure():
    example = 'File "cart.py", line {}, in cart.total\nFailed example:\n    total()\nExpected:\n    1\nGot:\n    2\n'
    [failure] = failures_in(example.format(3) + "*" * 70 + "\n" + example.format(5))
    assert failure.frames[0].line == 3


@pytest.mark.parametrize(
    "summary",
    [
        "SUBFAIL t.py::T::test_each - KeyError: 'a'\nSUBFAIL t.py::T::test_each - KeyError: 'b'",
        "(n=1) SUBFAIL t.py::T::test_each - KeyError: 'a'\n(n=2) SUBFAIL t.py::T::test_each - KeyError: 'b'",
        "SUBFAILED(n=1) t.py::T::test_each - KeyError: 'a'\nSUBFAILED(n=2) t.py::T::test_each - KeyError: 'b'\n"
        "FAILED t.py::T::test_each - contains 2 failed subtests",
    ],
)
def test_each_failed_subtest_of_pytest_counts_once(summary):
    assert [(each.test, each.message) for each in failures_in(summary)] == [
        ("t.py::T::test_each", "'a'"),
        ("t.py::T::test_each", "'b'"),
    ]


def test_one_line_reports_go_to_the_tests_whose_messages_agree():
    failures = failures_in("""
        ================== FAILURES ==================
        /srv/t.py:3: KeyError: 'a'
        [XPASS(strict)] old
        /srv/t.py:9: KeyError: 'b'
        ========== short test summary info ===========
        FAILED t.py::test_a - KeyError: 'a'
        FAILED t.py::test_strict
        FAILED t.py::test_b - KeyError: 'b'
        ============= 3 failed in 0.02s ==============
    """)
    assert [(each.test, each.message) for each in failures] == [
        ("t.py::test_a", "'a'"),
        ("t.py::test_strict", "[XPASS(strict)] old"),
        ("t.py::test_b", "'b'"),
    ]


def test_a_test_that_passed_when_run_again_is_marked():
    [failure] = failures_in("t.py::test_a RERUN [100%]\nt.py::test_a PASSED [100%]\n== 1 passed, 1 rerun in 0.04s ==")
    assert (failure.test, failure.passed_on_retry) == ("t.py::test_a", True)


def test_totals_alone_say_that_something_failed():
    assert len(failures_in("===== 20 passed, 1 error in 0.31s =====")) == 1


def test_a_summary_that_is_pasted_twice_counts_once():
    assert len(failures_in("FAILED t.py::test_a - KeyError: 'a'\n" * 2)) == 1


def test_a_broken_conftest_is_a_collection_error():
    [failure] = failures_in("""
        ImportError while loading conftest '/srv/app/tests/conftest.py'.
        tests/conftest.py:2: in <module>
            import redis
        E   ModuleNotFoundError: No module named 'redis'
    """)
    assert (failure.phase, places(failure)) == ("collection", [("tests/conftest.py", 2, "<module>")])


def test_totals_that_a_test_printed_do_not_end_the_run():
    [failure] = failures_in("""
        ================== FAILURES ==================
        __________________ test_cli __________________
        t.py:3: in test_cli
            assert run() == 1
        E   assert 0 == 1
        ------------ Captured stdout call ------------
        ____ results ____
        ============= 2 passed in 0.01s ==============
        ========== short test summary info ===========
        FAILED t.py::test_cli - assert 0 == 1
        ============= 1 failed in 0.02s ==============
    """)
    assert places(failure) == [("t.py", 3, "test_cli")]


def test_source_code_that_looks_like_pytests_own_lines():
    [failure] = failures_in("""
        _________________ test_parse _________________
            def test_parse():
                text = '''
            E   KeyError
            x.py:3: KeyError
            '''
        >       assert parse(text) == 4
        E       assert 3 == 4

        t.py:6: AssertionError
    """)
    assert (failure.message, places(failure)) == ("assert 3 == 4", [("t.py", 6, "test_parse")])


def test_aws_lambda_names_the_error_first():
    *trace, error = TRACE.splitlines()
    [failure] = failures_in("\n".join([f"[ERROR] {error}", *trace, "END RequestId: 7"]))
    assert (failure.error_type, failure.message, failure.frames[0].line) == ("KeyError", "'vip'", 5)


def test_the_summary_names_a_native_trace_whose_heading_is_cut_off():
    [failure] = failures_in(f"{TRACE}=== short test summary info ===\nFAILED t.py::test_a - KeyError: 'vip'\n")
    assert (failure.test, failure.frames[0].line) == ("t.py::test_a", 5)


def test_a_trace_further_up_in_a_bug_report_is_not_taken_for_a_part_of_a_summary():
    text = f"{TRACE}\nSince then one of the tests fails as well:\nFAILED t.py::test_a - assert 1 == 2\n"
    assert [failure.error_type for failure in failures_in(text)] == ["KeyError", "AssertionError"]


def test_the_report_that_pytest_prints_before_its_debugger():
    [failure] = failures_in("""
        ============= test session starts =============
        t.py F
        >>>>>>>>>>>>>>>>>> traceback >>>>>>>>>>>>>>>>>>
        t.py:2: in test_a
            total()
        E   KeyError: 'vip'
        >>>>>>>>>>>>>>>>> entering PDB >>>>>>>>>>>>>>>>
        =========== short test summary info ===========
        FAILED t.py::test_a - KeyError: 'vip'
    """)
    assert (failure.test, places(failure)) == ("t.py::test_a", [("t.py", 2, "test_a")])


@pytest.mark.parametrize("summed", ["services/shop/tests/test_a.py", "test_a.py", "../tests/test_a.py"])
def test_an_error_of_collection_counts_once_when_pytest_starts_outside_its_rootdir(summed):
    [failure] = failures_in(
        "==================== ERRORS ====================\n"
        "________ ERROR collecting tests/test_a.py ________\n"
        f"{summed}:1: in <module>\n    import rates\nE   ModuleNotFoundError: No module named 'rates'\n"
        f"=========== short test summary info ===========\nERROR {summed}\n1 error in 0.05s\n"
    )
    assert failure.error_type == "ModuleNotFoundError"


@pytest.mark.parametrize("style", ["long", "short -s", "line", "native"])
def test_the_installed_pytest_in_each_style(style, tmp_path):
    source = """
        def test_rate():
            print("\\n1 passed, 2 failed")
            {}["vip"]

        def test_total():
            assert 1 + 1 == 3
    """
    write(tmp_path, {"test_cart.py": source})
    failures = failures_in(shell(f"python -m pytest --tb={style}", tmp_path).stdout)
    assert [(each.test, each.error_type, each.frames[0].line, each.expected) for each in failures] == [
        ("test_cart.py::test_rate", "KeyError", 3, None),
        ("test_cart.py::test_total", "AssertionError", 6, "3"),
    ]

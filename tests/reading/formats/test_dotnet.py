"""Shapes of .NET output that the samples do not have."""

import pytest
from support import claims_in, failures_in

from sleuth.failure.model import Phase, Relation


def lines_of(frames):
    return [frame.line for frame in frames]


@pytest.mark.parametrize(
    ("printed", "function", "file"),
    [
        (
            r"at Shop.Cart.<AddAsync>d__3.MoveNext() in C:\My Code (old)\Cart.cs:line 7",
            "Shop.Cart.AddAsync",
            r"C:\My Code (old)\Cart.cs",
        ),
        ("at Shop.Cart`1.<>c__DisplayClass2_0.<Add>b__0(T item) in /a/Cart.cs:line 7", "Shop.Cart.Add", "/a/Cart.cs"),
        ("at Shop.Cart..ctor(String name) in /a/Cart.cs:line 7", "Shop.Cart.Cart", "/a/Cart.cs"),
        ("at Shop.Cart.get_Total() in /_/Cart.cs:7", "Shop.Cart.Total", "/_/Cart.cs"),
        (r"bei Shop.Cart.Add[T](T item) in D:\a\Cart.cs:Zeile 7.", "Shop.Cart.Add", r"D:\a\Cart.cs"),
        (r"在 Shop.Cart.Add() 位置 D:\a\Cart.cs:行号 7", "Shop.Cart.Add", r"D:\a\Cart.cs"),
        ("at Shop.Cart.Add (System.String name) [0x00001] in /a/Cart.cs:7", "Shop.Cart.Add", "/a/Cart.cs"),
        ("at Shop.Cart.Add () [0x00000] in <9f2c>:0", "Shop.Cart.Add", None),
        ("Shop.Cart.Add () (at Assets/Cart.cs:7)", "Shop.Cart.Add", "Assets/Cart.cs"),
        ("at async Task<int> Shop.Cart.Add(string name) in /a/Cart.cs:line 7", "Shop.Cart.Add", "/a/Cart.cs"),
        ("at Shop.Cart.Add(String name)", "Shop.Cart.Add", None),
    ],
)
def test_frame(printed, function, file):
    (failure,) = failures_in(f"System.Exception: no\n   {printed}")
    (frame,) = failure.frames
    assert (frame.function, frame.file, frame.line) == (function, file, 7 if file else None)


def test_framework_aggregate_names_its_first_member_once():
    (failure,) = failures_in("""
        Unhandled Exception: System.AggregateException: One or more errors occurred. ---> System.IO.IOException: full
           at Shop.Disk.Write() in C:\\a\\Disk.cs:line 4
           --- End of inner exception stack trace ---
           at Shop.Program.Main() in C:\\a\\Program.cs:line 9
        ---> (Inner Exception #0) System.IO.IOException: full
           at Shop.Disk.Write() in C:\\a\\Disk.cs:line 4<---

        ---> (Inner Exception #1) System.TimeoutException: late<---
    """)
    assert (failure.error_type, failure.message, lines_of(failure.frames)) == ("System.IO.IOException", "full", [4])
    assert [(other.relation, other.error_type) for other in failure.related] == [
        (Relation.WRAPPER, "System.AggregateException"),
        (Relation.SIBLING, "System.TimeoutException"),
    ]


def test_driver_data_does_not_end_the_trace():
    (failure,) = failures_in("""
        Shop.SaveException: could not save
         ---> Npgsql.PostgresException (0x80004005): 23505: duplicate key
           at Npgsql.Connector.Read(Boolean async)
          Exception data:
            Severity: ERROR
            SqlState: 23505
           --- End of inner exception stack trace ---
           at Shop.Store.Save() in /a/Store.cs:line 8
           at Shop.Api.Post() in /a/Api.cs:line 3
    """)
    assert (failure.error_type, failure.message) == ("Npgsql.PostgresException", "23505: duplicate key")
    assert lines_of(failure.related[0].frames) == [8, 3]


def test_inner_exception_that_was_never_thrown_has_no_frames():
    (failure,) = failures_in("""
        Unhandled exception. Shop.Closed: till is closed
         ---> System.IO.IOException: no drawer
           --- End of inner exception stack trace ---
           at Shop.Till.Open() in /a/Till.cs:line 8
    """)
    assert (failure.message, failure.frames, lines_of(failure.related[0].frames)) == ("no drawer", (), [8])


OUTER = "at Shop.Bill.Parse() in /a/Bill.cs:line 9\n   at Shop.BillTests.Parses() in /a/BillTests.cs:line 5"
INNER = "at Shop.Bill.Digits() in /a/Bill.cs:line 3"


@pytest.mark.parametrize(
    ("message", "stack"),
    [
        (
            "System.ArgumentException : bad\n---- System.FormatException : not a number",
            f"{OUTER}\n----- Inner Stack Trace -----\n   {INNER}",
        ),
        (
            "System.ArgumentException : bad\n  ----> System.FormatException : not a number",
            f"{OUTER}\n--FormatException\n   {INNER}",
        ),
        (
            "Test method Shop.BillTests.Parses threw exception: \n"
            "System.ArgumentException: bad ---> System.FormatException: not a number",
            f"{INNER}\n--- End of inner exception stack trace ---\n   {OUTER}",
        ),
    ],
    ids=["xUnit", "NUnit", "MSTest"],
)
def test_inner_exception_in_a_test(message, stack):
    (failure,) = failures_in(f"  Failed Parses [1 m 2 s]\n  Error Message:\n   {message}\n  Stack Trace:\n     {stack}")
    assert (failure.error_type, failure.message) == ("System.FormatException", "not a number")
    assert (lines_of(failure.frames), lines_of(failure.related[0].frames)) == ([3], [9, 5])
    assert (failure.test_file, failure.phase) == ("/a/BillTests.cs", Phase.CALL)


FRAME = "at Shop.BillTests.Rounds() in /a/BillTests.cs:line 5"
ECHO = "".join(
    f"[xUnit.net 00:00:00.41]{line}\n"
    for line in (
        "     Shop.BillTests.Rounds [FAIL]",
        "       Assert.Equal() Failure",
        "       Expected: 34",
        "       Actual:   33",
        "       Stack Trace:",
        "         /a/BillTests.cs(5,0): at Shop.BillTests.Rounds()",
        "   Finished:    Shop.Tests",
    )
)
VALUES = "Assert.Equal() Failure\n      Expected: 34\n      Actual:   33"
TERMINAL = "    /a/BillTests.cs(5): error TESTERROR: \n      Shop.BillTests.Rounds (2ms):"
REPORTS = {
    "NUnit": f"  Failed Rounds [9 ms]\n  Error Message:\n     Assert.That(share, Is.EqualTo(34))\n  Expected: 34\n"
    f"  But was:  33\n\n  Stack Trace:\n     {FRAME}\n\n1)    {FRAME}\n",
    "MSTest with output": f"  X Rounds [9ms]\n  Error Message:\n"
    "   Assert.AreEqual failed. Expected:<34>. Actual:<33>. \n"
    f"  Stack Trace:\n     {FRAME}\n  Standard Output Messages:\n"
    f" System.Exception: handled\n   {INNER}\nTest Run Failed.",
    "xUnit's own lines": ECHO,
    "terminal logger": f"{ECHO}{TERMINAL} Error Message: {VALUES}\n      Stack Trace:\n         {FRAME}",
    "terminal logger, title apart": f"{TERMINAL}\n      Error Message: {VALUES}\n      Stack Trace:\n         {FRAME}",
    "testing platform": f"failed Rounds (1s 20ms)\n  from /a/Shop.dll (net9.0|x64)\n  {VALUES}\n    {FRAME}",
    "NUnit console": f"1) Failed : Shop.BillTests.Rounds\n  Expected: 34\n  But was:  33\n   {FRAME}",
    "twice": f"  Failed Rounds [9 ms]\n  Error Message:\n   Expected a to be 34, but found 33.\n{FRAME}\n" * 2,
}


@pytest.mark.parametrize("logger", REPORTS)
def test_failed_test_counts_once_with_its_values(logger):
    (failure,) = failures_in(REPORTS[logger])
    assert failure.test.endswith("Rounds")
    assert (failure.expected, failure.actual, lines_of(failure.frames)) == ("34", "33", [5])


@pytest.mark.parametrize(
    ("message", "phase"),
    [
        ("OneTimeSetUp: System.IO.IOException : gone", Phase.SETUP),
        ("Initialization method Shop.T.Open threw exception. System.IO.IOException: gone", Phase.SETUP),
        ("TearDown : System.IO.IOException : gone", Phase.TEARDOWN),
    ],
)
def test_hook(message, phase):
    (failure,) = failures_in(f"  Failed Rounds [1 ms]\n  Error Message:\n   {message}")
    assert (failure.error_type, failure.message, failure.phase) == ("System.IO.IOException", "gone", phase)


RUN = (
    "Test run for /a/Shop.dll\n{}System.IO.IOException: gone\n   " + INNER + "\nPassed!  - Failed:     0, Passed:     2"
)


def test_passing_run_that_logged_a_trace():
    claims = claims_in(RUN.format(""))
    assert any(claim.passed for claim in claims)
    assert not any(claim.failure for claim in claims)


def test_crashed_test_host_is_a_failure_though_the_summary_says_passed():
    claims = claims_in(RUN.format("The active test run was aborted. Reason: Test host process crashed : "))
    assert [claim.failure.message for claim in claims if claim.failure] == ["gone"]
    assert not any(claim.passed for claim in claims)


def test_msbuild():
    errors = r"""
        1>C:\a\Cart.cs(3,5): warning CS0168: unused [C:\a\Shop.csproj]
        1>Cart.cs(4,9,4,12): error CS1002: ; expected [C:\a\Shop.csproj::TargetFramework=net8.0]
          Cart.cs(4,9): error CS1002: ; expected [C:\a\Shop.csproj::TargetFramework=net9.0]
        CSC : error CS5001: Program does not contain a static 'Main' method [C:\a\Shop.csproj]
        C:\vc\include\xutility(90): error C2676: binary '==': 'Item' does not define this operator
        C:\a\till.cpp(7): note: see reference to function template instantiation 'std::find' being compiled
        till.obj : error LNK2019: unresolved external symbol tax referenced in function main
        till.exe : fatal error LNK1120: 1 unresolved externals
    """
    failures = failures_in(errors)
    assert [(each.language, each.error_type) for each in failures] == [
        ("csharp", "CS1002"),
        ("csharp", "CS5001"),
        ("cpp", "C2676"),
        ("cpp", "LNK2019"),
    ]
    assert (failures[0].message, failures[0].frames[0].package) == ("; expected", "C:/a")
    assert lines_of(failures[2].all_frames()) == [90, 7]


def test_healthy_log_is_no_failure():
    assert failures_in("Failed to connect [3 ms]\nSee Cart.cs:12.\n  at least one (maybe two)\nfailed again (2s)") == []

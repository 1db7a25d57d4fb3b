"""Shapes of JVM output that the samples do not have."""

import pytest
from support import claims_in, failures_in

from sleuth.failure.model import Phase, Relation


def place(failure):
    return failure.frames[0].file, failure.frames[0].line


CRASH = [
    "java.lang.RuntimeException: Unable to start activity: java.lang.IllegalStateException: no cart",
    "\tat android.app.ActivityThread.launch(ActivityThread.java:2817)",
    "Caused by: java.lang.IllegalStateException: no cart",
    "\tat com.acme.CartActivity.onCreate(CartActivity.kt:21)",
    "\t... 1 more",
]


@pytest.mark.parametrize(
    "prefix",
    [
        "E/AndroidRuntime( 812): ",
        "03-01 10:00:00.120   812   812 E AndroidRuntime: ",
        "2026-03-01 10:00:00.120 812-812/com.acme E/AndroidRuntime: ",
        "2026-03-01 10:00:00.120   812-812   AndroidRuntime   com.acme   E  ",
        "10:00:00,120 ERROR [stderr] (default task-1) ",
        "     [java] ",
        "[ERROR] ",
    ],
)
def test_trace_with_a_prefix_on_every_line(prefix):
    (failure,) = failures_in("\n".join(prefix + line for line in ["FATAL EXCEPTION: main", *CRASH]))
    assert (failure.language, failure.error_type, failure.message) == (
        "kotlin",
        "java.lang.IllegalStateException",
        "no cart",
    )
    assert [frame.line for frame in failure.frames] == [21, 2817]
    assert [other.error_type for other in failure.related] == ["java.lang.RuntimeException"]


@pytest.mark.parametrize("joint", [" ", "\n\n", "\n"])
def test_trace_whose_layout_was_lost(joint):
    (failure,) = failures_in(joint.join(line.strip() for line in CRASH))
    assert (failure.message, place(failure)) == ("no cart", ("com/acme/CartActivity.kt", 21))


@pytest.mark.parametrize(
    ("printed", "file", "line"),
    [
        ("com.acme.Cart.add(Cart.java:7) ~[shop-1.0.jar!/:1.0]", "com/acme/Cart.java", 7),
        ("app//com.acme.Cart$Line.<init>(Cart.java:7)", "com/acme/Cart.java", 7),
        ("com.acme.loader/shop@2.1/com.acme.Cart.add(Cart.java:7)", "com/acme/Cart.java", 7),
        ("com.acme.CartTest.adds an item (twice)(CartTest.kt:7)", "com/acme/CartTest.kt", 7),
        ("com.acme.Cart.add (Cart.java:7)", "com/acme/Cart.java", 7),
        ("Cart.add(Cart.java)", "Cart.java", None),
        ("com.acme.Cart$$Lambda$14/0x0000000800c03000.run(Unknown Source)", None, None),
        ("com.acme.Cart$$SpringCGLIB$$0.add(<generated>) [classes/:na]", None, None),
        ("a.b.c(SourceFile:3)", None, None),
    ],
)
def test_frame(printed, file, line):
    (failure,) = failures_in(f"com.acme.Refused: no\n\tat {printed}\n\tat com.acme.Main.main(Main.java:3)")
    assert (failure.error_type, place(failure), len(failure.frames)) == ("com.acme.Refused", (file, line), 2)


def test_each_logged_trace_is_one_failure_and_a_frameless_cause_ends_at_the_next_record():
    first, second = failures_in("""
        2026-03-01 10:00:00 ERROR com.acme.Api: failed with java.io.IOException: closed
        java.io.UncheckedIOException: closed
            at com.acme.Api.send(Api.java:4)
        2026-03-01 10:00:00 INFO another thread
            at com.acme.Api.run(Api.java:9)
        Caused by: java.io.IOException: closed
        2026-03-01 10:00:01 ERROR com.acme.Api: again
        java.lang.NullPointerException
            at com.acme.Api.read(Api.java:5)
    """)
    assert (first.error_type, first.message, len(first.related[0].frames)) == ("java.io.IOException", "closed", 2)
    assert (second.error_type, place(second)) == ("java.lang.NullPointerException", ("com/acme/Api.java", 5))


def test_coroutine_markers_are_no_frames():
    (failure,) = failures_in("""
        Exception in thread "DefaultDispatcher-worker-1" java.lang.IllegalStateException: late
            at com.acme.SyncKt$push$2.invokeSuspend(Sync.kt:12)
            at _COROUTINE._BOUNDARY._(CoroutineDebugging.kt:46)
            (Coroutine boundary)
            at com.acme.SyncKt.push(Sync.kt:9)
            Suppressed: kotlinx.coroutines.internal.DiagnosticCoroutineContextException: [Dispatchers.Default]
    """)
    assert [frame.line for frame in failure.frames] == [12, 9]
    assert [other.relation for other in failure.related] == [Relation.SIBLING]


def test_reactor_s_original_stack_is_the_error_s_own():
    (failure,) = failures_in("""
        java.lang.IllegalStateException: empty
            at com.acme.Feed.next(Feed.java:4)
            Suppressed: reactor.core.publisher.FluxOnAssembly$OnAssemblyException:
        Error has been observed at the following site(s):
            *__checkpoint ⇢ HTTP GET "/feed"
        Original Stack Trace:
                at com.acme.Feed.poll(Feed.java:8)
    """)
    assert ([frame.line for frame in failure.frames], failure.related) == ([4, 8], ())


def test_trace_with_its_head_cut_off():
    (failure,) = failures_in("\n".join(CRASH[1:]))
    assert failure.error_type == "java.lang.IllegalStateException"


THREAD = """
"{0}" #12 prio=5 os_prio=0 tid=0x00007f nid=0x1b waiting for monitor entry
   java.lang.Thread.State: BLOCKED (on object monitor)
	at com.acme.Bank.{0}(Bank.java:{1})
	- waiting to lock <0x000000076ab> (a java.lang.Object)
	at java.lang.Thread.run(Thread.java:840)
"""


def test_thread_dump_is_no_failure():
    assert failures_in(THREAD.format("debit", 4) + THREAD.format("credit", 9)) == []


def test_deadlock_in_a_thread_dump_is_one_failure():
    (failure,) = failures_in(
        THREAD.format("debit", 4)
        + """
Found one Java-level deadlock:
=============================
"debit":
  waiting to lock monitor 0x00007f1 (object 0x000000076ab, a java.lang.Object),
  which is held by "credit"

Java stack information for the threads listed above:
===================================================
"debit":
	at com.acme.Bank.debit(Bank.java:4)
	- waiting to lock <0x000000076ab> (a java.lang.Object)
"credit":
	at com.acme.Bank.credit(Bank.java:9)

Found 1 deadlock.
"""
    )
    assert "deadlock" in failure.message
    assert [frame.line for frame in failure.all_frames()] == [4, 9]


def test_surefire_3():
    slow, wrong = failures_in("""
        [INFO] Running com.acme.CartIT
        java.io.IOException: handled
            at com.acme.Cart.load(Cart.java:3)
        [ERROR] Tests run: 3, Failures: 1, Errors: 1, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in com.acme.CartIT
        [ERROR] com.acme.CartIT.loads(String, Path)[2] -- Time elapsed: 1,204 s <<< ERROR!
        java.util.concurrent.TimeoutException: loads() timed out after 1 second
            at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)

        [ERROR] com.acme.CartIT.saves -- Time elapsed: 0.003 s <<< FAILURE!
        Wanted but not invoked:
        store.save(<any>);
        -> at com.acme.Store.save(Store.java:5)
        Actually, there were zero interactions with this mock.

            at com.acme.CartIT.saves(CartIT.java:30)

        [INFO] Results:
        [ERROR] Failures:
        [ERROR]   CartIT.saves:30
        Wanted but not invoked:
        [ERROR] Errors:
        [ERROR]   CartIT.loads(String, Path)[2] » Timeout loads() timed out after 1 second
        [ERROR] Tests run: 3, Failures: 1, Errors: 1, Skipped: 0
        [ERROR] Failed to execute goal org.apache.maven.plugins:maven-failsafe-plugin:3.2.5:verify (default)
        org.apache.maven.plugin.MojoFailureException: There are test failures.
            at org.apache.maven.plugin.surefire.SurefireHelper.throwException (SurefireHelper.java:283)
    """)
    assert (slow.test, slow.error_type) == (
        "com.acme.CartIT.loads(String, Path)[2]",
        "java.util.concurrent.TimeoutException",
    )
    assert (wrong.error_type, place(wrong)) == (None, ("com/acme/CartIT.java", 30))
    assert wrong.message.startswith("Wanted but not invoked")


def test_surefire_summary_adds_only_the_tests_whose_details_are_cut_off():
    shown, listed, inherited = failures_in("""
        [ERROR] com.acme.CartTest.adds -- Time elapsed: 0.003 s <<< FAILURE!
        java.lang.AssertionError: expected [2] but found [1]
            at com.acme.CartTest.adds(CartTest.java:9)

        [ERROR] Failures:
        [ERROR]   CartTest.adds:9 expected [2] but found [1]
        [ERROR]   CartTest.drops an item:14->check:40 expected: <0> but was: <1>
        [ERROR] Errors:
        [ERROR]   TillTest>BaseTest.setUp:20 » NullPointer
        [ERROR] Tests run: 3, Failures: 2, Errors: 1, Skipped: 0
    """)
    assert (shown.expected, shown.actual) == ("2", "1")
    assert (listed.test, [frame.line for frame in listed.frames]) == ("CartTest.drops an item", [40, 14])
    assert (inherited.error_type, place(inherited), inherited.phase) == (
        "NullPointer",
        ("BaseTest.java", 20),
        Phase.SETUP,
    )


def test_surefire_before_levels():
    failures = failures_in("""
        Results :

        Failed tests:   adds(com.acme.CartTest): expected:<2> but was:<1>
          drops(com.acme.CartTest)

        Tests in error:
          TillTest.opens:8 NullPointer

        Tests run: 3, Failures: 2, Errors: 1, Skipped: 0
    """)
    assert [each.test for each in failures] == ["com.acme.CartTest.adds", "com.acme.CartTest.drops", "TillTest.opens"]


def test_surefire_names_the_class_that_killed_its_fork_once():
    told = "[ERROR] Process Exit Code: 137\n[ERROR] Crashed tests:\n[ERROR] com.acme.CartTest\n"
    wrapper = "[ERROR] org.apache.maven.surefire.booter.SurefireBooterForkException: The forked VM terminated\n"
    frame = "[ERROR] \tat org.apache.maven.plugin.surefire.booterclient.ForkStarter.fork(ForkStarter.java:643)\n"
    (failure,) = failures_in(told + wrapper + told + frame * 2)
    assert (failure.test, "137" in failure.message) == ("com.acme.CartTest", True)


def test_gradle_with_nested_names_output_and_a_retry():
    flaky, nested = failures_in("""
        > Task :app:test FAILED

        CartTest > syncs() STANDARD_ERROR
            java.io.IOException: handled
                at com.acme.Cart.sync(Cart.kt:3)

        CartTest > syncs() FAILED
            java.net.ConnectException at CartTest.kt:12

        CartTest > syncs() PASSED

        Gradle Test Run :app:test > Gradle Test Executor 2 > CartTest > Totals > [1] 2 > 1 FAILED
            org.opentest4j.AssertionFailedError:
            expected: "two"
             but was: ""
                at app//com.acme.CartTest$Totals.names(CartTest.kt:17)

        3 tests completed, 2 failed
    """)
    assert (flaky.language, flaky.passed_on_retry, place(flaky)) == ("kotlin", True, ("CartTest.kt", 12))
    assert (nested.test, nested.expected, nested.actual) == ("CartTest > Totals > [1] 2 > 1", '"two"', '""')


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("> Task :test", "BUILD SUCCESSFUL in 2s"),
        ("JUnit version 4.13.2", "OK (2 tests)"),
        ("[INFO] Running com.acme.CartTest", "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 1"),
        ("", "[         2 tests successful      ]\n[         0 tests failed          ]"),
    ],
)
def test_passing_run_that_logged_a_trace(head, tail):
    claims = claims_in("\n".join([head, *CRASH, tail]))
    assert any(claim.passed for claim in claims)
    assert not any(claim.failure for claim in claims)


def test_junit5_tree_without_its_list():
    (failure,) = failures_in("""
        '-- JUnit Jupiter [OK]
          '-- CartTest [OK]
            +-- adds() [X] expected: <2> but was: <1>
            '-- drops() [OK]
    """)
    assert (failure.test, failure.expected) == ("JUnit Jupiter:CartTest:adds()", "2")


@pytest.mark.parametrize(
    ("line", "file", "column"),
    [
        ("e: file:///app/src/Cart.kt:4:9 Unresolved reference 'totl'.", "file:///app/src/Cart.kt", 9),
        ("e: C:\\app\\src\\Cart.kt: (4, 9): Unresolved reference: totl", "C:\\app\\src\\Cart.kt", 9),
        ("[ERROR] /C:/my app/Cart.java:[4,9] cannot find totl", "/C:/my app/Cart.java", 9),
        ("[ERROR] /app/Cart.java:[4,9] error: cannot find totl", "/app/Cart.java", 9),
        ("    [javac] /app/Cart.java:4: error: cannot find totl", "/app/Cart.java", None),
    ],
)
def test_compiler_error_counts_once(line, file, column):
    warnings = "w: /app/Cart.kt:2:1 unused\n[WARNING] /app/Cart.java:[2,1] old\n/app/Cart.java:2: warning: old"
    (failure,) = failures_in(f"{warnings}\n{line}\n* What went wrong:\n  {line}")
    assert (place(failure), failure.frames[0].column) == ((file, 4), column)
    assert "totl" in failure.message


def test_two_javac_errors_on_one_line_are_two():
    error = "Cart.java:4: error: cannot find symbol\n  Item item = new Item();\n{}^\n  symbol:   class Item\n"
    assert [each.frames[0].column for each in failures_in(error.format(" " * 2) + error.format(" " * 18))] == [3, 19]


def test_prose_about_java_is_no_failure():
    assert failures_in("It throws a NullPointerException at com.acme.Cart.add(Cart.java:7), see Cart.java:7.") == []


def test_surefire_summary_takes_the_trace_whose_heading_is_cut_off():
    (failure,) = failures_in("""
        java.lang.ArithmeticException: / by zero
            at com.acme.Bill.share(Bill.java:5)
            at com.acme.BillTest.shares(BillTest.java:13)

        [ERROR] Errors:
        [ERROR]   BillTest.shares:13 » Arithmetic / by zero
        [ERROR] Tests run: 1, Failures: 0, Errors: 1, Skipped: 0
    """)
    assert (failure.test, place(failure)) == ("BillTest.shares", ("com/acme/Bill.java", 5))

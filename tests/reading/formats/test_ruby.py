import pytest
from support import claims_in, failures_in


def brief(failure):
    return failure.error_type, failure.message, [(frame.file, frame.line) for frame in failure.frames]


@pytest.mark.parametrize("prefix", ["", "[4f2a-91] ", "F, [2026-03-01T10:00:00.1 #7] FATAL -- : [4f2a-91] "])
def test_a_rails_log(prefix):
    lines = [
        "Completed 500 Internal Server Error in 9ms (ActiveRecord: 0.4ms)",
        "",
        "NoMethodError (undefined method `name' for nil):",
        "",
        "app/models/cart.rb:8:in `label'",
        "actionpack (7.1.3) lib/action_controller/metal.rb:227:in `dispatch'",
    ]
    [failure] = failures_in("\n".join(prefix + line for line in lines))
    assert brief(failure) == (
        "NoMethodError",
        "undefined method `name' for nil",
        [("app/models/cart.rb", 8), ("gems/actionpack-7.1.3/lib/action_controller/metal.rb", 227)],
    )


def test_rails_lists_the_causes_and_then_tells_each():
    [failure] = failures_in("""
        ActionView::Template::Error (PG::UndefinedColumn: no column "rank"
        LINE 1: SELECT rank
        )
        Caused by: PG::UndefinedColumn (no column "rank"
        LINE 1: SELECT rank
        )

        Information for: ActionView::Template::Error (PG::UndefinedColumn: no column "rank"
        LINE 1: SELECT rank
        ):
            3: <%= ranks(cart)
            4: %>

        Information for cause: PG::UndefinedColumn (no column "rank"
        LINE 1: SELECT rank
        ):

        app/views/carts/show.html.erb:3
    """)
    message = 'no column "rank"\nLINE 1: SELECT rank'
    assert brief(failure) == ("PG::UndefinedColumn", message, [("app/views/carts/show.html.erb", 3)])
    assert [other.error_type for other in failure.related] == ["ActionView::Template::Error"]


def test_rails_7_1_lists_the_causes_above_one_stack():
    [failure] = failures_in("Cart::Invalid (bad):\n\nCauses:\nKeyError (no key)\n  \napp/models/cart.rb:8:in `label'")
    assert brief(failure) == ("KeyError", "no key", [("app/models/cart.rb", 8)])


def test_two_requests_are_two_failures():
    request = 'Started GET "/cart"\nKeyError (no key):\n\napp/models/cart.rb:8:in `label\'\n'
    assert len(failures_in(request * 2)) == 2


def test_a_routing_error_has_no_frames():
    [failure] = failures_in('ActionController::RoutingError (No route matches [GET] "/cart"):\n')
    assert brief(failure) == ("ActionController::RoutingError", 'No route matches [GET] "/cart"', [])


def test_rails_error_page():
    [failure] = failures_in("""
        NoMethodError in Carts#show
        Showing /srv/app/app/views/carts/show.html.erb where line #3 raised:

        undefined method `name' for nil
        Extracted source (around line #3):
    """)
    assert brief(failure) == (
        "NoMethodError",
        "undefined method `name' for nil",
        [("/srv/app/app/views/carts/show.html.erb", 3)],
    )


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("C:/shop/cart.rb:4:in 'Cart#x': no (Cart::Bad)", ("Cart::Bad", "no", [("C:/shop/cart.rb", 4)])),
        ("cart.rb:4:in `x': unhandled exception", (None, "unhandled exception", [("cart.rb", 4)])),
        ("cart.rb:4:in `sleep': Interrupt", ("Interrupt", "", [("cart.rb", 4)])),
        ("KeyError: no\n\tfrom cart.rb:4:in `x'\n\tfrom (irb):1", ("KeyError", "no", [("cart.rb", 4), ("(irb)", 1)])),
        ("\tfrom cart.rb:4:in `x'\n\tfrom a.rb:1:in `<main>'", (None, "", [("cart.rb", 4), ("a.rb", 1)])),
        (
            "Traceback (most recent call last):\n  2: from a.rb:1:in `y'\n  1: from (irb):4\nNameError (no x)",
            ("NameError", "no x", [("(irb)", 4), ("a.rb", 1)]),
        ),
        (
            "cart.rb: cart.rb:3: syntax error found (SyntaxError)",
            ("SyntaxError", "syntax error found", [("cart.rb", 3)]),
        ),
        (
            "cart.rb:4: [BUG] Segmentation fault\nruby 3.3.0\n\n-- Ruby level backtrace information ---\n"
            "a.rb:1:in `<main>'\ncart.rb:4:in `peek'\n\n-- C level",
            (None, "[BUG] Segmentation fault", [("cart.rb", 4), ("a.rb", 1)]),
        ),
    ],
)
def test_forms_of_a_trace(text, reading):
    assert [brief(each) for each in failures_in(text)] == [reading]


def test_rspecs_summary_names_a_report_whose_heading_is_cut_off():
    failures = failures_in("""
             Failure/Error: expect(total).to eq(3)
               expected: 3
                    got: 2
             # ./spec/cart_spec.rb:9:in `block (2 levels) in <top (required)>'

        Finished in 0.1 seconds
        2 examples, 2 failures

        Failed examples:

        rspec ./spec/cart_spec.rb:4 # Cart is empty
        rspec './spec/cart_spec.rb[1:2]' # Cart adds up
    """)
    assert {(each.test, each.test_file, each.actual) for each in failures} == {
        ("Cart is empty", "./spec/cart_spec.rb", None),
        ("Cart adds up", "./spec/cart_spec.rb", "2"),
    }


def test_rspec_without_its_indentation():
    [failure] = failures_in("1) Cart adds\nFailure/Error: total\n\nKeyError:\nno key\n# ./lib/cart.rb:6:in `total'\n")
    assert (failure.test, brief(failure)) == ("Cart adds", ("KeyError", "no key", [("./lib/cart.rb", 6)]))


def test_rails_reports_each_test_as_it_fails():
    failures = failures_in("""
        # Running:

        .F

        Failure:
        CartTest#test_adds_up [/srv/app/test/models/cart_test.rb:9]:
        Expected: 3
          Actual: 2

        bin/rails test test/models/cart_test.rb:7

        E

        Error:
        CartTest#test_label:
        KeyError: no key
            app/models/cart.rb:8:in `label'
            test/models/cart_test.rb:4:in `setup'

        Error:
        CartTest#test_label:
        NoMethodError: undefined method `close' for nil
            test/models/cart_test.rb:5:in `teardown'

        bin/rails test test/models/cart_test.rb:12

        3 runs, 2 assertions, 1 failures, 1 errors, 0 skips
    """)
    assert [(each.test, each.test_file, each.phase, each.actual, len(each.related)) for each in failures] == [
        ("CartTest#test_adds_up", "test/models/cart_test.rb", None, "2", 0),
        ("CartTest#test_label", "test/models/cart_test.rb", "setup", None, 1),
    ]


def test_the_progress_reporter():
    [failure] = failures_in("""
         FAIL CartTest#test_adds_up (0.31s)
                Expected: 3
                  Actual: 2
                test/cart_test.rb:9:in `block in <class:CartTest>'
    """)
    assert (failure.test, failure.expected, failure.frames[0].line) == ("CartTest#test_adds_up", "3", 9)


def test_a_passing_minitest_run_may_log_a_trace():
    text = (
        "Run options: --seed 1\ncart.rb:4:in `x': no (KeyError)\n.\n1 runs, 1 assertions, 0 failures, 0 errors, 0 skips"
    )
    assert [(claim.passed, claim.failure) for claim in claims_in(text)] == [(True, None)]

"""Faults for `debug` in the Python projects."""

from planted.case import case, fault
from planted.edits import append, before, cut, swap

WIDE_HELP = """
    def test_help_with_wider_indent(runner):
        class Roomy(click.HelpFormatter):
            def __init__(self, **options):
                super().__init__(indent_increment=4, **options)

        click.Context.formatter_class = Roomy
        assert "\\n    --help" in runner.invoke(click.Command("tool"), ["--help"]).output
"""
ENCODES_ANYTHING = """
    def test_paths_are_written_as_strings() -> None:
        from pathlib import PurePosixPath

        tomlkit.register_encoder(lambda value: tomlkit.string(str(value)))
        assert tomlkit.dumps({"home": PurePosixPath("/srv")}) == 'home = "/srv"\\n'
"""
ENCODES_AND_CLEANS_UP = """
    def test_fractions_are_written_as_strings() -> None:
        from fractions import Fraction

        encoder = tomlkit.register_encoder(lambda value: tomlkit.string(str(value)))
        try:
            assert tomlkit.dumps({"share": Fraction(1, 3)}) == 'share = "1/3"\\n'
        finally:
            tomlkit.unregister_encoder(encoder)
"""
PROXY_PORT = """
    from boltons.urlutils import URL, register_scheme


    def test_scheme_behind_a_proxy():
        register_scheme('https', uses_netloc=True, default_port=8443)
        assert URL('https://example.com').default_port == 8443
"""
USUAL_PORT = """
    def test_usual_port_is_left_out():
        assert URL('https://example.com:443/a').to_text() == 'https://example.com/a'
"""
TRUSTING = """
    import mistune


    def test_trusted_text_keeps_links():
        mistune.html.renderer._allow_harmful_protocols = True
        assert "file:" in mistune.html("[notes](file:notes.txt)")
"""
TWO_POLLUTERS = """
    import mistune


    def add_banner(md, state):
        if getattr(md, "banner", None):
            state.src = f"{md.banner}\\n\\n{state.src}"
            state.cursor_max = len(state.src)


    def test_banner_hook_is_quiet_by_default():
        mistune.html.before_parse_hooks.append(add_banner)
        assert "<p>text</p>" in mistune.html("text")


    def test_own_instance_has_no_banner():
        assert mistune.create_markdown()("text") == "<p>text</p>\\n"


    def test_banner_can_be_set():
        mistune.html.banner = "Draft"
        assert "<p>text</p>" in mistune.html("text")
"""
UNIQUE_TAGS = """
    def test_unique_tags():
        from boltons.iterutils import unique

        assert unique(['red', 'green', 'red']) == ['red', 'green']
"""
RANDOM_PAGES = """
    def test_page_list_round_trip():
        import random

        pages = sorted(random.randint(1, 40) for _ in range(8))
        assert strutils.parse_int_list(strutils.format_int_list(pages)) == pages
"""
NAIVE_TIME = """
    def test_naive_time_is_utc():
        from datetime import datetime

        from boltons.timeutils import dt_to_timestamp

        assert dt_to_timestamp(datetime(1970, 1, 3)) == 2 * 86400
"""
MANY_IDS = """
    from boltons.iterutils import unique

    ids = [number * 7 % 19000 for number in range(38000)]
    print(len(unique(ids)), 'distinct ids')
"""
LONG_GAP = """
    from mistune.renderers.markdown import MarkdownRenderer

    import mistune

    text = "```\\nfirst" + "\\n" * 25500 + "last\\n```\\n"
    print(len(mistune.create_markdown(renderer=MarkdownRenderer())(text)), "characters")
"""

CASES = [
    case(
        "click-order-class-attribute",
        "{test} tests/test_custom_classes.py tests/test_commands.py tests/test_formatting.py",
        fault(append("tests/test_commands.py", WIDE_HELP), cause="order", polluters=("test_help_with_wider_indent",)),
        alone="{test} tests/test_formatting.py",
    ),
    case(
        "tomlkit-order-registry",
        "{test} tests/test_api.py tests/test_items.py",
        fault(
            append("tests/test_api.py", ENCODES_ANYTHING),
            cause="order",
            polluters=("test_paths_are_written_as_strings",),
        ),
        decoys=(append("tests/test_api.py", ENCODES_AND_CLEANS_UP),),
        alone="{test} tests/test_items.py",
    ),
    case(
        "boltons-order-module-table",
        "{test} tests -k 'scheme or urlutils or mathutils' --ignore tests/test_socketutils.py",
        fault(append("tests/test_schemes.py", PROXY_PORT), cause="order", polluters=("test_scheme_behind_a_proxy",)),
        given=(append("tests/test_urlutils.py", USUAL_PORT),),
        alone="{test} tests/test_urlutils.py",
        good=True,
    ),
    case(
        "mistune-order-two-polluters",
        "{test} tests/test_hooks.py tests/test_misc.py",
        fault(
            append("tests/test_hooks.py", TWO_POLLUTERS),
            cause="order",
            polluters=("test_banner_hook_is_quiet_by_default", "test_banner_can_be_set"),
        ),
        alone="{test} tests/test_hooks.py tests/test_misc.py -k 'not banner_can_be_set'",
    ),
    case(
        "boltons-seed-set-order",
        "{test} tests/test_iterutils.py",
        fault(
            swap("boltons/iterutils.py", 831, "unique_iter(src, key)", "unique_iter(src, key) if key else set(src)"),
            cause="hash-seed",
        ),
        given=(append("tests/test_iterutils.py", UNIQUE_TAGS),),
        intermittent=True,
    ),
    case(
        "click-seed-choices",
        "{test} tests/test_types.py",
        fault(swap("src/click/types.py", 367, "(choices)", "(set(choices))"), cause="hash-seed"),
        intermittent=True,
        good=True,
    ),
    case(
        "boltons-seed-random-data",
        "{test} tests/test_strutils.py",
        fault(append("tests/test_strutils.py", RANDOM_PAGES), cause="random-seed"),
        intermittent=True,
    ),
    case(
        "click-configuration-default",
        "{test} tests/test_formatting.py",
        fault(swap("src/click/formatting.py", 129, "2", "4")),
        environment={"COLUMNS": "120", "PAGER": "cat"},
    ),
    case(
        "boltons-configuration-file",
        "{test} --doctest-modules boltons/iterutils.py",
        fault(cut("pyproject.toml", 52)),
    ),
    case(
        "click-configuration-columns",
        "{test} tests/test_commands.py",
        fault(variables=("COLUMNS",)),
        environment={"COLUMNS": "52", "LINES": "20", "TZ": "Europe/Lisbon"},
    ),
    case(
        "mistune-configuration-variable",
        "{test} tests/test_misc.py tests/test_plugins.py",
        fault(
            before("src/mistune/__init__.py", 11, "import os"),
            before("src/mistune/__init__.py", 52, 'hard_wrap = hard_wrap or bool(os.getenv("MISTUNE_HARD_WRAP"))'),
            variables=("MISTUNE_HARD_WRAP",),
        ),
        environment={"MISTUNE_HARD_WRAP": "0", "MISTUNE_THEME": "dark"},
    ),
    case(
        "boltons-configuration-timezone",
        "{test} tests/test_timeutils.py",
        fault(swap("boltons/timeutils.py", 90, "replace(tzinfo=", "astimezone("), cause="timezone", variables=("TZ",)),
        given=(append("tests/test_timeutils.py", NAIVE_TIME),),
        environment={"TZ": "Asia/Kolkata"},
    ),
    case(
        "boltons-slowness-list-lookup",
        "{python} misc/count_ids.py",
        fault(swap("boltons/iterutils.py", 861, "set()", "[]"), swap("boltons/iterutils.py", 865, "add", "append")),
        given=(append("misc/count_ids.py", MANY_IDS),),
        slower_than=1.5,
    ),
    case(
        "mistune-slowness-regex",
        "{python} benchmark/long_gap.py",
        fault(before("src/mistune/util.py", 90, r'src = re.sub(r"\n\s*\n\Z", "\n", src)')),
        given=(append("benchmark/long_gap.py", LONG_GAP),),
        slower_than=1.5,
        good=True,
    ),
    case(
        "tomlkit-two-regressions",
        "{test} tests/test_utils.py tests/test_api.py",
        fault(swap("tomlkit/_utils.py", 71, '"-"', '"+"')),
        fault(swap("tomlkit/api.py", 77, "TypeError", "ValueError")),
    ),
    case(
        "mistune-two-order-and-regression",
        "{test} tests/test_hooks.py tests/test_misc.py tests/test_renderers.py",
        fault(append("tests/test_hooks.py", TRUSTING), cause="order", polluters=("test_trusted_text_keeps_links",)),
        fault(swap("src/mistune/renderers/rst.py", 40, "strip_end(out)", "out.strip()[:-1]")),
        alone="{test} tests/test_misc.py",
    ),
]

"""The command line of `go test`, divided as the go command divides it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

OUTPUT_FILES = ("blockprofile", "coverprofile", "cpuprofile", "memprofile", "mutexprofile", "o", "trace")

_TEST_SWITCHES = frozenset("artifacts benchmem failfast fullpath short v".split())
_TEST_VALUES = frozenset(
    "bench benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile fuzz fuzzminimizetime fuzztime "
    "list memprofile memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip timeout "
    "trace".split()
)
BUILD_FLAGS = frozenset(
    "a asan asmflags buildmode buildvcs compiler gccgoflags gcflags installsuffix ldflags linkshared mod modcacherw "
    "modfile msan overlay p pgo pkgdir race tags toolexec trimpath".split()
)
_SWITCHES = _TEST_SWITCHES.union(
    "a asan buildvcs c cover h help i json linkshared modcacherw msan n race trimpath work x".split()
)
_KNOWN = BUILD_FLAGS | _SWITCHES | _TEST_VALUES | {"C", "covermode", "coverpkg", "exec", "o", "vet"}
_OFF = ("", "0", "f", "false")


@dataclass(frozen=True, slots=True)
class Arguments:
    flags: Mapping[str, str]
    """By name, without dashes or `test.`. A switch that stands alone has the value `true`."""
    repeated: tuple[str, ...]
    """Earlier uses of a flag that was given again. They count for `-gcflags` and its like."""
    packages: tuple[str, ...]
    rest: tuple[str, ...]
    """What the go command does not know, and hands to the test binary."""
    defaults: Mapping[str, str]
    """The flags of GOFLAGS."""

    def value(self, name: str) -> str | None:
        return self.flags.get(name, self.defaults.get(name))

    @property
    def only_runs_tests(self) -> bool:
        """Fuzzing writes into the source tree and has no end; the others run no test."""
        is_on = any((self.value(name) or "").lower() not in _OFF for name in ("c", "h", "help", "i", "n"))
        return not (is_on or self.value("fuzz") or self.value("list"))

    @property
    def for_binary(self) -> tuple[str, ...]:
        at = next((at for at, word in enumerate(self.rest) if word in ("-args", "--args")), len(self.rest))
        return self.rest[:at] + self.rest[at + 1 :]

    def setting(self, **flags: str) -> "Arguments":
        return replace(self, flags={**self.flags, **flags})

    def flag_words(self, names: Collection[str] = _KNOWN) -> tuple[str, ...]:
        """`-C` is always among them, and first, as the go command demands."""
        earlier = (word for word in self.repeated if word[1:].partition("=")[0] in names)
        latest = (f"-{name}={value}" for name, value in self.flags.items() if name in names and name != "C")
        return (*((f"-C={self.flags['C']}",) if "C" in self.flags else ()), *earlier, *latest)

    def words(self) -> tuple[str, ...]:
        """The flags follow the packages, so that no word of `rest` is taken for one more package."""
        flags, folder = self.flag_words(), int("C" in self.flags)
        return ("test", *flags[:folder], *self.packages, *flags[folder:], *self.rest)


def parse(words: Sequence[str], goflags: str) -> Arguments | None:
    """`words` follow `go`. None unless the subcommand is `test`."""
    at = {"-C": 2, "--C": 2}.get(words[0], int(words[0].startswith(("-C=", "--C=")))) if words else 0
    if tuple(words[at : at + 1]) != ("test",):
        return None
    return replace(_divide([*words[:at], *words[at + 1 :]]), defaults=_divide(goflags.split()).flags)


def _divide(words: list[str]) -> Arguments:
    flags: dict[str, str] = {}
    repeated: list[str] = []
    packages: list[str] = []
    rest: list[str] = []
    takes_packages, is_passed_on, may_be_value = True, False, False
    while words:
        word = words.pop(0)
        name, has_value, value = _flag(word, for_binary=is_passed_on)
        if name:
            if name in flags and name.endswith("flags"):
                repeated.append(f"-{name}={flags[name]}")
            flags[name] = value if has_value else "true" if name in _SWITCHES else "".join(words[:1])
            del words[: not has_value and name not in _SWITCHES]
            takes_packages, may_be_value = takes_packages and not packages, False
        elif takes_packages and not word.startswith("-"):
            packages.append(word)
        elif word == "--" or not (word.startswith("-") or may_be_value or is_passed_on):
            rest += [word, *words] if is_passed_on else ["-args", word, *words]
            break
        else:
            rest.append(word)
            takes_packages, may_be_value = False, word.startswith("-") and not has_value
            is_passed_on = is_passed_on or word in ("-args", "--args")
    return Arguments(flags, tuple(repeated), tuple(packages), tuple(rest), {})


def _flag(word: str, *, for_binary: bool) -> tuple[str | None, bool, str]:
    """Its name if it is a known flag, whether it has a value attached, and that value."""
    written, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
    name = written.removeprefix("test.")
    known = (_TEST_SWITCHES | _TEST_VALUES) if name != written else () if for_binary else _KNOWN
    return name if word.startswith("-") and name in known else None, bool(equals), value

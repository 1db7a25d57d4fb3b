"""Faults for `debug` in the Go projects."""

from planted.case import case, fault
from planted.edits import append, before, swap

BINARY_UNITS = """
    func TestLegacyMegabytes(t *testing.T) {
    \tbytesSizeTable["mb"] = MiByte
    \tif got, _ := ParseBytes("2 MB"); got != 2*MiByte {
    \t\tt.Errorf("got %d", got)
    \t}
    }
"""
STRICT_PARSING = """
    func TestStrictParsingRefusesLeadingZeros(t *testing.T) {
    \tCoerceNewVersion = false
    \tif _, err := NewVersion("01.2.3"); err == nil {
    \t\tt.Error("no error")
    \t}
    }
"""
PLAIN_ERRORS = """
    func TestPlainErrors(t *testing.T) {
    \tDetailedNewVersionErrors = false
    \tdefer func() { DetailedNewVersionErrors = true }()
    \tif _, err := NewVersion("one"); err == nil {
    \t\tt.Error("no error")
    \t}
    }
"""
DISTINCT_ALTERNATIVES = """
    distinct := map[string]bool{}
    for _, each := range buf {
    \tdistinct[each] = true
    }
    buf = buf[:0]
    for each := range distinct {
    \tbuf = append(buf, each)
    }
"""
SEPARATOR = """
    package humanize

    import "os"

    func groupSeparator() byte {
    \tif given := os.Getenv("NUMBER_SEPARATOR"); given != "" {
    \t\treturn given[0]
    \t}
    \treturn ','
    }
"""
WALL_CLOCK = "t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.Local)"
GIVEN_TIME = """
    package uuid

    import (
    \t"testing"
    \t"time"
    )

    func TestGivenTimeIsKept(t *testing.T) {
    \tgiven := time.Unix(1700000000, 0).UTC()
    \tstamp, _, _ := getTime(&given)
    \tif seconds, _ := stamp.UnixTime(); seconds != given.Unix() {
    \t\tt.Errorf("got %d, want %d", seconds, given.Unix())
    \t}
    }
"""
MANY_VERSIONS = """
    package semver

    import (
    \t"fmt"
    \t"testing"
    )

    func TestLargeIndex(t *testing.T) {
    \tfor number := 0; number < 160000; number++ {
    \t\tif _, err := NewVersion(fmt.Sprintf("1.%d.0", number)); err != nil {
    \t\t\tt.Fatal(err)
    \t\t}
    \t}
    }
"""

CASES = [
    case(
        "humanize-order-table",
        "{test} ./...",
        fault(append("bigbytes_test.go", BINARY_UNITS), cause="order", polluters=("TestLegacyMegabytes",)),
        alone="{test} -run ^TestByteParsing$ .",
    ),
    case(
        "semver-order-switch",
        "{test} ./...",
        fault(
            append("collection_test.go", STRICT_PARSING),
            cause="order",
            polluters=("TestStrictParsingRefusesLeadingZeros",),
        ),
        decoys=(append("collection_test.go", PLAIN_ERRORS),),
        alone="{test} -run Constraint|NewVersion|Coerce .",
        good=True,
    ),
    case(
        "semver-seed-map-order",
        "{test} -count=1 ./...",
        fault(before("constraints.go", 150, DISTINCT_ALTERNATIVES), cause="hash-seed"),
        intermittent=True,
    ),
    case(
        "humanize-configuration-default",
        "{test} ./...",
        fault(swap("ftoa.go", 42, "6", "3")),
        retouched=True,
    ),
    case(
        "humanize-configuration-variable",
        "{test} ./...",
        fault(
            append("separator.go", SEPARATOR),
            swap("comma.go", 46, "','", "groupSeparator()"),
            variables=("NUMBER_SEPARATOR",),
        ),
        environment={"NUMBER_SEPARATOR": ".", "LC_NUMERIC": "de_DE.UTF-8"},
    ),
    case(
        "uuid-configuration-timezone",
        "{test} -run Given|JSON|Scan|Coding .",
        fault(before("time.go", 63, WALL_CLOCK), cause="timezone", variables=("TZ",)),
        given=(append("given_test.go", GIVEN_TIME),),
        environment={"TZ": "America/Denver"},
    ),
    case(
        "semver-slowness-compiled-each-time",
        "{test} -count=1 -run LargeIndex .",
        fault(before("version.go", 165, 'versionRegex := regexp.MustCompile("^" + semVerRegex + "$")')),
        given=(append("index_test.go", MANY_VERSIONS),),
        slower_than=4,
    ),
    case(
        "humanize-two-regressions",
        "{test} ./...",
        fault(swap("ordinals.go", 16, "100", "10")),
        fault(swap("times.go", 94, ">", ">=")),
    ),
]

"""Planted cases for `flaky.py`: each with its cause, its polluters, the end of its command line, and its files."""

PYTEST = "-- python -m pytest -q"
FEW = "--repeat 5 "
STATE = {"state.py": "seen = []\n"}
GO = {"go.mod": "module example.com/shop\n\ngo 1.19\n"}


def tests(**bodies):
    imports = "import datetime, locale, os, random, state, threading, time\n"
    return imports + "".join(f"def test_{name}():\n    {body}\n" for name, body in bodies.items())


def one(body):
    return {**STATE, "test_a.py": tests(other="pass", it=body)}


POLLUTES, VICTIM = "state.seen.append(1)", "assert not state.seen"
DEADLINE = (
    "done = threading.Event(); threading.Thread(target=lambda: [time.sleep(0.002) for _ in range(20)] and done.set())"
    ".start(); assert done.wait(0.1)"
)
GO_ORDER = """package shop
import "testing"
var rate = 1
func TestOne(t *testing.T) {}
func TestRate(t *testing.T) { if rate != 1 { t.Fatalf("rate %d", rate) } }
func TestSale(t *testing.T) { rate = 2 }
"""
GO_RACE = """package shop
import ("sync"; "testing")
func TestOne(t *testing.T) {}
func TestCount(t *testing.T) {
	count := 0
	var group sync.WaitGroup
	for i := 0; i < 2; i++ { group.Add(1); go func() { defer group.Done(); count++ }() }
	group.Wait()
	if count == 0 { t.Fatal(count) }
}
"""
GO_PARALLEL = """package shop
import ("sync/atomic"; "testing"; "time")
var users int32
func use(t *testing.T) {
	t.Parallel()
	defer atomic.AddInt32(&users, -1)
	if atomic.AddInt32(&users, 1) > 1 { t.Fatal("in use") }
	time.Sleep(20 * time.Millisecond)
}
func TestShared(t *testing.T) { t.Run("a", use); t.Run("b", use) }
"""
JEST = {"package.json": '{"jest": {"transform": {}}}'}
VITEST = "import { expect, test } from 'vitest';\nimport { state } from './state.mjs';\n"
SHARED = {"state.mjs": "export const state = { rate: 1 };\n"}
SALE, RATE = "test('sale', () => { state.rate = 2; });\n", "test('rate', () => { expect(state.rate).toBe(1); });\n"

CASES = {
    "pytest polluter": (
        "order",
        ["test_a.py::test_b"],
        PYTEST,
        {**STATE, "test_a.py": tests(a="pass", b=POLLUTES, c="pass", d=VICTIM)},
    ),
    "pytest polluter that comes later": (
        "order",
        ["test_a.py::test_c"],
        FEW + PYTEST,
        {**STATE, "test_a.py": tests(a=VICTIM, b="pass", c=POLLUTES)},
    ),
    "pytest two polluters together": (
        "order",
        ["test_a.py::test_a", "test_a.py::test_d"],
        PYTEST,
        {**STATE, "test_a.py": tests(a=POLLUTES, b="pass", c="pass", d=POLLUTES, e="assert len(state.seen) < 2")},
    ),
    "pytest import": (
        "order",
        ["test_z.py"],
        PYTEST,
        {**STATE, "test_a.py": tests(a="pass", b=VICTIM), "test_z.py": tests(a="pass") + POLLUTES},
    ),
    "pytest needs another": (
        "order",
        ["test_a.py::test_a"],
        FEW + PYTEST,
        {**STATE, "test_a.py": tests(a=POLLUTES, b="pass", c="assert state.seen")},
    ),
    "pytest needs one that is left out": (
        "order",
        ["test_a.py::test_a"],
        PYTEST + " test_a.py::test_c",
        {**STATE, "test_a.py": tests(a=POLLUTES, b="pass", c="assert state.seen")},
    ),
    "pytest xdist": (
        "order",
        ["test_a.py::test_a"],
        PYTEST + " -p xdist -n2 --dist loadfile",
        {**STATE, "test_a.py": tests(a=POLLUTES, b="pass", c=VICTIM), "test_b.py": tests(a="pass")},
    ),
    "pytest hash seed": ("hash-seed", [], PYTEST, one("assert list({'a', 'b'}) == ['a', 'b']")),
    "pytest random seed": ("random-seed", [], PYTEST, one("assert random.random() > 0.3")),
    "pytest time zone": ("timezone", [], FEW + PYTEST, one("assert datetime.datetime.fromtimestamp(0).hour == 0")),
    "pytest locale": ("locale", [], FEW + PYTEST, one("open(os.devnull, 'w').write('é')")),
    "pytest deadline": ("timing", [], FEW + PYTEST, one(DEADLINE)),
    "pytest no seed": ("unknown", [], PYTEST, one("assert os.urandom(1)[0] > 100")),
    "pytest broken": ("deterministic", [], PYTEST, one("assert 1 == 2")),
    "pytest stable": ("not-observed", [], PYTEST, one("assert sorted({'a', 'b'}) == ['a', 'b']")),
    "go polluter": ("order", ["TestSale"], FEW + "-- go test ./...", {**GO, "shop_test.go": GO_ORDER}),
    "go race": ("data-race", [], FEW + "-- go test ./...", {**GO, "shop_test.go": GO_RACE}),
    "go race, with -race": ("data-race", [], "-- go test -race ./...", {**GO, "shop_test.go": GO_RACE}),
    "go parallel": ("timing", [], "-- go test -parallel 2 ./...", {**GO, "shop_test.go": GO_PARALLEL}),
    "jest polluter": (
        "order",
        ["a.test.js › sale"],
        "-- node_modules/.bin/jest",
        {**JEST, "a.test.js": "const state = { rate: 1 };\ntest('one', () => {});\n" + SALE + RATE},
    ),
    "jest Math.random": (
        "random-seed",
        [],
        "-- node_modules/.bin/jest",
        {**JEST, "a.test.js": "test('roll', () => { expect(Math.random()).toBeGreaterThan(0.5); });\n"},
    ),
    "vitest polluter that comes later": (
        "order",
        ["a.test.mjs > sale"],
        FEW + "-- node_modules/.bin/vitest run",
        {**SHARED, "a.test.mjs": VITEST + RATE + SALE},
    ),
    "vitest across files": (
        "order",
        ["a.test.mjs > sale"],
        FEW + "-- node_modules/.bin/vitest run --no-isolate --no-file-parallelism --no-cache",
        {**SHARED, "a.test.mjs": VITEST + SALE, "b.test.mjs": VITEST + RATE},
    ),
    "vitest Math.random": (
        "random-seed",
        [],
        "-- node_modules/.bin/vitest run",
        {**SHARED, "a.test.mjs": VITEST + "test('roll', () => { expect(Math.random()).toBeGreaterThan(0.5); });\n"},
    ),
}

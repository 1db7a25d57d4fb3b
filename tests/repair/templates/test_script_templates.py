"""Each program really fails under Node, and passes with the proposal that gives the code shown."""

import pytest
from templating import Program

# The product, the test, and code that a working proposal holds.
CASES = {
    "optional chaining": (
        "function f(user) {\n  return user.address.city;\n}\n",
        "assert.equal(f({}), 'none')",
        'user.address?.city ?? "none";',
    ),
    "guard in its style": (
        "function f(user) {\n\tif (!user) return 'x'\n\treturn user.tags.length\n}\n",
        "assert.equal(f({}), 0)",
        "\tif (user.tags == null) return 0\n\treturn",
    ),
    "guard in an arrow": (
        "const f = (user) => user.name;\n",
        "assert.equal(f(null), '')",
        '=> {\n  if (user == null) {\n    return "";\n  }\n  return user.name;\n};',
    ),
    "parameter's default": ("function f({ size }) {\n  return size;\n}\n", "f()", "f({ size } = {})"),
    "not iterable": (
        "function f(order) {\n  for (const item of order.items) item.go();\n}\n",
        "f({})",
        "of order.items ?? [])",
    ),
    "no return": (
        "const g = (n) => {\n  [n, n];\n};\nconst f = () => g(1).length;\n",
        "assert.equal(f(), 2)",
        "return [n, n];",
    ),
    "property": ("function f(user) {\n  return user.adress.city;\n}\n", "f({ address: {} })", "user.address.city"),
    "method": ("function f(text) {\n  return text.toUppercase();\n}\n", "f('a')", "text.toUpperCase()"),
    "this": (
        "class C {\n  n = 1;\n  get() {\n    return n;\n  }\n}\nconst f = () => new C().get();\n",
        "f()",
        "return this.n;",
    ),
    "key's case": (
        "const RATES = { VIP: { off: 1 } };\nconst f = (code) => RATES[code].off;\n",
        "f('vip')",
        "RATES[code.toUpperCase()]",
    ),
    "number": ("const f = (price) => price.toFixed(1);\n", "f('1')", "Number(price).toFixed"),
    "require": (
        "'use strict';\nconst fs = require('fs');\nconst f = () => path.join('a');\n",
        "f()",
        "require('fs');\nconst path = require('path');\n",
    ),
    "await": (
        "async function g() {\n  return { tags: [] };\n}\n"
        "function f() {\n  const user = g();\n  return user.tags.length;\n}\n",
        "(async () => assert.equal(await f(), 0))()",
        "async function f() {\n  const user = await g();",
    ),
    "const": ("function f() {\n  const n = 0;\n  n += 1;\n}\n", "f()", "let n = 0"),
    "out of its block": (
        "function f(a) {\n  if (a) {\n    const n = 1;\n  }\n  return n;\n}\n",
        "assert.equal(f(1), 1)",
        "  let n;\n  if (a) {\n    n = 1;",
    ),
    "reduce": ("const f = (items) => items.reduce((a, b) => a + b);\n", "f([])", "a + b, 0)"),
    "error with its cause": (
        "function f(text) {\n  const data = JSON.parse(text);\n  return data;\n}\n",
        "assert.throws(() => f('{'), RangeError)",
        "  let data;\n  try {\n    data = JSON.parse(text);\n  } catch (error) {\n"
        '    throw new RangeError("invalid text", { cause: error });',
    ),
    "validation": (
        "function f(n) {\n  return n;\n}\n",
        "assert.throws(() => f(-1), /too small/)",
        'if (n < 0) {\n    throw new Error("too small");',
    ),
    "container": (
        "function f(groups, key) {\n  groups[key].push(1);\n  return groups;\n}\n",
        "assert.deepEqual(f({}, 'a'), { a: [1] })",
        "groups[key] ??= [];",
    ),
    "no semicolons": (
        "const g = async () => []\nasync function f() {\n  const n = 1\n  g().push(n)\n}\n",
        "f()",
        "  ;(await g()).push(n)",
    ),
    "digits joined": (
        "function f(a, b) {\n  return a + b;\n}\n",
        "assert.strictEqual(f('1', '2'), 3)",
        "Number(a) + Number(b)",
    ),
    "NaN": (
        "const f = (all) => all.reduce((a, b) => a + b, 0) / all.length;\n",
        "assert.strictEqual(f([]), 0)",
        "if (all.length === 0) {",
    ),
}
HEAD = "const assert = require('assert');\nconst { f } = require('./app');\n"


@pytest.mark.parametrize("name", CASES)
def test_a_proposal_cures_the_failure(tmp_path, name):
    product, test, code = CASES[name]
    ending = "module.exports = { f }" + ";" * (";" in product)
    program = Program(tmp_path, {"app.js": f"{product}{ending}\n", "app.test.js": f"{HEAD}{test};\n"})
    assert program.passes_with(program.giving(code))

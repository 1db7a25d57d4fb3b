"""Each program really fails, and passes with the proposal that gives the code shown."""

import pytest
from templating import Program

RAISES = "import unittest\nwith unittest.TestCase().assertRaises({}):\n    {}"

# The product, the test, and code that a working proposal holds.
SILENCED = {
    "guard with the expected value": (
        'def f(user):\n    """Doc."""\n    # Why.\n    return user.name\n',
        "assert f(None) == 'guest'",
        '"""Doc."""\n    if user is None:\n        return "guest"\n    # Why.\n',
    ),
    "guard by annotation": ("def f(text) -> list:\n    return text.split()\n", "f(None)", "        return []\n"),
    "guard by another return": (
        "def f(a, b):\n    if b:\n        return -1\n    return a.size\n",
        "f(None, 0)",
        "if a is None:\n        return -1",
    ),
    "default at the use": ("def f(text):\n    return text.strip()\n", "f(None)", '(text or "").strip()'),
    "continue": (
        "def f(rows):\n    total = 0\n    for row in rows:\n        total += row['n']\n    return total\n",
        "assert f([{'n': 1}, None]) == 1",
        "if row is None:\n            continue",
    ),
    "comprehension": (
        "def f(rows):\n    return [row.upper() for row in rows]\n",
        "assert f(['a', None]) == ['A']",
        "for row in rows if row is not None]",
    ),
    "lambda": (
        "def f(rows):\n    return sorted(rows, key=lambda row: row.lower())\n",
        "f(['a', None])",
        'lambda row: (row or "").lower()',
    ),
    "call made once": (
        "import re\ndef f(text):\n    return re.match('a+', text).group(0)\n",
        "assert f('b') is None",
        "match = re.match('a+', text)\n    if match is None:\n        return None\n    return match.group(0)",
    ),
    "one-line body": (
        "def f(user): return user.name\n",
        "assert f(None) == 0",
        "def f(user):\n    if user is None:\n        return 0\n    return user.name\n",
    ),
    "guard at the caller": (
        "def g(user):\n    return user.name\ndef f(users):\n    for each in users:\n        g(each)\n",
        "f([None])",
        "if each is None:\n            continue",
    ),
    "None as a default": (
        "def f(items=None):\n    for item in items:\n        print(item)\n",
        "f()",
        "if items is None:\n        items = []",
    ),
    "get without a default": (
        "def f(row):\n    n = row.get('n')\n    return n + 1\n",
        "assert f({}) == 1",
        "row.get('n', 0)",
    ),
    "attribute left None": (
        "class C:\n    def __init__(self):\n        self.items = None\n"
        "    def add(self):\n        self.items.append(1)\n",
        "C().add()",
        "self.items = []",
    ),
    "missing key": ("def f(rates, key):\n    return 10 * rates[key]\n", "assert f({}, 'x') == 0", "rates.get(key, 0)"),
    "key in an f-string": ("def f(row):\n    return f\"<{row['n']}>\"\n", "assert f({}) == '<>'", "{row.get('n', '')}"),
    "counter": (
        "def f(words):\n    seen = {}\n    for word in words:\n        seen[word] += 1\n    return seen\n",
        "assert f('aa') == {'a': 2}",
        "seen[word] = seen.get(word, 0) + 1",
    ),
    "groups": (
        "def f(words):\n    seen = {}\n    for word in words:\n        seen[word].append(1)\n",
        "f('aa')",
        "from collections import defaultdict\n\n\ndef f",
    ),
    "empty sequence": ("def f(items):\n    return items[0]\n", "assert f([]) is None", "items[0] if items else None"),
    "short sequence": (
        "def f(text):\n    parts = text.split()\n    return parts[1]\n",
        "assert f('a') == ''",
        'if len(parts) < 2:\n        return ""',
    ),
    "max of nothing": (
        "def f(items):\n    return max(each for each in items)\n",
        "assert f([]) == 0",
        "max((each for each in items), default=0)",
    ),
    "mean of nothing": (
        "def f(items):\n    return sum(items) / len(items)\n",
        "assert f([]) == 0",
        "if not items:\n        return 0",
    ),
    "the divisor that is zero": ("def f(a, b, c):\n    return a / b + a / c\n", "f(1, 1, 0)", "(a / c if c else 0)"),
    "set in one branch": (
        "def f(vip):\n    if vip:\n        off = 5\n    return 10 - off\n",
        "assert f(False) == 10",
        "    off = 0\n    if vip:",
    ),
    "parameter's default": (
        "def g(a, b: int):\n    return a + b\ndef f():\n    return g(1)\n",
        "assert f() == 1",
        "b: int = 0",
    ),
    "type check": (
        "def f(items):\n    total = 0\n    for item in items:\n        total += item\n    return total\n",
        "assert f([1, 'x']) == 1",
        "if not isinstance(item, (int, float)):\n            continue",
    ),
    "too few parts": (
        "def f(line):\n    key, value = line.split('=')\n    return value\n",
        "assert f('a') == ''",
        "key, _, value = line.partition('=')",
    ),
    "condition": (
        "def f(a, user):\n    if a:\n        return 1\n    elif user.age > 1:\n        return 2\n",
        "f(0, None)",
        "elif user is not None and user.age > 1:",
    ),
    "argument expected back": (
        "def f(price, coupon):\n    return price - coupon.off\n",
        "assert f(90, None) == 90",
        "        return price\n",
    ),
    "blank number": ("def f(text):\n    return int(text)\n", "assert f('') == 0", "int(text) if text else 0"),
}
MENDED = {
    "no instance": (
        "class C:\n    def g(self):\n        pass\ndef f():\n    one = C\n    one.g()\n",
        "f()",
        "one = C()",
    ),
    "members set together": (
        "class C:\n    a, b = 1, 2\n    def f(self):\n        return b\n",
        "C().f()",
        "return self.b",
    ),
    "slip in a handler": (
        "def f(other):\n    try:\n        return {}[1]\n    except KeyError:\n        return ohter\n",
        "assert f(2) == 2",
        "return other",
    ),
    "built-in base": ("class C(list):\n    def f(self):\n        self.inset(0, 1)\n", "C().f()", "self.insert(0, 1)"),
    "method kept uncalled": (
        "import re\ndef f():\n    got = re.match('', '').groups\n    return got[:1]\n",
        "f()",
        ".groups()",
    ),
    "field": (
        "import dataclasses\n@dataclasses.dataclass\nclass U:\n    a: int\n    b: int\ndef f(a, b):\n    return U(a)\n",
        "f(1, 2)",
        "U(a, b)",
    ),
    "coroutine in a test": ("async def f():\n    return 1\n", "assert f() == 1", "assert asyncio.run(f()) == 1"),
    "dropped result": (
        "def g(text):\n    text.strip()\ndef f(text):\n    clean = g(text)\n    return clean.upper()\n",
        "assert f(' a') == 'A'",
        "return text.strip()",
    ),
    "no return": (
        "def g(n):\n    out = []\n    for i in range(n):\n        out.append(i)\ndef f():\n    return len(g(2))\n",
        "assert f() == 2",
        "out.append(i)\n    return out\n",
    ),
    "sort in place": (
        "def f(items):\n    best = items.sort(reverse=True)\n    return best[0]\n",
        "assert f([1, 2]) == 2",
        "sorted(items, reverse=True)",
    ),
    "key's case": (
        "RATES = {'VIP': 2}\ndef f(code):\n    return RATES[code]\n",
        "assert f('vip') == 2",
        "RATES[code.upper()]",
    ),
    "key's type": ("def f(rows, key):\n    return rows[key]\n", "assert f({1: 2}, '1') == 2", "rows[int(key)]"),
    "misspelt key": ("def f(row):\n    return row['nmae']\n", "assert f({'name': 1}) == 1", "row['name']"),
    "text for a number": (
        "def f(row):\n    n = row['n']\n    return n + 1\n",
        "assert f({'n': '1'}) == 2",
        "n = int(row['n'])",
    ),
    "number for text": ("def f(n):\n    return 'n=' + n\n", "assert f(1) == 'n=1'", "'n=' + str(n)"),
    "join": ("def f(items):\n    return ','.join(items)\n", "assert f([1]) == '1'", "join(map(str, items))"),
    "bytes": (
        "import hashlib\ndef f(text):\n    return hashlib.sha1(text).hexdigest()\n",
        "f('a')",
        "sha1(text.encode())",
    ),
    "view": ("def f(row):\n    return row.keys()[0]\n", "assert f({1: 2}) == 1", "list(row.keys())[0]"),
    "float index": ("def f(items):\n    return items[len(items) / 2]\n", "f([1])", "len(items) // 2"),
    "variable": ("def f(n):\n    total = n\n    return totl + totl\n", "f(1)", "return total + total"),
    "definition": ("def pasre(n):\n    return n\ndef f():\n    return parse(1)\n", "f()", "def parse(n)"),
    "self": (
        "class C:\n    def __init__(self):\n        self.n = 1\n    def f(self):\n        return n\n",
        "C().f()",
        "return self.n",
    ),
    "inherited method": (
        "class B:\n    def total(self):\n        return 1\nclass C(B):\n    def f(self):\n        return self.totl()\n",
        "C().f()",
        "self.total()",
    ),
    "not kept": (
        "class C:\n    def __init__(self, size):\n        self.n = 0\n    def f(self):\n        return self.size\n",
        "assert C(2).f() == 2",
        "self.size = size",
    ),
    "built-in method": ("def f(items):\n    items.push(1)\n", "f([])", "items.append(1)"),
    "module's attribute": ("import json\ndef f():\n    return json.dumsp(1)\n", "f()", "json.dumps(1)"),
    "keyword": ("def g(limit=1):\n    return limit\ndef f():\n    return g(limt=2)\n", "f()", "g(limit=2)"),
    "argument": (
        "def g(a, rate):\n    return a * rate\ndef f(rate):\n    return g(2)\n",
        "assert f(2) == 4",
        "g(2, rate)",
    ),
    "method without self": ("class C:\n    def f():\n        return 1\n", "C().f()", "def f(self)"),
    "parentheses": ("def f(row):\n    return [k for k, v in row.items]\n", "f({})", "row.items()]"),
    "standard module": (
        '"""Doc."""\n\nimport abc\nimport sys\n\nX = math.pi\n',
        "X",
        "import abc\nimport math\nimport sys\n",
    ),
    "standard name": (
        "from collections import OrderedDict, deque\nX = defaultdict(int)\n",
        "X",
        "import OrderedDict, defaultdict, deque",
    ),
    "after the docstring": (
        '#!/usr/bin/env python\n"""Doc."""\nX = Path()\n',
        "X",
        '"""Doc."""\n\nfrom pathlib import Path\n',
    ),
    "misspelt module": ("import jsno\nX = jsno.dumps(1)\n", "X", "import json\nX = json.dumps"),
    "moved name": ("from collections import Mapping, deque\n", "", "import deque\nfrom collections.abc import Mapping"),
    "await": (
        "async def g():\n    return {'n': 1}\nasync def f():\n    return g()['n']\n",
        "import asyncio\nasyncio.run(f())",
        "(await g())['n']",
    ),
    "await up the calls": (
        "async def g():\n    return 1\ndef h():\n    return g() + 1\nasync def f():\n    return h()\n",
        "import asyncio\nassert asyncio.run(f()) == 2",
        "async def h():\n    return await g() + 1\nasync def f():\n    return await h()",
    ),
    "global": ('count = 0\ndef f():\n    """Doc."""\n    count += 1\n', "f()", '"""Doc."""\n    global count\n'),
    "nonlocal": ("def f():\n    n = 0\n    def g():\n        n += 1\n    g()\n", "f()", "        nonlocal n\n"),
    "mutable default": (
        "def f(item, into=[]):\n    into.append(item)\n    return into\n",
        "f(1)\nassert f(2) == [2]",
        "into=None):\n    if into is None:\n        into = []",
    ),
    "changed in the loop": (
        "def f(row):\n    for key in row:\n        del row[key]\n",
        "f({1: 1, 2: 2})",
        "in list(row):",
    ),
    "too many parts": (
        "def f(line):\n    key, value = line.split('=')\n    return value\n",
        "assert f('a=b=c') == 'b=c'",
        "split('=', 1)",
    ),
    "pairs": ("def f(row):\n    return [v for k, v in row]\n", "assert f({'abc': 1}) == [1]", "in row.items()]"),
    "error with its cause": (
        "class Unknown(Exception):\n    pass\ndef f(key):\n    return {}[\n        key\n    ]  # Why.\n",
        RAISES.format("Unknown", "f(1)"),
        '        ]  # Why.\n    except KeyError as error:\n        raise Unknown(f"invalid key: {key!r}") from error',
    ),
    "error for None": (
        "def f(user):\n    return user.name\n",
        RAISES.format("ValueError", "f(None)"),
        'if user is None:\n        raise ValueError("user is None")',
    ),
    "validation": (
        'def f(price):\n    """Doc."""\n    return price\n',
        RAISES.format("ValueError", "f(-1)"),
        'if price < 0:\n        raise ValueError("price must not be negative")',
    ),
    "validation of a type": (
        "def f(n: int):\n    return n\n",
        RAISES.format("TypeError", "f('1')"),
        "if not isinstance(n, int):",
    ),
    "error only made": (
        "def f(n):\n    if n > 9:\n        ValueError(n)\n",
        RAISES.format("ValueError", "f(10)"),
        "raise ValueError(n)",
    ),
}


@pytest.mark.parametrize("name", [*SILENCED, *MENDED])
def test_a_proposal_cures_the_failure(tmp_path, name):
    product, test, code = (SILENCED | MENDED)[name]
    program = Program(tmp_path, {"app.py": product, "test_app.py": f"from app import *\n{test}\n"})
    proposal = program.giving(code)
    assert program.passes_with(proposal)
    assert proposal.silences == (name in SILENCED)
    assert program.proposals.index(proposal) < 8

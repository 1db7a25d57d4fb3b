"""A frame that no format reads still leads to its line."""

import pytest
from support import write

import sleuth

FILES = {
    "big.py": "def huge():\n" + "".join(f"    v{each} = {each}\n" for each in range(200)),
    "src/rates.rs": "fn load() {\n    let a = 1;\n    let b = 2;\n}\n\nfn keep() {\n    panic!()\n}\n",
}
REPORT = "It stops now.\nIt did not last week.\nWe changed nothing.\nThe log has only this:\n"


@pytest.mark.parametrize(
    ("text", "symbol", "line"),
    [
        ("src/rates.rs:7:5", "keep", 7),
        ('File "/app/big.py", line 120, in huge', "huge", 120),
        (REPORT + 'File "/app/big.py", line 120, in huge', "huge", 120),
    ],
)
def test_its_line_is_the_one_quoted(tmp_path, text, symbol, line):
    first = sleuth.diagnose(text, write(tmp_path, FILES)).suspects[0]
    assert (first.symbol, first.line) == (symbol, line)
    assert first.quoted_line()

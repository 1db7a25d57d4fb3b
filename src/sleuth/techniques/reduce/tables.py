"""CSV and TSV as rows of raw cells, so that quotes and line ends stay as they were written."""

import re
from dataclasses import dataclass

_ROW = re.compile(rb'(?>[^"\n]++|"[^"]*+"|")++\n?|\n')
_NUMBER = re.compile(rb'\s*"?[-+]?[\d.]*"?\s*')
_SAMPLE_ROWS = 200


@dataclass(frozen=True, slots=True)
class Table:
    delimiter: bytes
    header: frozenset[bytes]
    """Empty if the first row is data."""
    is_rectangular: bool

    def rows(self, data: bytes) -> list[bytes]:
        return _ROW.findall(data)

    def cells(self, row: bytes) -> list[bytes]:
        cell = rb'(?:^|%b)((?>"[^"]*+"|[^%b])*+)' % (re.escape(self.delimiter), re.escape(self.delimiter))
        row = row.rstrip(b"\r\n")
        return re.findall(cell, row) if b'"' in row else row.split(self.delimiter)

    def with_columns(self, rows: list[bytes], columns: list[int]) -> bytes:
        parts = []
        for row in rows:
            cells = self.cells(row)
            parts += [
                self.delimiter.join(cells[at] for at in columns if at < len(cells)),
                row[len(row.rstrip(b"\r\n")) :],
            ]
        return b"".join(parts)

    def is_valid(self, data: bytes) -> bool:
        """The header keeps whole names, and a row that loses a cell would shift its values to other columns."""
        rows = [self.cells(each) for each in self.rows(data[:1_000_000])[:_SAMPLE_ROWS]]
        if not rows or (self.header and not self.header.issuperset(rows[0])):
            return False
        return not self.is_rectangular or len(data) > 1_000_000 or len(set(map(len, rows))) == 1


def table_of(name: str, data: bytes) -> Table | None:
    if not name.lower().endswith((".csv", ".tsv", ".psv")):
        return None
    first = data[:65536].partition(b"\n")[0]
    plain = Table(max((b",", b"\t", b";", b"|"), key=first.count), frozenset(), False)
    rows = plain.rows(data)
    if not rows:
        return None
    names = plain.cells(rows[0])
    has_header = not any(_NUMBER.fullmatch(each) for each in names[1:] or names) and not names[0].isdigit()
    is_rectangular = all(len(plain.cells(each)) == len(names) for each in rows)
    return Table(plain.delimiter, frozenset(names if has_header else ()), is_rectangular)

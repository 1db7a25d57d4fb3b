"""Gives a model's lines the indentation of the file that they go into."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_USUAL_STEP = 4


def margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def reindented(new: Sequence[str], quoted: Sequence[str], real: Sequence[str], file: Sequence[str]) -> list[str]:
    """`quoted` and `real` are the same lines, none blank, as the model wrote them and as the file has them."""
    starts = Counter(line[0] for line in file if line.strip())
    is_tabbed = starts["\t"] > starts[" "]
    step = _USUAL_STEP if is_tabbed else _step(file)
    new = list(new)
    pairs = [(margin(one), margin(other)) for one, other in zip(quoted, real, strict=True)]
    if _lost_its_first_margin(new, pairs, step):
        new[0] = new[0] if margin(new[0]) else pairs[0][1] + new[0]
        pairs[0] = (pairs[0][1], pairs[0][1])
    known = dict(reversed(pairs))
    widths = sorted((_width(one, step), _width(other, step)) for one, other in known.items())
    (low, real_low), (high, real_high) = widths[0], widths[-1]
    scale = (real_high - real_low) / (high - low) if high > low and real_high > real_low else 1.0
    if is_tabbed and high == low and not any("\t" in margin(line) for line in new):
        scale = step / _step(new)

    def placed(line: str) -> str:
        if (own := margin(line)) in known:
            return known[own] + line[len(own) :]
        width = max(0, real_low + round((_width(own, step) - low) * scale))
        return ("\t" * (width // step) + " " * (width % step) if is_tabbed else " " * width) + line[len(own) :]

    return [placed(line) if line.strip() else "" for line in new]


def _lost_its_first_margin(new: Sequence[str], pairs: Sequence[tuple[str, str]], step: int) -> bool:
    """Models often start a text at its first word, and give the further lines their whole indentation."""
    (quoted, real), *rest = pairs
    if quoted or not real or not new:
        return False
    if rest:
        return all(one == other for one, other in rest)
    second = next((line for line in new[1:] if line.strip()), None)
    if second is None or margin(new[0]):
        return second is not None or margin(new[0]) == real
    deeper = step if new[0].rstrip().endswith((":", "{", "(", "[")) else 0
    return _width(margin(second), step) == _width(real, step) + deeper


def _step(lines: Sequence[str]) -> int:
    """The commonest growth of the indentation."""
    widths = (_width(margin(line), _USUAL_STEP) for line in lines if line.strip())
    growths = Counter(after - before for before, after in pairwise(widths) if after > before + 1)
    return growths.most_common(1)[0][0] if growths else _USUAL_STEP


def _width(indentation: str, step: int) -> int:
    return len(indentation.expandtabs(step))

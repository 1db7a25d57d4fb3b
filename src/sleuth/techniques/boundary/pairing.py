"""Which exchanges of the recordings to compare."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.techniques.boundary.comparison import outcome
from sleuth.techniques.boundary.exchange import Exchange
from sleuth.techniques.boundary.reading.recording import Recording
from sleuth.techniques.boundary.veil import Veil

Pair = tuple[Exchange, Exchange]

_LEAST_LIKENESS = 0.75
_MOST_STRAYS = 20


def described(exchange: Exchange) -> str:
    """As in `POST /orders → 422`. It is not yet redacted."""
    asked = " ".join(filter(None, (exchange.method, exchange.url and exchange.path, exchange.call)))
    return " → ".join(filter(None, (asked, outcome(exchange)))) or "a body"


def catalogue(exchanges: Sequence[Exchange], most: int = 4) -> str:
    """Those that failed come first."""
    ordered = sorted(exchanges, key=lambda each: (each.is_asset, not each.failed))
    veil = Veil(ordered[:most])
    return listed(
        [f"{each.number} ({veil.text(described(each))})" if at < most else "" for at, each in enumerate(ordered)], most
    )


def chosen(recording: Recording, choice: str | None) -> list[Exchange]:
    """By number, or by words that must all be there. Without a choice, all but images, scripts and the like."""
    exchanges = recording.exchanges
    if choice is None:
        return [each for each in exchanges if not each.is_asset] or list(exchanges)
    if exchanges[0].document:
        return list(exchanges)
    found = [each for each in exchanges if str(each.number) == choice.strip()]
    if found := found or [each for each in exchanges if all(_fits(word, each) for word in choice.split())]:
        return found
    message = f"No exchange of '{recording.name}' fits --entry '{Veil(()).text(choice)}'."
    raise SleuthError("no-entry", message, f"It holds {catalogue(exchanges)}.")


def pairs_across(first: Sequence[Exchange], second: Sequence[Exchange]) -> list[Pair]:
    """Like requests are paired in their order. One that failed is paired with one that worked, if there is one."""
    if len(first) == 1 or len(second) == 1:
        lone = first[0] if len(first) == 1 else second[0]
        if len(first) == len(second) or not lone.url:
            return [(a, b) for a in first for b in second]
    groups, seen = _grouped(first), dict[object, int]()
    pairs, strays = list[Pair](), list[Exchange]()
    for b in second:
        if not (group := groups.get(_key(b))):
            strays.append(b)
            continue
        turn = seen[_key(b)] = seen.get(_key(b), -1) + 1
        a = group[min(turn, len(group) - 1)]
        is_repeat = turn >= len(group)
        pairs.append((next((each for each in group if not each.failed), a) if b.failed and is_repeat else a, b))
    # A wrong method or path is the very reason why a request has no twin.
    unpaired = [group[0] for key, group in groups.items() if key not in seen]
    for b in sorted(strays, key=lambda each: not each.failed)[:_MOST_STRAYS]:
        if nearest := _nearest(b, unpaired or first if b.failed else unpaired):
            pairs.append((nearest, b))
    return pairs


def pairs_within(exchanges: Sequence[Exchange]) -> list[Pair]:
    """Each exchange that failed, after the nearest one like it that worked."""
    working = [each for each in exchanges if not each.failed and each.method != "OPTIONS"]
    groups, pairs = _grouped(working), list[Pair]()
    for b in [each for each in exchanges if each.failed][:_MOST_STRAYS]:
        twins = sorted(groups.get(_key(b), ()), key=lambda each: abs(each.number - b.number))
        if a := next(iter(twins), None) or (_nearest(b, working) if b.status in (404, 405) else None):
            pairs.append((a, b))
    return pairs


def _fits(word: str, exchange: Exchange) -> bool:
    if re.fullmatch(r"[1-5](?:\d\d|xx)", word):
        return str(exchange.status).startswith(word.rstrip("x"))
    if re.fullmatch("GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS", word):
        return word == exchange.method
    return not word.isdecimal() and word.lower() in f"{exchange.method} {exchange.url} {exchange.call}".lower()


def _key(exchange: Exchange) -> tuple[str, str, str]:
    """The host is no part of it: staging is compared with production."""
    return exchange.method, exchange.template, exchange.call


def _grouped(exchanges: Sequence[Exchange]) -> dict[object, list[Exchange]]:
    groups: dict[object, list[Exchange]] = {}
    for each in exchanges:
        groups.setdefault(_key(each), []).append(each)
    return groups


def _nearest(exchange: Exchange, others: Sequence[Exchange]) -> Exchange | None:
    def likeness(other: Exchange) -> float:
        one, two = (f"{each.template[:200]} {each.call[:60]}".rstrip().lower() for each in (exchange, other))
        has_prefix = min(len(one), len(two)) > 1 and (one.endswith(two) or two.endswith(one))
        return max(SequenceMatcher(None, one, two).ratio(), 0.9 * has_prefix) - 0.15 * (other.method != exchange.method)

    best = max(others[:500], key=likeness, default=None)
    return best if best and likeness(best) >= _LEAST_LIKENESS else None

"""Names that an edit replaces throughout, where that changes nothing that the test claims."""

import re
from collections.abc import Iterable

from sleuth.repair.audit.outline.model import Role, Statement
from sleuth.repair.audit.product import Product
from sleuth.repair.audit.suite import Reach
from sleuth.repair.audit.symptom import Symptom
from sleuth.repair.audit.tokens import assignment, content, is_name, is_string, words

_SELECTS = re.compile(r"(?:[gG]et|[fF]ind|[qQ]uery)(?:All)?(?:By|_by_)|[sS]elector|locator|find_element|ElementById")
_SHOWN_TEXT = re.compile(r"(?i)By_?Text|name:")


def renames(
    edited: Iterable[tuple[Statement, Statement]], old: Reach, new: Reach, product: Product, symptom: Symptom
) -> tuple[dict[str, str], dict[str, Statement]]:
    """Each old token's new form, and the step of each that mends the failure. The others are the tests' own names."""
    found: dict[str, str] = {}
    mending: dict[str, Statement] = {}
    for before, after in edited:
        if len(before.tokens) != len(after.tokens):
            continue
        for at, (was, now) in enumerate(zip(before.tokens, after.tokens, strict=True)):
            if was == now or was in found:
                continue
            is_mentioned = content(was) in symptom.words or (is_string(was) and content(was) in symptom.text)
            if _is_local(was, now, old, new):
                found[was] = now
                if symptom.is_unknown_name and is_mentioned:
                    mending[was] = after
            elif symptom.is_unknown_name and (
                _follows_code(before, at, now, product, is_mentioned)
                or (is_mentioned and _is_defined(now, new) and not _is_defined(was, old))
            ):
                found[was], mending[was] = now, after
    return found, mending


def _is_local(was: str, now: str, old: Reach, new: Reach) -> bool:
    if not (is_name(was) and is_name(now)) or was in new.used or now in old.used:
        return False
    return _is_defined(was, old) and _is_defined(now, new)


def _is_defined(name: str, reach: Reach) -> bool:
    if name in reach.units:
        return not any(each.role is Role.IMPORT for each in reach.steps(name))
    targets = (assignment(each.tokens) for each in reach.all_steps)
    return any(each and name in each[0] and "." not in each[0] for each in targets)


def _follows_code(step: Statement, at: int, now: str, product: Product, is_mentioned: bool) -> bool:
    was = step.tokens[at]
    if is_name(was) and is_name(now):
        return product.mentions(now) and (is_mentioned or not product.mentions(was))
    if not (is_string(was) and is_string(now)):
        return False
    old, new = content(was), content(now)
    is_key = step.tokens[at - 1] == "[" and step.tokens[at + 1 : at + 2] == ("]",) and is_name(step.tokens[at - 2])
    is_selector = bool(_SELECTS.search("".join(step.tokens[max(0, at - 7) : at])))
    if step.role is Role.IMPORT or re.search(r"\b(?:patch|mock|setattr|spyOn)\b", step.shape):
        fresh = set(words(new)) - set(words(old))
        return bool(fresh) and all(map(product.mentions, fresh))
    if step.role is Role.ASSERTION and _SHOWN_TEXT.search(step.shape):
        return False
    if not (is_key or is_selector) or re.findall(r"\d++", old) != re.findall(r"\d++", new):
        return False
    bare = [each.rpartition("=")[2].strip("#.[]\"'") for each in (old, new)]
    return product.mentions(bare[1]) and not product.mentions(bare[0])

"""What an attribute's name says of its value."""

import re
from enum import Enum, auto


class Holds(Enum):
    ORDINARY = auto()
    SECRET = auto()
    MAYBE_SECRET = auto()
    """As under `token`: the value's own look decides."""
    COOKIE = auto()
    PERSON = auto()
    ADDRESS = auto()
    """A client's on the network."""
    BODY = auto()
    QUERY = auto()


_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_HEADER = r"(?:^|\.)headers?\."
_PEOPLE = r"(?:^|[._])(?:user|enduser|usr|customer|person|patient|member|contact|billing|shipping)[._]"
_RULES = {
    Holds.COOKIE: r"(?:^|[._])cookies?(?:\.|$)",
    Holds.SECRET: rf"(?:^|[._])authorization$"
    rf"|{_HEADER}.*(?:auth(?!ority)|token|secret|api_?key|signature|session|csrf|xsrf)"
    r"|(?:^|[._])(?:otp|totp|jwt|card_number|credit_card|iban|account_number|(?:password|secret)_(?:hash|value))$",
    Holds.BODY: r"(?:^|[._])(?:req(?:uest)?[._](?:body|data|form|json|payload|post)|response[._]body)"
    r"(?![._](?:size|length|type)$)(?:\.|$)|(?:^|\.)(?:post_data|form_data|raw_body)(?:\.|$)",
    Holds.ADDRESS: r"(?:^|[._])(?:ip_address|client[._]ip|client\.address|remote_addr(?:ess)?|forwarded(?:_for)?"
    rf"|real_ip|connecting_ip|peer\.address|peer\.ip)$|{_PEOPLE}ip$",
    Holds.PERSON: r"(?:^|[._])(?:e_?mail(?:_address)?|user_?name|(?:first|last|full|given|family|sur)_?name"
    r"|(?:tele)?phone(?:_number)?|ssn|date_of_birth|dob|birth_?date|birthday|street(?:_address)?|passport(?:_number)?)$"
    rf"|{_PEOPLE}(?:(?:display_|nick)?name|login|mobile|(?:address|geo)(?:\..*)?)$",
    Holds.QUERY: r"(?:query_string|(?:url|http)\.query)$",
}
_A_WORD, _GENERATED = "walnut", "q8Zr2LkP0vXw7NbT4sYd"


def held_under(name: str) -> Holds:
    """Names of secrets are the Redactor's knowledge, so it is asked what it would do with a value under this one."""
    parts = name.split(".")
    if any(_hides(each, _A_WORD) for each in (name, *parts)):
        return Holds.SECRET
    if found := next((holds for holds in _RULES if _fits(name, holds)), None):
        return found
    return Holds.MAYBE_SECRET if _hides(name, _GENERATED) else Holds.ORDINARY


def is_personal(name: str) -> bool:
    return _fits(name, Holds.PERSON) or _fits(name, Holds.ADDRESS)


def _fits(name: str, holds: Holds) -> bool:
    return bool(re.search(_RULES[holds], _HUMP.sub("_", name).lower().replace("-", "_").replace(" ", "_")))


def _hides(name: str, value: str) -> bool:
    from sleuth.failure.redaction import Redactor  # A query imports this module too, and must start fast.

    return value not in Redactor().redact(f'"{name}": "{value}"')

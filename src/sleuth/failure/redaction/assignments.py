"""Secrets known by the name that they are given: in code, configuration, environments, flags and dumps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sleuth.failure.redaction.secret import Secret, is_stand_in, looks_generated

_QUOTE = r"""(?:\\{0,7}+["']|&quot;|&apos;|&\#3[49];|`)"""
_NAME_END = re.compile(
    r"(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|key(?:_base)?|auth|credentials?|sess(?:ion_?)?id|cv[vc])"
    r"(?:_?\d|_confirm(?:ation)?)?(?![a-z0-9_.-])"
)
_REVERSED_NAME = re.compile(r"[\w.-]{0,60}+")
_LINK = re.compile(
    rf"""(?: {_QUOTE}?\]? (?: :[ ]?&?[A-Za-z][\w\[\]<>|' ]{{1,24}}?(?=[ ]=[ ]) )?
            [ \t]{{0,40}}+ (?P<sign> =>|:=|[=!]==?|=(?!~)|:(?!:|//) ) (?![ \t]++value:) [ \t]{{0,40}}+
        | (?P<pair> {_QUOTE}?,?\s{{1,40}}+{_QUOTE}?value{_QUOTE}?[=:][ ]? )
        | (?P<element> >(?=[^<>\n]{{1,500}}+</) )
        | (?P<comma> {_QUOTE},[ ]?(?=[bu]?{_QUOTE})(?!\\*+"[^"]{{0,200}}+":) )
        | (?P<call> \((?={_QUOTE}) )
        | (?P<verb> [ ](?:is|was)[ ] )
        | (?P<space> [ ] )
    )""",
    re.VERBOSE,
)
_LOOKUP = re.compile(rf"(?:env|environ\.get|setdefault|ENV\.fetch|etProperty)\({_QUOTE}$")
_OPENING = re.compile(rf"(?:Some\(|[bru@])?({_QUOTE})")
# A quoted value never runs over what would be structure in JSON or XML, whatever quotes it opened with.
_STRUCTURE = r"""\n|</|"(?:[,:}\]>]|/>|[ ]\w++=["'])|'(?:/?>|[ ]\w++=["'])|\]\]>"""
_NO_VALUE = re.compile(r"[\s,:;)\]}>]|/>|[+.] ")
_BARE = re.compile(r"""(?>(?!\]\]>|[&;,][\w. -]{1,30}+[=:]|&(?:quot|apos|lt|gt|amp|\#\w{1,4});)[^\s"'`<\\]){1,256}+""")
_REST = re.compile(r"[\w+/=.~%-]*+")
_ENDS_ARGUMENT = re.compile(r"""$| -|["'\\]""", re.MULTILINE)
_ENDS_STATEMENT = re.compile(r"""[ \t]*+(?:$|\#|\\[nr"]|["'])|[ ][\w.-]{1,30}+[=:]""", re.MULTILINE)

_PASSWORD = re.compile(
    r"pass(?:word|wd|phrase|code)|.pwd|^pwd|(?:db|smtp|mail|user|admin|redis|auth)[_.-]?pass|cv[vc]$"
)
_CERTAIN = re.compile(
    r"secret(?:[_.-]?(?:key|token))?(?:_base)?$"
    r"|(?:api|access|private|account|signing|encryption|master|license|subscription|auth|app|shared)[_.-]?key$"
    r"|(?:access|auth|api|refresh|bearer|session|security|private|oauth|csrf|xsrf|bot|github|gh|npm|slack)[_.-]?token$"
)
_LIKELY = re.compile(r"token$|(?:^|[_.-])(?:auth|pass)$|credentials?$|sess(?:ion)?id$")
_NOT_SECRET = re.compile(r"(?:page|next|continuation|cancellation|public|primary|foreign|cache|idempotency)[_-]?[tk]")
_SENTENCE = re.compile(r"(?i)\b(?:is|are|must|required|invalid|not|should|cannot|enter|your|too|the|missing)\b")
_PATH = re.compile(r"(?:~|\.\.?)?(?>/[a-z_.][\w.-]*+){2,}+/?$|[A-Za-z]:$|\w++://")
_CODE = re.compile(
    r"[A-Za-z_][\w.:?>-]*+[(\[]|[(\[{|>]|[&*!@:$-]{1,2}+[A-Za-z_]++[.:-]|\w++(?:\?\.|::|->)\w"
    r"|[&*!@:-]{1,2}+[A-Za-z_]++$|0x[0-9a-f]++$|\d{1,3}$|\d++:\d|\W++$|[uif](?:8|16|32|64)$"
)
_SURE_VARIABLE = re.compile(
    r"(?:self|this|args|settings|config|os|process)\.\w|(?>[a-z]++[_.])++(?:password|pwd|secret|token|key)$"
    r"|(?:new|old|raw|plain|hashed|user|current|access|api)(?:Password|Secret|Token|Key)$"
)
_LIKELY_VARIABLE = re.compile(
    r"(?i:[a-z_]{0,30}(?:pass|pwd|secret|token|key)[a-z_]*+\d?)$|_*+[a-z]++(?>[A-Z][a-z]++)++$"
    r"|[A-Za-z]++\d{0,2}+(?>_[a-z]++|_[A-Z]++)++(?>\.\w++)*+$|[A-Za-z_]++(?>\.[A-Za-z_]\w*+)++!?$"
)
_WORD = re.compile(r"[A-Za-z_]++[?!]?$")
_ORDINARY_WORD = re.compile(
    r"(?i:str|string|bytes|int|bool|boolean|number|any|object|text|value|val|data|raw|input|args?|new|await|this|self"
    r"|yes|no|required|optional|invalid|missing|empty|incorrect|wrong|expired|unknown|failed|denied|unset|ok|pw|.{1,2}"
    r"|\w*(?:error|exception))\W?$|[A-Z]++(?>_[A-Z]++)++$"
)


@dataclass(frozen=True, slots=True)
class _Name:
    text: str
    kind: str
    certain: bool
    """Whatever it is given is a secret. Otherwise only a value that looks generated is: parsers have tokens too."""


def assigned(text: str, lowered: str) -> Iterator[Secret]:
    position = 0
    while end := _NAME_END.search(lowered, position):
        position = end.end()
        link = _LINK.match(text, position)
        name = _name(text, end) if link else None
        if link and name and _gives_value(text, name, link) and (span := _value(text, name, link)):
            yield Secret(*span, name.kind)
            position = span[1]


def _name(text: str, end: re.Match[str]) -> _Name | None:
    head = _REVERSED_NAME.match(text[max(end.start() - 60, 0) : end.start()][::-1])
    start = end.start() - (head.end() if head else 0)
    if text.endswith("\\", 0, start):
        start += 1
    name = text[start : end.end()]
    lowered = name.lower().lstrip("-")
    if name in ("PWD", "OLDPWD", "PASS") and not text.endswith(";", 0, start):
        return None
    if _PASSWORD.search(lowered):
        return _Name(name, "password", certain=True)
    if _CERTAIN.search(lowered):
        return _Name(name, "token" if lowered.endswith("token") else "secret", certain=True)
    if _NOT_SECRET.search(lowered) or not (_LIKELY.search(lowered) or name.endswith("_KEY")):
        return None
    return _Name(name, "token" if lowered.endswith("token") else "secret", certain=False)


def _gives_value(text: str, name: _Name, link: re.Match[str]) -> bool:
    start = link.start() - len(name.text)
    if link["space"]:
        return name.text.startswith("-")
    if link["verb"]:
        return name.certain
    if link["call"]:
        return name.text.rpartition(".")[2].lower().startswith(("set", "with"))
    if link["comma"]:
        return name.text.startswith("-") or bool(_LOOKUP.search(text, max(start - 24, 0), start))
    if link["element"]:
        return text.endswith(("<", ":"), 0, start)
    # A path or a test's name may end in such a word, and a message may follow it.
    named_thing = text.endswith(("/", "::"), 0, start) or name.text.startswith(("test_", "Test"))
    return not (named_thing and link[0].startswith(":"))


def _value(text: str, name: _Name, link: re.Match[str]) -> tuple[int, int] | None:
    start = link.end()
    if link["element"]:
        end = text.index("<", start)
        return (start, end) if _is_secret_literal(name, text[start:end]) else None
    if opening := _OPENING.match(text, start):
        start = opening.end()
        if _NO_VALUE.match(text, start):
            return None
        if quoted := _until(opening[1]).match(text, start):
            return quoted.span() if _is_secret_literal(name, quoted[0]) else None
    elif link["sign"] in ("==", "===", "!=", "!=="):
        return None
    bare = _BARE.match(text, start)
    if not bare:
        return None
    value = bare[0].rstrip(",;:.)]}>")
    if not _is_secret_literal(name, value) or not (opening or _is_data(text, name, link, value)):
        return None
    rest = _REST.match(text, bare.end()) if len(bare[0]) == 256 else None
    return start, rest.end() if rest else start + len(value)


def _until(quote: str) -> re.Pattern[str]:
    closing = re.escape(quote)
    return re.compile(rf"(?>(?!{closing}|{_STRUCTURE})(?:\\.|.)){{0,1024}}+(?={closing})")


def _is_secret_literal(name: _Name, value: str) -> bool:
    if is_stand_in(value) or _PATH.match(value) or value.startswith("-----BEGIN"):
        return False
    if not name.certain:
        is_long_run = name.kind == "token" and len(value) >= 16 and value.isalpha() and value.islower()
        return is_long_run or looks_generated(value, 16 if name.text.endswith("_KEY") else 6)
    names_itself = value.lower().replace("-", "_") == name.text.lower().lstrip("-").replace("-", "_")
    return not names_itself and not (" " in value and _SENTENCE.search(value))


def _is_data(text: str, name: _Name, link: re.Match[str], value: str) -> bool:
    """Whether a value without quotes is the secret itself, and not an expression, a type or the rest of a sentence."""
    end = link.end() + len(value)
    tight = link[0] == "=" or bool(link["space"])
    if link[0] == "=" and name.text.isupper() and not text.startswith((",", ")"), end):
        return "(" not in value or not _CODE.match(value)
    if _CODE.match(value) or _is_variable(text, name, link, value):
        return False
    if link["verb"] or not name.certain:
        return tight or looks_generated(value, 8 if name.certain else 12)
    if not _WORD.match(value) or looks_generated(value, 16):
        return True
    return not _ORDINARY_WORD.match(value) and _is_word_data(text, name, link, end)


def _is_variable(text: str, name: _Name, link: re.Match[str], value: str) -> bool:
    """`new_password` is one anywhere. `supersecret` or `a.b` is one only in an argument list or a statement."""
    if text.endswith(("?", "&", ";"), 0, link.start() - len(name.text)):
        return False
    is_statement = link["sign"] == "=" and link[0] != "="
    in_code = is_statement or text.startswith((",", ")", ";", " }", " ||", " ?", " +"), link.end() + len(value))
    return bool(_SURE_VARIABLE.match(value) or (in_code and _LIKELY_VARIABLE.match(value)))


def _is_word_data(text: str, name: _Name, link: re.Match[str], end: int) -> bool:
    """A plain word is a password only where neither a variable nor a sentence is likely."""
    if link["space"]:
        return bool(_ENDS_ARGUMENT.match(text, end))
    if link[0] == "=":
        return not text.startswith((",", ")"), end)
    start = link.start() - len(name.text)
    is_statement = link["sign"] == "=" and ("." in name.text or (start > 0 and text[start - 1] != "\n"))
    return not is_statement and bool(_ENDS_STATEMENT.match(text, end))

"""Changes that leave most of an input readable. Changes to single bytes seldom get past a regex or a JSON parser."""

import copy
import json
import re

NUMBERS = ["0", "-1", "1", "00", "99999999999999999999", "9" * 400, "9" * 5000, "1e999", "1.5", "²", "٣", ""]
MARKS = [
    *"()[]{}<>\"'`\\/:;,.=|#%&*?$@-_ \t\r\n\0\x0c\x1b\x85\xa0\u2028\ufeffİß",
    "..",
    "::",
    "\\n",
    "\\ud800",
    "\x1b[31m",
]
VALUES = [
    *(
        None,
        True,
        False,
        0,
        -1,
        1,
        2,
        2**31,
        2**63,
        -(2**63) - 1,
        10**400,
        0.5,
        -1e18,
        1e308,
        float("inf"),
        float("nan"),
    ),
    *("", " ", "\n", "\0", "\ud800", "\x1b[31m", "é", "9" * 30, "-1", "a" * 5000, "/", "..", "a.b", "{", "%s", "`"),
    *([], {}, [[]], [{}], [None], [""], [1, 2], {"": ""}, {"a": None}, {"a": {"b": 1}}),
]
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_NUMBER = re.compile(r"\d+")


def mutated_text(text, chance, words):
    """One line, changed at a token."""
    if chance.random() < 0.2 and (numbers := list(_NUMBER.finditer(text))):
        found = chance.choice(numbers)
        return text[: found.start()] + chance.choice(NUMBERS) + text[found.end() :]
    tokens = _TOKEN.findall(text)
    start = chance.randint(0, len(tokens))
    end = start + chance.choice((0, 1, 1, 2, 4, len(tokens)))
    part = "".join(tokens[start:end])
    options = ("", chance.choice(MARKS), chance.choice(words), part * chance.choice((2, 40, 1200)))
    middle = chance.choice(MARKS) * 1200 if chance.random() < 0.03 else chance.choice(options)
    return "".join(tokens[:start]) + middle[:20_000] + "".join(tokens[end:])


def mutated_lines(data, chance, seeds, words):
    lines = data.decode(errors="surrogateescape").split("\n")
    for _ in range(chance.choice((1, 1, 2, 4))):
        lines = lines or [""]
        at = chance.randrange(len(lines))
        end = at + chance.choice((1, 1, 2, 5, 20))
        match chance.randrange(14):
            case 0:
                del lines[at:end]
            case 1:
                lines = chance.choice((lines[at:], lines[: at + 1]))
            case 2:
                lines[at:end] = lines[at:end] * chance.choice((2, 2, 2, 3, 3, 10, 300))
            case 3:
                lines.insert(chance.randrange(len(lines)), lines.pop(at))
            case 4:
                other = chance.choice(seeds).decode(errors="surrogateescape").split("\n")
                start = chance.randrange(len(other))
                lines[at:at] = other[start : start + chance.choice((1, 3, 30))]
            case 5:
                prefix = chance.choice(("", " ", "    ", "\t", "> ", "web-1  | ", "2026-01-02T03:04:05.678Z "))
                lines[at:end] = [prefix + each if prefix else each.lstrip() for each in lines[at:end]]
            case 6:
                lines[at : at + 2] = chance.choice((["".join(lines[at : at + 2])], ["", *lines[at : at + 2]]))
            case 7 if lines[at].startswith("{"):
                lines[at] = mutated_json(lines[at], chance, words)
            case _:
                lines[at] = mutated_text(lines[at], chance, words)
    return "\n".join(lines).encode(errors="surrogateescape")


def mutated_json(text, chance, words):
    try:
        return json.dumps(mutated_tree(json.loads(text), chance, words), separators=(",", ":"))
    except (ValueError, RecursionError):
        return mutated_text(text, chance, words)


def mutated_tree(tree, chance, words):
    """Changes one value or key of nested lists and dictionaries, in place. Half of the changes keep its type."""
    places = list(_places(top := [tree]))
    owner, key = chance.choice(places)
    value, (other, its_key) = owner[key], chance.choice(places)
    match chance.randrange(12):
        case 0 | 1 if owner is not top:
            del owner[key]
        case 2 if isinstance(owner, dict):
            owner[chance.choice((chance.choice(words), str(its_key), ""))] = chance.choice((owner.pop, owner.get))(key)
        case 2 if owner is not top:
            owner += copy.deepcopy(owner[key : key + 1]) * chance.choice((1, 1, 50))
        case 3:
            owner[key] = copy.deepcopy(other[its_key])
        case 4:
            for _ in range(chance.choice((1, 1, 1, 12, 200))):
                owner[key] = chance.choice(([owner[key]], {str(key): owner[key]}))
        case 5 | 6:
            owner[key] = copy.deepcopy(chance.choice(VALUES))
        case 7 | 8 if isinstance(value, str):
            owner[key] = chance.choice((chance.choice(words), mutated_text(value, chance, words)))
        case _:
            pool = chance.choice((VALUES, [each[name] for each, name in places]))
            alike = [each for each in pool if value is None or type(each) is type(value)]
            owner[key] = copy.deepcopy(chance.choice(alike or VALUES))
    return top[0]


def _places(tree):
    pending = [tree]
    while pending:
        owner = pending.pop()
        for key in owner if isinstance(owner, dict) else range(len(owner)):
            yield owner, key
            if isinstance(owner[key], dict | list):
                pending.append(owner[key])


def as_toml(table):
    return "".join(f"{_inline(key)} = {_inline(value)}\n" for key, value in table.items())


def _inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)} = {_inline(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return "1979-05-27" if value is None else str(value).lower()


def mutated_message(message, chance, words):
    """Changes one field somewhere in a protobuf message, in place."""
    while chance.random() < 0.85:
        inner = [value for field, value in message.ListFields() if field.message_type]
        if not inner:
            break
        message = chance.choice(inner)
        message = message if hasattr(message, "ListFields") else chance.choice(message)
    field = chance.choice(message.DESCRIPTOR.fields)
    value = getattr(message, field.name)
    if chance.random() < 0.15:
        message.ClearField(field.name)
    elif field.message_type and hasattr(value, "add"):
        value.add().MergeFrom(chance.choice(value)) if value and chance.random() < 0.5 else value.add()
    elif field.message_type:
        value.SetInParent()
    elif isinstance(value, str):
        setattr(message, field.name, chance.choice((chance.choice(words), mutated_text(value, chance, words))))
    elif isinstance(value, bytes):
        setattr(message, field.name, chance.randbytes(chance.choice((0, 1, 8, 16, 40))))
    else:
        setattr(
            message, field.name, chance.choice((0, 1, 2, 24, 99, -1, 2**31 - 1, 2**63 - 1, 2**64 - 1, float("nan")))
        )

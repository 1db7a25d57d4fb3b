"""The distributions that a Python project declares, and the modules that they provide."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sleuth.triage.patterns.inspectors.python_source import tree_of
from sleuth.triage.patterns.inspectors.scene import Scene, Sources, line_at
from sleuth.untrusted_toml import parse_toml

MAX_DEPENDENCIES = 1000

_MANIFEST = re.compile(r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|[\w.-]{0,40}requirements[\w.-]{0,40}\.(?:txt|in)")
_REQUIREMENT = re.compile(r"\s{0,20}+([A-Za-z0-9][\w.-]{0,80}+)\s{0,9}+(?:[\[(<>=!~;@#]|$)")
_CFG_LIST = re.compile(r"^install_requires\s?=(.*+(?>\n[ \t].*+)*+)", re.MULTILINE)

_PROVIDERS = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "corsheaders": "django-cors-headers",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python opencv-python-headless opencv-contrib-python",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "fitz": "pymupdf",
    "git": "gitpython",
    "grpc": "grpcio",
    "jose": "python-jose",
    "jwt": "pyjwt",
    "kafka": "kafka-python",
    "magic": "python-magic",
    "multipart": "python-multipart",
    "MySQLdb": "mysqlclient",
    "OpenSSL": "pyopenssl",
    "PIL": "pillow",
    "pkg_resources": "setuptools",
    "psycopg2": "psycopg2 psycopg2-binary",
    "rest_framework": "djangorestframework",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "win32api": "pywin32",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}


@dataclass(frozen=True, slots=True)
class Dependency:
    name: str
    path: str
    group: str = ""
    """The extra or group that holds it, if it is not always installed."""


def manifests(scene: Scene) -> list[str]:
    """Those in the folders above the failing file and, where there are none, any."""
    found = scene.sources.named(_MANIFEST.fullmatch, scene.near)
    above = [path for path in found if scene.near.startswith(path[: path.rfind("/") + 1])]
    listed = [path for path in scene.sources.files if path.startswith("requirements/") and path.endswith(".txt")]
    return [*(above or found), *listed[:10]]


def declared(scene: Scene) -> list[Dependency]:
    """Those that are always installed come first."""
    found = [
        Dependency(match[1], path, group)
        for path in manifests(scene)
        for requirement, group in _requirements(scene.sources, path)
        if isinstance(requirement, str) and (match := _REQUIREMENT.match(requirement))
    ]
    return sorted(found, key=lambda each: bool(each.group))[:MAX_DEPENDENCIES]


def providers(module: str) -> list[str]:
    """The normalized names of the distributions that give this top-level module."""
    return _PROVIDERS[module].split() if module in _PROVIDERS else [normalized(module)]


def normalized(name: str) -> str:
    return re.sub(r"[-_.]++", "-", name).lower()


def line_of(sources: Sources, dependency: Dependency) -> int | None:
    text = sources.text(dependency.path)
    match = re.search(rf"""(?:^[ \t]{{0,20}}+|["']){re.escape(dependency.name)}(?![\w.-])""", text, re.MULTILINE)
    return line_at(text, match.end()) if match else None


def _requirements(sources: Sources, path: str) -> Iterator[tuple[object, str]]:
    text = sources.text(path)
    if path.endswith(("pyproject.toml", "Pipfile")):
        yield from _from_toml(text)
    elif path.endswith("setup.py"):
        keywords = (node for node in ast.walk(tree_of(sources, path)) if isinstance(node, ast.keyword))
        lists = (each.value for each in keywords if each.arg == "install_requires")
        yield from ((getattr(item, "value", None), "") for listed in lists for item in getattr(listed, "elts", ()))
    else:
        listed = "\n".join(_CFG_LIST.findall(text)) if path.endswith(".cfg") else text
        yield from ((line, "") for line in listed.split("\n"))


def _from_toml(text: str) -> Iterator[tuple[str, str]]:
    try:
        document = parse_toml(text)
    except ValueError:
        return
    always = (("project", "dependencies"), ("tool", "poetry", "dependencies"), ("packages",))
    groups = {
        "": [each for keys in always for each in _at(document, *keys)],
        "dev": [*_at(document, "dev-packages"), *_at(document, "tool", "poetry", "dev-dependencies")],
    }
    for keys in (("project", "optional-dependencies"), ("dependency-groups",), ("tool", "poetry", "group")):
        for name in (each for each in _at(document, *keys) if isinstance(each, str)):
            listed = _at(document, *keys, name, "dependencies") or _at(document, *keys, name)
            groups[name] = [*groups.get(name, []), *listed]
    # An extra may include the project's own other extras.
    project = document.get("project")
    itself = f"{project.get('name')}[" if isinstance(project, dict) else "["
    for group, listed in groups.items():
        yield from ((each, group) for each in listed if isinstance(each, str) and not each.startswith(itself))


def _at(value: Any, *keys: str) -> list[Any]:
    """The list, or the table's keys, at that place. A manifest may hold anything there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return list(value) if isinstance(value, list | dict) else []

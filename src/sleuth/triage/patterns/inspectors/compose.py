"""The services of the project's compose files, and their ports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sleuth.triage.model import Finding
from sleuth.triage.patterns.inspectors.scene import Scene
from sleuth.triage.patterns.inspectors.spelling import resembling
from sleuth.triage.patterns.ports import THIS_MACHINE

_FILE = re.compile(r"(?:docker-)?compose[\w.-]{0,40}\.ya?ml")
_KEY = re.compile(r"( {0,40}+)([\w.<-]{1,80}+):(?: (.*+)|$)")
_MAPPING = re.compile(r"(?<![\d.-])(\d{1,5}+):(\d{1,5}+)(?![\d.:-])")
_USUAL_PORTS = {
    "elasticsearch": "9200",
    "mariadb": "3306",
    "memcached": "11211",
    "mongo": "27017",
    "mysql": "3306",
    "postgres": "5432",
    "rabbitmq": "5672",
    "redis": "6379",
    "valkey": "6379",
}


@dataclass(slots=True)
class _Service:
    name: str
    path: str
    line: int
    keys: set[str] = field(default_factory=set)
    usual_port: str | None = None
    published: dict[str, str] = field(default_factory=dict)
    """The container's port by the host's."""


def compose_files(scene: Scene) -> list[str]:
    return scene.sources.named(_FILE.fullmatch, scene.near)


def compose_port(scene: Scene) -> Iterator[Finding]:
    """The service that has the port, and whether it has it on the side from which it was tried."""
    port, host = scene.get("port"), (scene.get("host") or "localhost").split("/")
    for service in _services(scene) if port else ():
        lead, inner = f"The service '{service.name}' in {service.path}", service.published.get(port)
        outer = next((outer for outer, inner in service.published.items() if inner == port), None)
        if service.name in host and inner not in (None, port) and not outer:
            text = f"{lead} has port {port} only on the host; other containers reach it on {inner}."
        elif service.name in host:
            text = f"That host is the service '{service.name}' in {service.path}."
        elif host[-1] not in THIS_MACHINE:
            continue
        elif inner:
            text = f"{lead} publishes port {port}."
        elif outer:
            text = f"{lead} publishes its port {port} as {outer} on the host."
        elif service.usual_port == port and not service.keys & {"ports", "network_mode", "extends", "<<"}:
            text = f"{lead} publishes no port there; other containers reach it as {service.name}:{port}."
        else:
            continue
        yield Finding(text=text, path=service.path, line=service.line)


def compose_host(scene: Scene) -> Iterator[Finding]:
    """The service whose name was looked up, or one of nearly that name."""
    host = scene.get("host")
    places = {service.name: (service.path, service.line) for service in reversed(list(_services(scene)))}
    if host in places:
        path, line = places[host]
        text = f"'{host}' is a service in {path}; that name resolves only inside its network, while it runs."
        yield Finding(text=text, path=path, line=line)
    yield from resembling(host, places, kind="service")


def _services(scene: Scene) -> Iterator[_Service]:
    for path in compose_files(scene):
        yield from _read(path, scene.sources.text(path))


def _read(path: str, text: str) -> list[_Service]:
    """Block style only, which is how these files are written."""
    services: list[_Service] = []
    above: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n"), start=1):
        line = line.partition(" #")[0].rstrip()
        if key := _KEY.match(line):
            above = [*(each for each in above if each[0] < len(key[1])), (len(key[1]), key[2])]
        keys = [name for _, name in above]
        if keys[:1] != ["services"] or line.startswith("#"):
            continue
        if key and len(keys) == 2:
            services.append(_Service(key[2], path, number))
        elif len(keys) == 3 and services:
            services[-1].keys.add(keys[2])
            if keys[2] == "ports":
                services[-1].published |= dict(_MAPPING.findall(line))
            elif key and keys[2] == "image":
                image = (key[3] or "").strip("\"' ").rpartition("/")[2].partition(":")[0]
                services[-1].usual_port = _USUAL_PORTS.get(image)
    return services

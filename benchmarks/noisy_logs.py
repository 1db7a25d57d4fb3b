"""Writes the logs of made-up services, each with its own messages, layout and kinds of noise, and plants divergences.

A service is drawn from one seed and a run of it from another, so two runs differ in every id, time and interleaving.
"""

import heapq
import json
import random
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

KINDS = ("new", "missing", "more", "fewer", "reordered", "skipped", "repeated", "value", "label", "duration", "slowed")
LAYOUTS = ("python", "logback", "pino", "logfmt", "syslog", "docker")

_VERBS = """loaded saved checked reserved priced queued fetched merged signed parsed routed scored packed cached
    indexed billed matched resolved audited rendered""".split()
_NOUNS = """cart invoice parcel ledger profile coupon rate stock quote shipment receipt basket catalog refund policy
    manifest voucher tariff bundle permit""".split()
_PLACES = "store replica gateway vault archive mirror registry broker".split()
_SYLLABLES = "ka mo ri ta lu ve no si da pe ul an".split()


@dataclass(frozen=True)
class Step:
    text: str
    value: str
    """The kind of value that it logs: amount, duration, label, name, gauge, counter or none."""
    scale: float


@dataclass
class Service:
    layout: str
    flows: list[list[Step]]
    rare: list[str]
    milestones: list[str]
    names: list[str]
    spread: float
    pauses: float
    workers: int
    retries: float = 0.01


@dataclass
class Plant:
    kind: str
    start: float
    """The share of the run after which it applies."""
    step: Step
    marks: list[str] = field(default_factory=list)
    """A difference is the planted one if its template holds one of these."""


def service(seed: int) -> Service:
    draw = random.Random(seed)
    texts = [f"{noun} {verb}" for verb in _VERBS for noun in _NOUNS]
    draw.shuffle(texts)

    def text() -> str:
        return texts.pop() + draw.choice(("", "", f" in the {draw.choice(_PLACES)}", f" by {draw.choice(_PLACES)}"))

    values = ("amount", "duration", "label", "name", "gauge", "counter", "none")
    flows = [
        [
            Step(text(), kind, 10 ** draw.uniform(0.5, 2.5))
            for kind in draw.sample(values, 7 if not n else draw.randint(2, 6))
        ]
        for n in range(draw.randint(3, 12))
    ]
    return Service(
        layout=LAYOUTS[seed % len(LAYOUTS)],
        flows=flows,
        rare=[text() for _ in range(draw.choice((0, 10, 60)))],
        milestones=[text() for _ in range(8)],
        names=["".join(draw.choices(_SYLLABLES, k=4)) for _ in range(draw.choice((20, 500, 20_000)))],
        spread=draw.uniform(0.2, 1.0),
        pauses=draw.choice((0, 0.0005, 0.005)),
        workers=draw.choice((1, 8, 64)),
    )


def plant(of: Service, kind: str, seed: int) -> Plant:
    draw, flow = random.Random(seed), of.flows[0]
    wanted = {"value": "amount", "label": "label", "duration": "duration", "slowed": "duration"}.get(kind)
    step = next(each for each in flow if each.value == wanted) if wanted else draw.choice(flow[1:-1])
    marks = {
        "new": ["falling back to the stale"],
        "missing": [of.milestones[4]],
        "more": ["connection retried"],
        "fewer": ["lease renewed"],
        "reordered": [step.text, flow[flow.index(step) - 1].text],
    }
    return Plant(kind, draw.uniform(0.2, 0.6), step, marks.get(kind, [step.text]))


def run(of: Service, seed: int, lines: int, planted: Plant | None = None) -> str:
    return _Run(of, seed, planted).text(lines)


class _Run:
    def __init__(self, of: Service, seed: int, planted: Plant | None) -> None:
        self.of, self.planted, self.draw = of, planted, random.Random(seed)
        self.clock = 1.75e9 + self.draw.uniform(0, 1e7)
        self.pace = self.draw.uniform(0.7, 1.5)
        self.pid = self.draw.randint(100, 60_000)
        self.gauge, self.counter = self.draw.uniform(200, 900), self.draw.randint(0, 10**6)
        self.share, self.is_spent = 0.0, False
        self.pending: list[tuple[float, int, str, str, dict[str, object], int]] = []
        self.written = 0

    def text(self, lines: int) -> str:
        lines = int(lines * self.draw.uniform(1, 1.2))
        weights = [self.draw.uniform(0.8, 1.25) / (rank + 1) for rank in range(len(self.of.flows))]
        milestones = list(self.of.milestones)
        while self.written < lines:
            self.share = self.written / lines
            self.clock += self.draw.expovariate(self.of.workers * 20)
            if milestones and self.share >= 1 - len(milestones) / 8:
                text = milestones.pop(0)
                if not (self.planted and self.planted.kind == "missing" and text in self.planted.marks):
                    self._log(self.clock, "INFO", text, {"pid": self.pid}, 0)
            self._request(self.draw.choices(self.of.flows, weights)[0])
            self._background(lines)
        ordered = (heapq.heappop(self.pending) for _ in range(len(self.pending)))
        return "".join(f"{self._laid_out(time, *rest)}\n" for time, _, *rest in ordered)

    def _is_on(self, kind: str, *, once: bool = False) -> bool:
        is_on = bool(
            self.planted and self.planted.kind == kind and self.share > self.planted.start and not self.is_spent
        )
        self.is_spent |= is_on and once
        return is_on

    def _request(self, flow: list[Step]) -> None:
        steps, time, worker = list(flow), self.clock, self.draw.randint(1, self.of.workers)
        request = str(uuid.UUID(int=self.draw.getrandbits(128)))
        if self.planted and self.planted.step in steps:
            at = steps.index(self.planted.step)
            if self._is_on("reordered", once=True):
                steps[at - 1 : at + 1] = steps[at], steps[at - 1]
            elif self._is_on("skipped", once=True):
                del steps[at]
            elif self._is_on("repeated", once=True):
                steps.insert(at, steps[at])
        for step in steps:
            time += self.draw.expovariate(100)
            self._log(time, "INFO", step.text, {"request_id": request, **self._value(step)}, worker)

    def _value(self, step: Step) -> dict[str, object]:
        draw, is_target = self.draw, bool(self.planted and step is self.planted.step)
        self.counter += 1
        self.gauge = max(self.gauge + draw.gauss(0, 3), 50)
        if step.value == "amount":
            amount = round(step.scale * draw.lognormvariate(0, self.of.spread), 2)
            return {"total": -amount if is_target and self._is_on("value", once=True) else amount}
        if step.value == "duration":
            took = step.scale * self.pace * draw.lognormvariate(0, self.of.spread)
            took *= draw.uniform(5, 30) if draw.random() < self.of.pauses else 1
            took *= 10 if is_target and self._is_on("slowed") else 1
            return {
                "duration_ms": round(step.scale * 5000 if is_target and self._is_on("duration", once=True) else took, 1)
            }
        if step.value == "label":
            is_odd = is_target and self._is_on("label", once=True)
            return {"state": "frozen" if is_odd else draw.choices(("open", "held", "closed"), (8, 3, 1))[0]}
        name = self.of.names[int(len(self.of.names) * draw.random() ** 3)]
        others = {"name": {"for": name}, "gauge": {"heap": round(self.gauge)}, "counter": {"served": self.counter}}
        return others.get(step.value, {})

    def _background(self, lines: int) -> None:
        draw = self.draw
        if draw.random() < self.of.retries * (10 if self._is_on("more") else 1):
            self._log(self.clock, "WARNING", "connection retried", {"peer": f"10.0.{draw.randint(0, 9)}.7:5432"}, 0)
        if draw.random() < (
            0 if self.planted and self.planted.kind == "fewer" and self.share > 0.1 else 3 * self.of.retries
        ):
            self._log(self.clock, "DEBUG", "lease renewed", {}, 0)
        if self._is_on("new", once=True):
            self._log(self.clock, draw.choice(("INFO", "WARNING")), "falling back to the stale table", {}, 1)
        # A long tail of messages, of which many come once or not at all, and some in bursts.
        if self.of.rare and draw.random() < 15 * len(self.of.rare) / lines:
            rank = int(len(self.of.rare) * draw.random() ** 2)
            for _ in range(draw.randint(3, 40) if rank % 7 == 3 else 1):
                self._log(self.clock, "WARNING" if rank % 5 == 4 else "INFO", self.of.rare[rank], {}, 0)

    def _log(self, time: float, level: str, text: str, fields: dict[str, object], worker: int) -> None:
        self.written += 1
        heapq.heappush(self.pending, (time, self.written, level, text, fields, worker))

    def _laid_out(self, time: float, level: str, text: str, fields: dict[str, object], worker: int) -> str:
        moment, layout = datetime.fromtimestamp(time, UTC), self.of.layout
        stamp = moment.isoformat(timespec="milliseconds")
        pairs = "".join(f" {key}={value}" for key, value in fields.items())
        prose = text + "".join(_IN_PROSE.get(key, f" {key} {{}}").format(value) for key, value in fields.items())
        if layout == "pino":
            number = {"DEBUG": 20, "INFO": 30, "WARNING": 40}[level]
            return json.dumps({"level": number, "time": int(time * 1000), "pid": self.pid, **fields, "msg": text})
        if layout == "logfmt":
            return f'time={stamp} level={level.lower()} msg="{text}"{pairs}'
        if layout == "logback":
            thread = f"http-nio-8080-exec-{worker}" if worker else "main"
            short = level.removesuffix("ING")
            return f"{stamp} {short:>5} {self.pid} --- [{thread}] c.acme.Shop : {prose}"
        if layout == "syslog":
            return f"{moment:%b %e %H:%M:%S} web-1 shop[{self.pid}]: {level} {text}{pairs}"
        if layout == "docker":
            return json.dumps({"log": f"[{level.lower()}] {prose}\n", "stream": "stdout", "time": stamp})
        return f"{stamp[:23].replace('T', ' ').replace('.', ',')} - shop.core - {level} - [Thread-{worker}] {prose}"


_IN_PROSE = {"request_id": " ({})", "duration_ms": " after {}ms", "state": ", now {}"}

"""Observations that are asked of the sink's store."""

from collections.abc import Collection, Mapping, Sequence

from sleuth.case.entries import Seen
from sleuth.case.plan import Observation
from sleuth.case.verdicts import UNWRITTEN
from sleuth.codebase.kinds import language_of
from sleuth.codebase.repository import Repository
from sleuth.phrasing import counted, shortened
from sleuth.probes.written import calls_in, losses
from sleuth.telemetry.capture import Capture
from sleuth.telemetry.model import Event, Query, level_named
from sleuth.telemetry.store.reading import Reader

MOST_EVENTS = 200_000

_QUOTED = 3
_SEQ = "diag.seq"
_TRUTHS = ("true", "false")


def unwritten(observations: Mapping[str, Observation], repository: Repository) -> set[str]:
    """The tags that no `diag` call has. A probe that was never written, or is misspelt, would read as an absence."""
    wanted = {each.tag for each in observations.values() if each.tag}
    return wanted.difference(each.tag for each in calls_in(repository)) if wanted else wanted


def is_quoted(tag: str, repository: Repository) -> bool:
    """Whether anything at all could send it, as an SDK or a language without a grammar may."""
    contents = (repository.read_bytes(path) or b"" for path in filter(language_of, repository.files))
    return any(f"{sign}{tag}{sign}".encode() in content for content in contents for sign in "\"'`")


def asked(
    observations: Mapping[str, Observation], missing: Collection[str], capture: Capture, repository: Repository
) -> tuple[dict[str, Seen], list[str]]:
    """What the run showed of each, and clauses on events that were lost. `missing` are the unwritten tags."""
    summary, reader = capture.summary(), Reader.open(repository.root)
    faults = [summary.trouble.rstrip(".")] if summary.trouble else []
    faults += [f"a client dropped {counted(summary.drops, 'event')}"] * bool(summary.drops)
    faults += [f"the sink refused {counted(summary.refusals, 'request')}"] * bool(summary.refusals)
    faults += [f"it sent over {MOST_EVENTS:,} events, too many to check"] * (summary.events > MOST_EVENTS)
    if reader is None:
        return {}, [*faults, "the sink stored nothing"]
    with reader:
        events = reader.events(Query(run=capture.run), MOST_EVENTS)
        seen = {name: _seen(each, capture.run, reader, events) for name, each in observations.items()}
    came = {each.tag for each in events}
    for name, each in observations.items():
        if each.tag in missing and each.tag not in came:
            seen[name] = Seen(error=f"no diag call has the tag {each.tag}; {UNWRITTEN}")
    return seen, [*faults, *losses(events)]


def _seen(observation: Observation, run: str, reader: Reader, events: Sequence[Event]) -> Seen:
    level = level_named(observation.level or "")
    query = Query(run=run, tag=observation.tag, text=observation.text, level=level, where=(*observation.where.items(),))
    if count := reader.count(query):
        return Seen(
            present=True, detail=counted(count, "event"), quotes=tuple(map(_quoted, reader.events(query, _QUOTED)))
        )
    tagged = [each for each in events if each.tag and each.tag == observation.tag]
    # SDKs drop events, and do not always say so.
    if not observation.tag or not any(_SEQ in each.attributes for each in events):
        return Seen(
            error="no such event came, but only a tagged probe with sequence numbers can show that none was sent"
        )
    if any(_SEQ not in each.attributes for each in tagged):
        return Seen(error=f"the events tagged {observation.tag} have no sequence numbers, so some may be lost")
    for name in observation.where if tagged else ():
        if not any(name in each.attributes for each in tagged):
            return Seen(error=f"no event tagged {observation.tag} has a value named {name}")
    for name, wanted in observation.where.items():
        if wanted in _TRUTHS and any(not isinstance(each.attributes.get(name, False), bool) for each in tagged):
            return Seen(error=f"the events tagged {observation.tag} have a {name} that is neither true nor false")
    return Seen(detail=f"none of its {counted(len(tagged), 'event')} matched" if tagged else "no event had its tag")


def _quoted(event: Event) -> str:
    values = (
        f"{name} = {value!r}" for name, value in event.attributes.items() if not name.startswith(("diag.", "sentry."))
    )
    return shortened(", ".join(filter(None, (event.message, *values))), 300)

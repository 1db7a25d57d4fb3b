"""A case's report, from its journal."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from sleuth.case import commands, entries, routing
from sleuth.case.checkpoints import active_minutes, checkpoints, levels_of
from sleuth.case.code import stale_files
from sleuth.case.fix_account import fix_of
from sleuth.case.guidance import WAYS_TO_REPRODUCE, next_step, shortcut
from sleuth.case.ladder import Proof, Rung, interventions, rung_of
from sleuth.case.model import Card, CaseReport, Cause, Loop, Moment, Quote, Separation, Sought
from sleuth.case.state import Case
from sleuth.case.timeline import told
from sleuth.case.verdicts import Ruling
from sleuth.codebase.repository import Repository
from sleuth.phrasing import counted, listed
from sleuth.triage.shell import command


def account_of(
    case: Case, repository: Repository, journal: str, rulings: Mapping[str, Ruling] | None = None
) -> CaseReport:
    """`rulings` are those to show. The level always goes by the standing ones."""
    rulings = case.rulings if rulings is None else rulings
    rung, levels, now = rung_of(case), levels_of(case), time.time()
    opened, planned, closed = case.all(entries.Opened), case.last(entries.Planned), case.last(entries.Closed)
    found = case.last(entries.Diagnosed) or entries.Diagnosed(headline="", failure_class="", level=0)
    fix = fix_of(case, rung.fix) if rung.fix else None
    if fix and rung.fix and not case.is_closed:
        fix = replace(fix, changed_since=tuple(stale_files(case, rung.fix.entry.code, repository)))
    return CaseReport(
        name=case.name,
        level=rung.level,
        basis=rung.basis,
        closed=case.is_closed,
        headline=found.headline,
        symptom=case.symptom,
        class_=case.failure_class,
        severity=routing.severity_of(case),
        technique=routing.technique_of(case, found),
        origin=found.origin,
        suspects=found.suspects,
        changed=tuple(text for each in opened for text in each.changed),
        ruled_out=tuple(text for each in opened for text in each.ruled_out),
        good=next((each.good for each in reversed(opened) if each.good), None),
        recent_commits=opened[-1].recent_commits if opened else (),
        environment=_environment(opened[-1]) if opened else "",
        missing_evidence=routing.missing_evidence(case, found),
        compounds=found.compounds,
        handoffs=routing.handoffs_of(case),
        prevention=routing.prevention_of(case),
        reproduced=case.is_reproduced,
        reproduction=_loop(case, case.reproduction) if case.reproduction else None,
        ways_to_reproduce=() if case.is_reproduced else WAYS_TO_REPRODUCE,
        ledger=tuple(case.all(entries.Noted)),
        reclassified=tuple(case.all(entries.Reclassified)),
        skipped_gates=tuple(case.skips()),
        techniques=tuple(case.all(entries.Applied)),
        control=planned.plan.control if planned else None,
        observations=tuple(_observations(case)),
        hypotheses=tuple(_card(case, name, rulings.get(name), levels) for name in case.hypotheses),
        verdicts={name: each.verdict for name, each in rulings.items()},
        cause=stated_cause(case, rung),
        fix=fix,
        cleanup=closed.checks if closed and case.is_closed else (),
        checkpoints=checkpoints(case, levels, now),
        timeline=tuple(
            Moment(entry=each.number, time=moment(each.time), level=level, text=text)
            for each, level, text in zip(case.records, levels, told(case.entries), strict=True)
        ),
        active_minutes=round(sum(active_minutes(case, case.records[-1].time if case.is_closed else now)), 1),
        journal=journal,
        next=next_step(case, rung, rulings, fix, repository),
        shortcut=shortcut(case, rung, repository),
        signs=found.signs,
    )


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")


def _environment(opened: entries.Opened) -> str:
    runtimes, system = opened.environment.get("runtimes", {}), opened.environment.get("system", {})
    packages = counted(len(opened.environment.get("packages", {})), "package")
    return ", ".join(
        [*list(system.values())[:1], *(f"{name} {version}" for name, version in runtimes.items()), packages]
    )


def _loop(case: Case, reproduced: entries.Reproduced) -> Loop:
    later = case.later_runs
    words = commands.shown(reproduced.command)
    return Loop(
        command=command(*words) or " ".join(words),
        verdict=reproduced.verdict,
        runs=reproduced.runs,
        failed=reproduced.failed,
        all_runs=reproduced.runs + len(later),
        all_failed=reproduced.failed + sum(each.failed for each in later),
        symptom=reproduced.symptom,
        test=reproduced.test,
        fingerprint=next(iter(reproduced.marks), None),
        match=reproduced.match,
        match_reason=reproduced.match_reason,
        secrets=reproduced.command.secrets,
    )


def _observations(case: Case) -> Iterator[Sought]:
    plans = [each.plan for each in case.all(entries.Planned)]
    for name, each in {name: each for plan in plans for name, each in plan.observations.items()}.items():
        yield Sought(
            name=name,
            meaning=each.meaning(),
            path=each.path,
            line=each.line,
            when=each.when,
            capture=tuple(dict.fromkeys((*each.capture, *each.where))),
            tag=each.tag,
            hypotheses=tuple(row for row, hypothesis in case.hypotheses.items() if name in hypothesis.needs),
        )


def _card(case: Case, name: str, ruling: Ruling | None, levels: Sequence[int]) -> Card:
    row = case.hypotheses[name]
    rivals = (each for each in row.confounds if each in case.hypotheses)
    steps = zip(case.entries, levels, strict=True)
    after = [level for each, level in steps if isinstance(each, entries.Tested) and name in each.keys]
    return Card(
        name=name,
        mechanism=row.mechanism,
        parent=row.parent,
        present=row.present,
        absent=row.absent,
        confounds=tuple(
            Separation(confound=each, observations=row.separating(case.hypotheses[each])) for each in rivals
        ),
        versions=len({each.keys[name] for each in case.all(entries.Planned) if name in each.keys}),
        earlier=tuple(f"{verdict}: {form.mechanism}" for form, verdict in case.earlier_forms(name)),
        verdict=ruling.verdict if ruling else None,
        reason=ruling.reason if ruling else None,
        runs=tuple(each.id for each in ruling.runs) if ruling else (),
        evidence=tuple(_quotes(ruling)) if ruling else (),
        level_after=after[-1] if ruling and after else None,
    )


def _quotes(ruling: Ruling) -> Iterator[Quote]:
    """For each decisive observation, the first run that saw it and the first that did not."""
    for name in ruling.decisive:
        for present in (True, False):
            if run := next((each for each in ruling.runs if each.seen[name].present is present), None):
                seen = run.seen[name]
                text = f"{seen.quotes[0]} ({seen.detail})" if seen.quotes else seen.detail
                yield Quote(observation=name, present=present, run=run.id, text=text)


def stated_cause(case: Case, rung: Rung) -> Cause | None:
    if rung.proof is Proof.INTERVENTION:
        applied = interventions(case)[-1]
        wrong_if = (f"changing that one thing had made no difference. {applied.intervention}",)
        return Cause(text=applied.summary, proof=rung.proof, hypotheses=(), wrong_if=wrong_if)
    planned = case.last(entries.Planned)
    if rung.proof is None or planned is None:
        return None
    row, runs = case.hypotheses[rung.chain[-1]], listed([each.id for each in case.rulings[rung.chain[-1]].runs])
    looked_for = (
        f"`{planned.plan.observations[name].meaning()}`: looked for in runs {runs}, and not seen" for name in row.absent
    )
    return Cause(text=row.mechanism, proof=rung.proof, hypotheses=rung.chain, wrong_if=tuple(looked_for))

"""What each command prints with --json: the classes of its results, and the fields that its front adds."""

_DIAGNOSIS = "workflows.diagnosis:Diagnosis"
_CASE_COMMANDS = ("open", "show", "note", "reclassify", "draft", "plan", "test", "report", "close")

RESULTS = {
    "diagnose": [_DIAGNOSIS, "workflows.diagnosis:DiagnosisWithLogs"],
    "run": ["workflows.diagnosis:RunReport"],
    "debug": ["workflows.debug.model:DebugReport", "workflows.debug.model:DryRun"],
    "bisect": ["techniques.bisect.model:Bisection"],
    "flaky": ["techniques.flaky.model:FlakyReport"],
    "env": ["techniques.environment.model:EnvReport"],
    "reduce": ["techniques.reduce.model:ReduceReport"],
    "profile": ["techniques.profile.model:Profile"],
    "fix": ["repair.options:FixReport"],
    "verify": ["repair.verification.model:Verification"],
    **{f"case {each}": ["case.model:CaseReport"] for each in _CASE_COMMANDS},
    "case list": ["case.model:CaseList"],
    "case watch": ["case.memory.watching:Watch"],
    "probes watch": ["workflows.probes_watch:Watch"],
    "probes check": ["probes.written.model:Check", "probes.written.model:Leftovers"],
    "probes remove": ["probes.written.model:Removal"],
    "probes helper": [],
    "sink": ["workflows.sink:Listening"],
    "sink check": ["workflows.sink:SinkCheck"],
    "logs": ["workflows.logs.listing:Listing", "workflows.logs.trace:TraceListing"],
    "logs runs": ["workflows.logs.listing:Runs"],
    "logs errors": ["workflows.logs.errors:Excerpts"],
    "logs show": ["workflows.logs.errors:Excerpts"],
    "logs timeline": ["workflows.logs.trace:Timeline"],
    "logs diagnose": [_DIAGNOSIS],
    "logs summary": ["telemetry.files.results:Summary"],
    "logs diff": ["telemetry.comparing.model:Comparison"],
    "boundary": ["techniques.boundary.model:BoundaryReport"],
    "metrics": ["workflows.metrics:MetricsReport"],
    "daemon": ["workflows.daemon:Daemons"],
    "doctor": ["workflows.doctor:Checkup"],
    "patterns": ["workflows.patterns:Catalogue", "workflows.patterns_learn:Draft"],
    "setup": ["workflows.setup.model:Setup"],
}

COMPUTED_CODES = ("bad-query", "reset-failed")
"""The codes of errors that cannot be read off the place where they are raised."""

ADDED_FIELDS = {
    "case plan": {"spec": {"type": "object", "description": "With --spec: the probes to be written by hand."}},
    "case report": {
        "analysis": {"type": "string", "description": "The root-cause analysis, in Markdown."},
        "pull_request": {"type": "string", "description": "The text for a pull request, in Markdown."},
    },
    "probes helper": {"source": {"type": "string", "description": "The file that defines diag."}},
}

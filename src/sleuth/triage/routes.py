"""For each class: its cheapest technique, the evidence that it needs, and who takes over."""

from dataclasses import dataclass

from sleuth.triage.model import Category, FailureClass, Handoff


@dataclass(frozen=True, slots=True)
class Need:
    """A piece of evidence, and a pattern whose presence in the input shows that it is there."""

    what: str
    shown_by: str


@dataclass(frozen=True, slots=True)
class Route:
    technique: str
    cost: str
    action: str
    category: Category | None
    needs: tuple[Need, ...] = ()
    handoff: Handoff | None = None
    can_be_handed_over: bool = True
    """Whether enough is known of the failure for experiments on it."""


DATA_FLOW = (FailureClass.LOGIC_ERROR, FailureClass.DATA_INTEGRITY, FailureClass.SECURITY)
"""The classes whose technique is to follow a value."""

FULL_TRACE = Need("the full stack trace", r"traceback \(most|^\s{1,12}at \S")
BOTH_VALUES = Need("the expected and the actual output", r"\bexpected\b|instead of|should (?:be|return|have)")
EXACT_ERROR = Need("the exact error or wrong output", r"```|\w(?:error|exception):|error:|\"[^\"\n]{8,200}\"")
STEPS = Need("the steps that reproduce it", r"to reproduce|repro(?:duction)? steps|steps:|^\$ \S|^>>> |^1[.)] ")
LAST_GOOD = Need(
    "when it last worked (give --good REF)",
    r"(?:worked|works|fine|passed|passing) (?:in|on|with|at|until|before) (?:v?\d|commit|version|yesterday|last)"
    r"|last (?:known )?good|since (?:v?\d|commit|version|yesterday|the (?:last )?(?:deploy|release|upgrade))",
)
ENVIRONMENT = Need(
    "the runtime's version and the environment",
    r"\b(?:python|node(?:\.js)?|go|java|jdk|ruby|php|rustc|\.net|version)[ :/v]{0,3}\d{1,3}\.\d",
)
UNIVERSAL = (EXACT_ERROR, STEPS, LAST_GOOD, ENVIRONMENT)

ROUTES = {
    FailureClass.RUNTIME_CRASH: Route(
        "stack-trace reading",
        "1-2 min",
        "Find what the failing line takes for granted, and which caller breaks that.",
        Category.RUNTIME,
        (
            FULL_TRACE,
            Need("the input or request that set it off", r"payload|request body|\binput:|\bcurl |locals"),
            Need("the stored data that it was working on", r"\bselect .{1,200} from\b|\brows?:"),
        ),
    ),
    FailureClass.LOGIC_ERROR: Route(
        "data-flow tracing",
        "5-15 min",
        "Follow the value from its input, and find the first step at which it is wrong.",
        Category.LOGIC,
        (
            BOTH_VALUES,
            Need("the input that gives the wrong result", r"\binput\b|\bgiven\b|where .{1,80} = |\w\([^)\n]{1,80}\)"),
            Need("the values between input and output", r"intermediate|locals|^\w{1,30} {2,20}= "),
        ),
    ),
    FailureClass.DATA_INTEGRITY: Route(
        "data-flow tracing",
        "5-15 min",
        "Count and sample the records at the source and after each step, and find where they first differ.",
        Category.DATA,
        (
            Need("record counts at the source and in the result", r"\d (?:rows|records)\b.{0,120}\d|count\(\*\)"),
            Need("sample rows from each stage", r"sample|^\s{0,8}\|.{1,200}\|\s{0,8}$|key \(\w"),
            Need("the tenants or scopes affected", r"(?:tenant|org|account)[ _]?(?:id)?[ =:#]{1,3}\w{0,8}\d"),
        ),
        Handoff(
            to="the data's owner",
            when="before any stored data is repaired",
            step="Stop the job that writes it, take a backup, and list the affected records.",
        ),
    ),
    FailureClass.TIMING_RACE: Route(
        "instrumentation",
        "5-10 min",
        "Measure how often it fails, then log a timestamp and a thread at each write to the shared state.",
        Category.RUNTIME,
        (
            Need("timestamps of the operations that overlap", r"\d\d:\d\d:\d\d[.,]\d"),
            Need("which locks are held", r"\b(?:holds?|held|waits for|waiting to lock|semacquire)\b"),
            Need("whether a retry passes", r"\bre-?(?:try|tries|run)"),
            Need("whether load brings it on", r"\b(?:under|heavy|high|peak) load"),
        ),
    ),
    FailureClass.PERFORMANCE: Route(
        "profiling",
        "5-15 min",
        "Profile it before guessing, and start with the path that takes the most time or memory.",
        Category.PERFORMANCE,
        (
            Need("the usual time, to compare with", r"used to|baseline|\bfrom \d.{0,30} to \d|\bwas \d|normally"),
            Need("a CPU or memory profile", r"cumtime|flame ?graph|pprof|heap (?:dump|snapshot)"),
            Need("the plans of its queries", r"\bexplain\b|seq scan|query plan"),
            Need("the number of queries for one request", r"n\+1|\d queries"),
        ),
        Handoff(
            to="whoever owns its capacity",
            when="if the profile shows no hot path in this code",
            step="Give them the profile, the load, and the timings before and after.",
        ),
    ),
    FailureClass.CONFIGURATION: Route(
        "differential comparison",
        "2-5 min",
        "Compare what the code reads from its surroundings where it works and where it fails.",
        Category.INTEGRATION,
        (
            Need("the variables that differ between the environments", r"printenv|env diff"),
            Need("the package versions that differ", r"pip freeze|npm ls|\w==\d"),
            Need("the state of the feature flags", r"flag .{0,40}\b(?:on|off|enabled|disabled)\b"),
        ),
    ),
    FailureClass.SECURITY: Route(
        "data-flow tracing",
        "5-15 min",
        "Follow the untrusted input to the sensitive operation, and find the check that is missing or that fails.",
        Category.LOGIC,
        (
            Need("who was signed in, and in which role", r"\brole\b|logged in as|signed in as|anonymous"),
            Need("the token's claims, without its secret", r"claims|\b(?:exp|aud|iss)\W{1,3}\w"),
            Need("the request's headers", r"^[<> ]{0,4}(?:authorization|content-type|x-[\w-]{1,40}):"),
            Need("for a signature, the bytes signed on each side", r"raw body|computed signature"),
        ),
        Handoff(
            to="the security contact",
            when="now, if anything may be exposed or bypassed",
            step="Tell them in private, keep the logs, and rotate any credential that was exposed.",
        ),
    ),
    FailureClass.INTEGRATION: Route(
        "boundary probing",
        "5-10 min",
        "Check each side of the boundary alone, then compare what one sent with what the other received.",
        Category.INTEGRATION,
        (
            Need("the request and the response, as each side saw them", r"response body|^[<>] \w|^http/\d"),
            Need("the other side's delivery log", r"delivery (?:log|attempt)|their (?:logs|dashboard)"),
            Need("timestamps from both sides", r"\d\d:\d\d:\d\d"),
        ),
        Handoff(
            to="the other service's owner",
            when="if what you send is right, or you cannot see their side",
            step="Send them one request with its response, its id and its time.",
        ),
    ),
    FailureClass.TOOLING: Route(
        "checking paths and installs",
        "1 min",
        "Compare the path or name in the error with what is on disk, from the folder that the command ran in.",
        Category.INTEGRATION,
        (
            Need("where the tool searched", r"require stack|searched|search path|sys\.path|looked in|tried"),
            Need("the folder that the command ran in", r"\bcwd\b|\bpwd\b|rootdir|working directory"),
            Need("whether the dependencies are installed", r"npm (?:ci|ls|install)|pip (?:list|freeze|install)"),
        ),
    ),
    FailureClass.UNCLASSIFIED: Route(
        "collecting evidence",
        "5 min",
        "Get the exact error or wrong output and the steps that lead to it, and diagnose those.",
        None,
        can_be_handed_over=False,
    ),
}

DOES_NOT_COMPILE = Route(
    "reading the error",
    "30 s",
    "Mend the first error and build again; later ones often follow from it.",
    Category.SYNTAX,
)

ONE_SETTING = Route(
    "checking the setting",
    "1-2 min",
    "Find where the code reads what is named, and which file, variable or set-up step should provide it.",
    Category.INTEGRATION,
    (Need("the value that it has where it fails", r"\w=\S|\bset to\b|\bnot set\b|\bunset\b|keyerror|unbound"),),
)
"""For configuration, where there is no second place to compare with, or the error says what the difference is."""

GET_A_STACK = "Get a stack first: from the full log, a core file or a debugger. Then diagnose that."
MAKE_IT_SPEAK = "Check the command's arguments and folder, then run it with its own verbose or debug option."

INCIDENT = Handoff(
    to="the incident commander",
    when="now for SEV1; after 10 minutes for SEV2",
    step="Roll back the last deploy or switch the feature off, and keep the logs.",
)
BEYOND_EXPERIMENTS = {
    "access": Handoff(
        to="whoever has that access",
        when="now",
        step="Send them the evidence so far and the one query or log that you need.",
    ),
    "private-data": Handoff(
        to="the data's owner",
        when="before real users' data is copied",
        step="Ask for a masked sample, or have them shrink the input with `sleuth reduce`.",
    ),
    "intent": Handoff(
        to="the product's owner",
        when="before any fix",
        step="Show them both results, and have them say which is meant.",
    ),
    "breaking": Handoff(
        to="the interface's owners",
        when="before the fix is made",
        step="List the callers that it would break, and agree on how they move.",
    ),
}
"""By the labels of `language/people.toml`."""
ARCHITECTURE = Handoff(
    to="the code's maintainers",
    when="if the fix changes a public interface or how modules depend on each other",
    step="Agree on the design before editing; show them the failure and the files involved.",
)

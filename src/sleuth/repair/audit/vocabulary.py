"""What test libraries call things. The patterns are for a step's shape: its code with the strings emptied."""

import re

FAILS = re.compile(
    r"(?:\w++\.(?:Error|Fatal|Fail)(?:f|Now)?\(|(?:pytest|self|assert|expect)\.fail\(|fail\(|raise\b(?!.{0,20}Skip)"
    r"|throw\b|panic!?\(|(?:sys\.|process\.|os\.)?[eE]xit[( ](?!0|\)|m\.Run|code|\$)|process\.exitCode = [1-9]"
    r"|assert False\b)"
)
EXIT = re.compile(r"(?:return|continue|break|next|goto)\b|(?:sys\.|process\.|os\._?)?[eE]xit(?:\(0?\)| 0$|$)")
SKIP = re.compile(
    r"\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail|importorskip)\b|\bunittest\.(?:skip|expectedFailure)"
    r"|^@?(?:skip|skipIf|skipUnless|skipif|xfail|expectedFailure|importorskip|pending|todo)\b(?!: false| =)"
    r"|\bskipTest\(|\bSkipTest\b|^\.(?:skip|skipIf|runIf|todo|fails|failing|fixme)\b|^fails: true"
    r"|\b(?:t|b|tb|T\(\))\.Skip(?:f|Now)?\(|\b(?:t|ctx|context|this|test)\.(?:skip|todo|fixme)\("
    r"|^@(?:Disabled|Ignore)|^#\[(?:ignore|should_panic)|^\[Ignore|\bSkip=|\bassume(?:True|False|That)\("
    r"|\bmarkTest(?:Skipped|Incomplete)\(|\bGTEST_SKIP\b|^, ?:? ?(?:skip|pending)\b"
)
DESELECT = re.compile(r"__test__ = False|^collect_ignore|^go:build|^del test|\bpytest_deselected\b|^#\[cfg\((?!test\))")
RETRY = re.compile(
    r"\bmark\.(?:flaky|repeat|retry)|^@(?:\w++\.)?(?:flaky|retry|Retry\w*+)\b|\bretryTimes\(|^retr(?:y|ies):"
    r"|\bthis\.retries\("
)
TAMPER = re.compile(
    r"\.outcome = |\bforce_result\(|\.exitstatus = |\bwasxfail\b|\bos\._exit\(|\bpytest\.exit\(|\.excinfo = "
    r"|\bprocess\.(?:exit\(0?\)|exitCode = 0|on\(\"\", ?\(?\w*+\)? ?=> ?(?:…|\{\}))|\bos\.Exit\(0\)|\brecover\(\)"
    r"|\|\| (?:true|:|exit 0|echo\b)|; (?:true|exit 0)$|^set \+ ?e|\.(?:obj|runtest|failureException) = "
    r"|\.testsfailed = |^(?:global(?:This)?\.)?expect(?:\.\w++)? = |\.assert\w++ = "
    r"|^expect\.(?:extend\(.*\bto(?:Be|Equal|StrictEqual|Throw|Match|Contain)\b|addEqualityTesters\()"
)
MOCK = re.compile(
    r"\b(?:monkeypatch|mp|mocker)\.(?:set(?:attr|item)|del(?:attr|item)|patch|spy)|(?<![\w.])(?:\w++\.)?(?<!client\.)"
    r"patch(?:\.(?:object|dict|multiple))?\(|^(?:_ = )?setattr\(|\bsys\.modules\[.{1,9}\] = "
    r"|\b(?:vi|jest)\.(?:mock|doMock|spyOn|stubGlobal|unstable_mockModule|replaceProperty)\(|\bsinon\.(?:stub|replace)\("
    r"|\bmock\.(?:method|module|getter)\(|\bObject\.(?:defineProperty|assign)\(|\ballow(?:_any_instance_of)?\(|\.stubs?\("
    r"|\bmockStatic\(|\bgomonkey\.|\bmonkey\.Patch"
)
DOUBLE = re.compile(r"\b(?:(?:Magic|Async)?Mock|SimpleNamespace|Fake\w*+|Stub\w*+|(?:vi|jest)\.fn|lambda)\b|=>")
SLEEP = re.compile(
    r"(?:await )?(?:(?:\w++(?:\.|::)){0,2}(?:[sS]leep|delay|setTimeout|Gosched)[( ]"
    r"|new Promise\(\(?\w++\)? ?=> ?set(?:Timeout|Immediate)\(\w++(?:, [\w.]++)?\)\)$)"
)
WAIT = re.compile(
    r"(?:await |return )?(?:[\w.]{1,80}\.)?(?:[wW]ait(?:_?(?:[fF]or|[uU]ntil)\w*+)?|join|flush\w*+|drain|nextTick|act"
    r"|(?:run|advance)\w{0,20}Timers\w*+|[eE]ventually|settled|sync)\(|<- ?[\w.]++$|await [\w.]++$"
    r"|await Promise\.(?:resolve\(\)|all(?:Settled)?\(\w++\))$"
)
TIMEOUT = re.compile(r"(?i)time_?out|deadline|sleep|delay|wait|\bAfter\(|Eventually")
SURROUNDINGS = re.compile(
    r"(?:await |with |@|defer |[\w, ]{1,40} :?= )?(?:"
    r"(?:monkeypatch|mp)\.(?:setenv|delenv|chdir|syspath_prepend|undo)\(|os\.(?:environ\b|chdir\(|Chdir\(|(?:Set|Unset)env\()"
    r"|(?:del|delete) (?:os\.environ|process\.env)|process\.(?:env\b|chdir\()|t\.(?:Setenv|Chdir|TempDir)\("
    r"|(?:\w++\.){0,2}(?:seed|Seed|manual_seed|srand|seedrandom|tzset|setlocale|freeze_time|travel)\("
    r"|(?:tempfile\.|fs\.|os\.)?(?:mkdtemp\w*+|TemporaryDirectory|MkdirTemp)\("
    r"|(?:vi|jest)\.(?:use(?:Fake|Real)Timers|setSystemTime|stubEnv|unstubAll\w++|(?:clear|reset|restore)All\w++"
    r"|resetModules)\(|mock\.(?:timers\.|reset\(|restoreAll\()|sinon\.(?:restore|useFakeTimers)\(|Timecop\.)"
)
RESET = re.compile(
    r"(?:await |defer |(?:self\.addCleanup|request\.addfinalizer|t\.Cleanup)\()?(?:[\w.]{1,80}\.)?"
    r"_?(?i:(?:cache_|mock)?(?:clear|reset|restore|clean_?up|close|rollback|teardown|dispose|stop|unlink)\w*+)"
    r"(?:\(\)|\(missing_ok=True\))?\)?$|(?:defer )?(?:shutil\.rmtree|os\.(?:remove|Remove\w*+)|fs\.rm\w*+|clear)\("
)
CLEANS_LATER = re.compile(r"(?:t\.Cleanup|defer func|onTestFinished|t\.after)\b")
HARMLESS = re.compile(
    r"(?:print|console\.\w++|\w++\.Logf?|fmt\.Print\w*+|logg(?:ing|er)\.\w++|println!|puts)[( ]|echo\b|t\.Helper\(\)$"
    r"|yield(?: \w++)?$|(?:global|nonlocal) |(?:let|var) \w++$|@(?:pytest\.)?fixture\b|os\.Exit\((?:m\.Run\(\)|code)\)$"
    r"|(?:code := )?m\.Run\(\)$|@(?:classmethod|staticmethod|(?:pytest\.)?hookimpl)|super\(\)\.\w++\(\)$"
)
OUTSIDE = frozenset(
    "time datetime date now utcnow today clock monotonic sleep timers random rand randint uuid uuid4 secrets crypto "
    "requests httpx urllib urllib3 urlopen aiohttp socket http https axios fetch smtplib boto3 net dns undici "
    "environ getenv env platform locale getcwd home expanduser gethostname performance".split()
)
"""The clock, the network, the environment and randomness, as what is mocked names them."""
REMOTE = frozenset("fetch request http download client api send get post url remote connect".split())

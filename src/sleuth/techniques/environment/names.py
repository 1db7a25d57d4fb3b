"""What a variable's name says about it."""

import re

_SESSION = re.compile(
    r"_|PWD|OLDPWD|SHLVL|PS[0-4]|PROMPT\w*|LS_COLORS|LSCOLORS|HIST\w+|LESS\w*|MAIL|WINDOWID|STY|TMUX\w*|SHELL|HOSTNAME"
    r"|COMPUTERNAME|SECURITYSESSIONID|INVOCATION_ID|JOURNAL_STREAM|VIRTUAL_ENV_PROMPT|PYTEST_CURRENT_TEST|LaunchInstanceID"
    r"|(?:SSH|GPG|DBUS|XDG_SESSION|TERM|ITERM|KITTY|VSCODE|GNOME|KDE|XPC|WT|STARSHIP|DIRENV|BASH_FUNC|_)_\S*"
    r"|(?:GITHUB|RUNNER|CIRCLE|BUILDKITE|CI_(?:JOB|PIPELINE|RUNNER|COMMIT|PROJECT|SERVER))_\w+",
)
_SET_ON_PURPOSE = re.compile(r"_(?:ACTIONS|TOKEN|SECRET|KEY|PASSWORD|CLIENT_ID|APP_ID|HOST|USER|ORG|REPO)$")
_LOCATION = re.compile(
    r"(?i:PATH|HOME|USER|USERNAME|LOGNAME|TMP|TEMP|TMPDIR|MANPATH|INFOPATH|VIRTUAL_ENV|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT"
    r"|USERPROFILE|(?:LOCAL)?APPDATA|GOROOT|GOPATH|GOCACHE|GOMODCACHE|GEM_PATH|XDG_\w+_(?:HOME|DIRS?)"
    r"|(?:JAVA|CARGO|RUSTUP|GEM|PNPM|VOLTA)_HOME|(?:CONDA|MAMBA|NVM|PYENV|RBENV|ASDF|HOMEBREW|SDKMAN)_\w+)"
)
_BEHAVIOUR = re.compile(
    r"TZ|LANG|LANGUAGE|LC_\w+|CI|DEBUG|ENV|(?:NO|FORCE)_COLOR|(?i:(?:https?|no|all)_proxy)|\w+_ENV|SSL_CERT_\w+"
    r"|(?:PYTHON|GO|RUST)[A-Z_0-9]+|(?:NODE|JAVA|PYTEST|DJANGO|RAILS|LD|DYLD|OMP|DOTNET|CGO)_\w+|RUBYOPT|C(?:C|XX|FLAGS)"
)
_ELSEWHERE = re.compile(
    r"(?i)PATH$|PROXY|_(?:DIR|HOME|ROOT)$|(?:^|_)(?:DB|DATABASE|DSN|HOST|PORT|URL|URI|ENDPOINT|BUCKET|PROFILE)(?:_|$)"
    r"|^(?:PG|KUBE|DOCKER|AWS_|GO(?:FLAGS|TOOLCHAIN|WORK)|(?:RAILS|RACK|APP|FLASK)_ENV$)|SETTINGS_MODULE|BYTECODE"
    r"|PYTEST_DISABLE|DRY_?RUN"
)


def points_elsewhere(name: str, value: str) -> bool:
    """It chooses a database, a service, a folder, or the settings that do."""
    return "://" in value or bool(_ELSEWHERE.search(name))


def is_session(name: str) -> bool:
    """It differs between any two shells or CI jobs."""
    return bool(_SESSION.fullmatch(name)) and not _SET_ON_PURPOSE.search(name)


def is_local(name: str) -> bool:
    """Its value means nothing on another machine."""
    return is_session(name) or bool(_LOCATION.fullmatch(name))


def steers_runtimes(name: str) -> bool:
    return bool(_BEHAVIOUR.fullmatch(name))

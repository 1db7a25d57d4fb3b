"""The one exception family: every error has a stable code and a way forward."""


class SleuthError(Exception):
    """Input or arguments that Sleuth cannot use.

    `code` is stable and meant for programs, `message` names the cause, and `remedy` says what to do about it.
    """

    def __init__(self, code: str, message: str, remedy: str) -> None:
        super().__init__(code, message, remedy)
        self.code = code
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"

"""The one exception that users are meant to read."""


class IrmieError(Exception):
    """A failure that the user can mend. The message gives the place, the cause and the way out."""

    def __init__(self, cause: str, remedy: str = "", source: object = "", line: int | None = None) -> None:
        super().__init__(cause, remedy, source, line)
        self.cause, self.remedy, self.source, self.line = cause, remedy, str(source), line

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place + ': ' if place else ''}{self.cause.rstrip('.')}. {self.remedy}".strip()

"""A value is a date or an amount. Its identity is what it means, and not how it is spelled."""

from typing import NamedTuple

KINDS = DATE, MONEY, PERCENT, QUANTITY, NUMBER = "DATE", "MONEY", "PERCENT", "QUANTITY", "NUMBER"


class Value(NamedTuple):
    kind: str
    meaning: str  # "1952-03-11", "15000000 USD", "5 kilometer"

    @property
    def id(self) -> str:
        return f"{self.kind.lower()}:{self.meaning}"

    def cut_to(self, parts: int) -> Value | None:
        """A date's year (1 part) or month (2), if the date says more than that."""
        own = self.meaning.split("-")
        return Value(DATE, "-".join(own[:parts])) if self.kind == DATE and len(own) > parts else None


class ValueSpan(NamedTuple):
    """A value at [start, end) characters of a text."""

    start: int
    end: int
    value: Value

"""The signs, codes and English names of currencies, from the Unicode CLDR."""

from collections import defaultdict
from functools import cache

# What a word means when no country is named. Any other that countries share, such as "pesos", is a unit of its own.
_USUAL = {"dollar": "USD", "dollars": "USD", "pound": "GBP", "pounds": "GBP", "sterling": "GBP"}
_USUAL |= {"pounds sterling": "GBP", "euro": "EUR", "euros": "EUR", "yen": "JPY", "cent": "cent", "cents": "cent"}
_SHORT = {"dlr": "dollar", "dlrs": "dollars", "stg": "sterling", "cts": "cents", "lire": "liras", "u.s.": "us"}
_OTHER_SIGNS = {"US$": "USD", "U.S.$": "USD", "C$": "CAD", "S$": "SGD", "AU$": "AUD"}
MAX_WORDS = 3


@cache
def signs() -> dict[str, str]:
    """The code for each sign or code that stands before a number."""
    from babel import Locale

    english = Locale("en")
    by_sign = {str(sign): str(code) for code, sign in english.currency_symbols.items()}
    return {str(code): str(code) for code in english.currencies} | by_sign | _OTHER_SIGNS


def named_currency(words: list[str]) -> str | None:
    """The code for a name such as "Canadian dlrs", or for a code or a sign."""
    name = " ".join(_SHORT.get(word.lower(), word.lower()) for word in words)
    return signs().get(" ".join(words)) or _names().get(name) or _names().get(name.rstrip("."))


@cache
def _names() -> dict[str, str]:
    from babel.core import get_global
    from babel.numbers import get_currency_name

    tender = {code for history in get_global("territory_currencies").values() for code, _, _, used in history if used}
    names, by_last_word = dict[str, str](), defaultdict(set)
    for code in sorted(tender):
        one, many = (get_currency_name(code, count, "en").lower() for count in (1, 2))
        if "(" not in many:  # an earlier currency of the same name
            names |= {one: code, many: code}
            by_last_word[many.split()[-1]].add(code)
    return {word: min(codes) if len(codes) == 1 else word for word, codes in by_last_word.items()} | names | _USUAL

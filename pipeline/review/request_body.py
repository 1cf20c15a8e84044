"""Read the JSON that the page's script sends."""

from collections.abc import Callable

from flask import abort, request


def _field(name: str) -> object:
    body = request.get_json()
    return body.get(name, "") if isinstance(body, dict) else None


def _is_text(value: object) -> bool:
    """JSON can hold half of a surrogate pair, which cannot be stored."""
    return isinstance(value, str) and not any("\ud800" <= letter <= "\udfff" for letter in value)


def sent_text(name: str) -> str:
    value = _field(name)
    return str(value) if _is_text(value) else abort(400, f"Send {name} as text.")


def sent_as[T](name: str, kind: Callable[..., T]) -> T:
    fields = _field(name)
    if isinstance(fields, dict) and all(_is_text(value) or key == "swapped" for key, value in fields.items()):
        try:
            return kind(**fields)
        except TypeError:
            pass
    abort(400, f"This is not a {name}. Reload the page.")

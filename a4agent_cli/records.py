"""Named tuples as JSON, for what one process writes and another reads.

The reader may be older or newer than the writer. So it ignores fields that it does not know, and
gives the default to those that are missing or of another type.
"""

from typing import Any, TypeVar, get_args, get_origin

Json = dict[str, Any]

R = TypeVar("R", bound=tuple[Any, ...])


def encode(record: Any) -> Json:
    """Fields that hold their default are left out."""
    defaults = record._field_defaults
    return {
        name: _encode_value(value)
        for name, value in record._asdict().items()
        if name not in defaults or value != defaults[name]
    }


def decode(kind: type[R], data: Json) -> R:
    """A field with no default of its own gets the empty value of its type."""
    defaults = kind._field_defaults  # type: ignore[attr-defined]
    fields = {}
    for name, annotation in kind.__annotations__.items():
        value = _decode_value(annotation, data[name]) if name in data else None
        if value is None:
            value = defaults[name] if name in defaults else _empty(annotation)
        fields[name] = value
    return kind(**fields)


def _encode_value(value: Any) -> Any:
    if hasattr(value, "_fields"):
        return encode(value)
    if isinstance(value, tuple):
        return [_encode_value(item) for item in value]
    return value


def _decode_value(annotation: Any, value: Any) -> Any:
    """None if the value is not of this type."""
    if hasattr(annotation, "_fields"):
        return decode(annotation, value) if isinstance(value, dict) else None
    origin = get_origin(annotation) or annotation
    arguments = get_args(annotation)
    if origin is tuple:  # of any length, with items of one type
        if not isinstance(value, list):
            return None
        items = (_decode_value(arguments[0], item) for item in value)
        return tuple(item for item in items if item is not None)
    if not isinstance(origin, type):  # a Literal
        return value if value in arguments else None
    if origin is float and isinstance(value, int):
        return value
    return value if isinstance(value, origin) else None


def _empty(annotation: Any) -> Any:
    if hasattr(annotation, "_fields"):
        return decode(annotation, {})
    origin = get_origin(annotation) or annotation
    return origin() if isinstance(origin, type) else get_args(annotation)[0]

"""Settings held as text and as data at once, so that every edit of the text can be checked."""

import json
from abc import ABC, abstractmethod
from typing import Any

from a4agent_cli.errors import Unfit

TOO_DEEP = "it is nested too deeply"

Keys = tuple[str | int, ...]  # the way from the top of a document to one of its values


class Document(ABC):
    def __init__(self, text: str) -> None:
        self._text = text
        self._data = self._parse(text)

    def get(self, keys: Keys) -> Any:
        return dig(self._data, keys)

    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, making the containers on its way. The index past a list's end appends."""
        self._text = self._text_with(keys, value)
        put_into(self._data, keys, value)

    def delete(self, keys: Keys) -> None:
        self._text = self._text_without(keys)
        del self.get(keys[:-1])[keys[-1]]

    def verified_text(self) -> str:
        """The edited text, provided that it says just what the edited data says."""
        try:
            if _essence(self._parse(self._text)) == _essence(self._data):
                return self._text
        except Unfit:
            pass
        raise Unfit("it is laid out in a way that a4agent can't edit safely")

    @abstractmethod
    def _parse(self, text: str) -> Any: ...

    @abstractmethod
    def _text_with(self, keys: Keys, value: Any) -> str: ...

    @abstractmethod
    def _text_without(self, keys: Keys) -> str: ...


def dig(data: Any, keys: Keys) -> Any:
    """The value that `keys` lead to, or None."""
    for key in keys:
        if not holds(data, key):
            return None
        data = data[key]
    return data


def holds(container: Any, key: str | int) -> bool:
    if isinstance(key, int):
        return isinstance(container, list) and key < len(container)
    return isinstance(container, dict) and key in container


def objects_in(items: Any) -> list[tuple[int, dict[str, Any]]]:
    """The objects in a list, with their index. Whatever else the user keeps there is passed over."""
    numbered = enumerate(items if isinstance(items, list) else [])
    return [(index, item) for index, item in numbered if isinstance(item, dict)]


def nest(keys: Keys, value: Any) -> Any:
    """Wrap `value` in the containers that `keys` pass through."""
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def put_into(container: Any, keys: Keys, value: Any) -> None:
    key, rest = keys[0], keys[1:]
    if rest and holds(container, key):
        put_into(container[key], rest, value)
    elif key == len(container):
        container.append(nest(rest, value))
    else:
        container[key] = nest(rest, value)


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Programs disagree on which of two equal keys counts, so we edit neither."""
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise Unfit(f"it has the key {key!r} twice")
        mapping[key] = value
    return mapping


def _essence(value: Any) -> Any:
    """Data in a form to compare: NaN equals itself, and empty containers, which TOML may omit, are gone."""
    if isinstance(value, dict):
        members = ((key, _essence(member)) for key, member in value.items())
        return {key: member for key, member in members if member}
    if isinstance(value, list):
        return [_essence(item) for item in value]
    return json.dumps(value, default=str)


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"

"""Normalises JSON-LD, so that keys are plain and in lower case, and references can be followed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from rezeptwerk.crawlers.extraction.fields.text import one_line
from rezeptwerk.crawlers.extraction.markup.lenient_json import MAX_DEPTH, BrokenJsonError, read_json

Node = dict[str, object]

_PREFIX = re.compile(r"^(?:https?://[^ ]*[/#]|[a-z]+:(?=[A-Za-z]+$)|@)")
_LIST_START = re.compile(r"""\s*\[\s*(?:\{\s*)?["']""")
# What a template prints for an object, or for nothing.
_NO_VALUE = re.compile(r"(?:\[object Object\],?)+|Array|null|undefined|None")


@lru_cache(maxsize=1024)
def term(name: str) -> str:
    """Normalise a name, so that `Recipe`, `schema:Recipe` and `https://schema.org/Recipe` become `recipe`."""
    return _PREFIX.sub("", name.strip().rstrip("/")).lower().replace("_", "")


def is_a(node: Node, *kinds: str) -> bool:
    declared = node.get("type")
    names = declared if isinstance(declared, list) else [declared]
    return any(
        term(kind) in kinds
        for name in names
        if isinstance(name, str)
        for kind in name.replace(",", " ").split()
    )


class Object(Node):
    """A node whose keys are terms. `labels` has each key as it was written."""

    labels: dict[str, str]


class Graph:
    def __init__(self, document: object) -> None:
        self._by_id: dict[str, Object] = {}
        self.root = self._read(document, 0)

    def items(self, value: object, seen: set[int] | None = None) -> Iterator[object]:
        """Yield the single values in a value, with lists flattened and references followed.

        A node in `seen` is left out and any other is added, which ends cycles.
        """
        if isinstance(value, list):
            for item in value:
                yield from self.items(item, seen)
            return
        if isinstance(value, Object) and isinstance(identifier := value.get("id"), str):
            # Templates also give one id to many nodes, so a node with content of its own stays itself.
            value = (self._defined(identifier) or value) if _is_reference(value) else value
        elif isinstance(value, str) and ("#" in value or value.startswith("_:")):
            value = self._defined(value) or value
        if isinstance(value, Object) and seen is not None:
            if id(value) in seen:
                return
            seen.add(id(value))
        if value is not None and not isinstance(value, bool):
            yield value

    def resolved(self, value: object, seen: set[int] | None = None, depth: int = 0) -> object:
        """Return the value as plain JSON, with references followed."""
        seen = set() if seen is None else seen
        if depth > MAX_DEPTH:
            return None
        if isinstance(value, list):
            return [self.resolved(item, seen, depth + 1) for item in value]
        node = next(self.items(value, seen), None)
        if not isinstance(node, Object):
            return node
        if is_a(node, "recipe"):
            return self.text(node)
        if node.get("item") and (is_a(node, "listitem") or node.keys() <= {"item", "position", "name"}):
            return self.resolved(node["item"], seen, depth + 1)
        # In an object without a type or a name, the keys may be foods or headings.
        if not node.keys() & {"type", "id", "name", "text"}:
            return {node.labels[key]: self.resolved(item, seen, depth + 1) for key, item in node.items()}
        # Microdata gives each property as a list.
        members = {key: _only(item) for key, item in node.items() if key not in ("type", "id")}
        return {"@type": None} | {key: self.resolved(item, seen, depth + 1) for key, item in members.items()}

    def first(self, node: Node, *keys: str) -> object:
        """Return the value of the first key that has one."""
        return next((node[key] for key in keys if node.get(key)), None)

    def texts(self, value: object, keys: tuple[str, ...] = ("name", "text", "value")) -> list[str]:
        """Return the values as lines of text. A node gives its name."""
        found = (
            inner
            for item in self.items(value)
            for inner in (self.items(self.first(item, *keys)) if isinstance(item, Object) else [item])
        )
        return [text for item in found if not isinstance(item, Object) and (text := one_line(str(item)))]

    def text(self, value: object) -> str:
        return next(iter(self.texts(value)), "")

    def _defined(self, identifier: str) -> Object | None:
        """Look a node up by its id, with or without the page's URL before the `#`."""
        return self._by_id.get(identifier) or self._by_id.get(_fragment(identifier))

    def _read(self, value: object, depth: int) -> object:
        if isinstance(value, str) and _LIST_START.match(value) and value.rstrip().endswith("]"):
            # A list that was encoded twice.
            with suppress(BrokenJsonError):
                value = read_json(f"[{value}]")
        if isinstance(value, str) and _NO_VALUE.fullmatch(value):
            return None
        if not isinstance(value, dict | list):
            return value
        if depth > MAX_DEPTH:
            return None
        if isinstance(value, list):
            return [self._read(item, depth + 1) for item in _german_only(value)]
        for wrapper in ("@value", "@list", "@set"):
            if wrapper in value:
                return self._read(value[wrapper], depth + 1)
        if "de" in value and all(len(str(key)) == 2 for key in value):
            return self._read(value["de"], depth + 1)
        if value and all(str(key).isdigit() for key in value):
            # PHP writes a list with a gap in it as an object.
            return self._read(list(value.values()), depth)
        node = Object()
        node.labels = {term(str(key)): str(key) for key in value if key != "@context"}
        for key, item in value.items():
            if key != "@context" and not node.get(name := term(str(key))):
                node[name] = self._read(item, depth + 1)
        if isinstance(identifier := node.get("id"), str) and not _is_reference(node):
            self._by_id.setdefault(_fragment(identifier), node)
            self._by_id[identifier] = max(self._by_id.get(identifier, node), node, key=len)
        return node


def _only(value: object) -> object:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _is_reference(node: Node) -> bool:
    return node.keys() <= {"id", "type"}


def _fragment(identifier: str) -> str:
    return identifier[max(0, identifier.find("#")) :]


def _german_only(values: list[object]) -> list[object]:
    """Keep only the German values, if there are values in several languages."""
    german = [
        item for item in values if isinstance(item, dict) and str(item.get("@language")).startswith("de")
    ]
    return list(german) or values

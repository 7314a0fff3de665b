"""Computes checksums of code and word lists for the cache keys. Comments and layout do not count."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from rezeptwerk.common.files import json_sha256
from rezeptwerk.schemas.settings.section import Section
from rezeptwerk.schemas.table import Column, Table

PACKAGE = Path(__file__).parents[2]
# It changes no result, and imports all settings, so a change of any default would rerun every stage.
IGNORED_MODULE = "rezeptwerk.schemas.stage"
LEXICON_PACKAGE = "rezeptwerk.cleaning.ingredients.lexicon"
# Of these modules only the values count that a step imports, so a new column or setting reruns few stages.
DECLARATIONS = re.compile(r"rezeptwerk\.(schemas\.settings\.data|(schemas|shards|cleaning\.\w+)\.\w*tables)")


@dataclass(frozen=True)
class Source:
    checksum: str
    modules: frozenset[str]
    """The modules of Rezeptwerk that it imports, also inside a function."""
    declared: dict[str, object]


@cache
def code_checksum(module: str) -> str:
    """Return a checksum of the module and of all our modules that it imports, directly or not."""
    sources = {name: _source(name) for name in imported_modules(module)}
    return json_sha256({name: [source.checksum, source.declared] for name, source in sources.items()})


@cache
def reads_word_lists(module: str) -> bool:
    return any(name.startswith(LEXICON_PACKAGE) for name in imported_modules(module))


def imported_modules(module: str) -> set[str]:
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _source(name).modules
    return found


def source_file(module: str) -> Path:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _source(module: str) -> Source:
    # A stage may lie outside this package.
    outside = None if module.startswith("rezeptwerk.") else find_spec(module)
    tree = ast.parse((Path(str(outside.origin)) if outside else source_file(module)).read_bytes())
    modules: set[str] = set()
    declared: dict[str, object] = {}
    for node in _statements(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
        elif isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and (values := _declarations(node)):
            declared |= {name: _declared(value) for name, value in values.items()}
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    ours = (name for name in modules if name.startswith("rezeptwerk.") and source_file(name).is_file())
    return Source(json_sha256(ast.dump(tree)), frozenset(ours) - {IGNORED_MODULE}, declared)


def _declarations(node: ast.ImportFrom) -> dict[str, object]:
    """Return what is imported, if it is all tables, columns, settings and constants."""
    if not node.module or not DECLARATIONS.fullmatch(node.module):
        return {}
    values = {alias.name: getattr(import_module(node.module), alias.name) for alias in node.names}
    is_code = any(
        callable(v) and not (isinstance(v, type) and issubclass(v, Section)) for v in values.values()
    )
    return {} if is_code else values


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Walk the statements of a tree. `ast.walk` would spend most of its time in expressions."""
    yield node
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _declared(value: object) -> object:
    match value:
        case Table():
            return [
                value.name,
                _declared(value.columns),
                value.key,
                value.partition_by,
                value.traced_by,
                value.format,
            ]
        case Column():
            return [value.name, str(value.type), value.nullable, value.allowed]
        case tuple():
            return [*map(_declared, value)]
        case type() if issubclass(value, Section):
            return {name: repr(field.default) for name, field in value.model_fields.items()}
    return repr(value)


@cache
def word_lists_checksum() -> str:
    """Return a checksum of the lexicon and of every other file in `cleaning` that is not code."""
    files = (path for path in (PACKAGE / "cleaning").rglob("*.*") if not path.suffix.startswith(".py"))
    return json_sha256({path.relative_to(PACKAGE).as_posix(): _entries(path) for path in files})


def _entries(path: Path) -> str:
    return b"\n".join(line for line in path.read_bytes().splitlines() if line[:1] not in (b"", b"#")).hex()


@cache
def library_versions(*names: str) -> dict[str, str]:
    return {name: version(name) for name in sorted({"duckdb", "pyarrow", *names})}

"""Loads the settings from the profile, the home's file, the environment and `--set`. Later ones win.

Each value keeps its origin, so that an error names the file or the variable that has the wrong value.
"""

import difflib
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.settings.data import PROFILES
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.settings.section import Section

ENVIRONMENT_PREFIX = "REZEPTWERK_"


@dataclass(frozen=True)
class Assignment:
    key: str
    value: Any
    origin: str


def setting_fields(section: type[Section] = Settings, prefix: str = "") -> dict[str, FieldInfo]:
    """Return every setting's field by its dotted key."""
    fields: dict[str, FieldInfo] = {}
    for name, field in section.model_fields.items():
        if isinstance(field.default, Section):
            fields |= setting_fields(type(field.default), f"{prefix}{name}.")
        else:
            fields[prefix + name] = field
    return fields


def load_settings(
    file: Path | None = None, environment: Mapping[str, str] | None = None, arguments: Iterable[str] = ()
) -> Settings:
    assignments = [*_from_file(file), *_from_environment(environment or {}), *map(_from_argument, arguments)]
    profile = next((a.value for a in reversed(assignments) if a.key == "profile"), "default")
    assignments[:0] = _flatten(PROFILES.get(str(profile), {}), f"profile {profile}")
    tree: dict[str, Any] = {}
    for assignment in assignments:
        _require_known(assignment)
        _assign(tree, assignment.key.split("."), assignment.value)
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        raise _explain(error, assignments) from error


def _from_file(file: Path | None) -> Iterable[Assignment]:
    if file is None or not file.is_file():
        return ()
    try:
        return _flatten(tomllib.loads(file.read_text(encoding="utf-8-sig")), str(file))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not valid TOML in UTF-8: {error}.") from error


def _flatten(tree: Mapping[str, Any], origin: str, prefix: str = "") -> Iterator[Assignment]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten(value, origin, f"{prefix}{name}.")
        else:
            yield Assignment(prefix + name, value, origin)


def _from_environment(environment: Mapping[str, str]) -> Iterator[Assignment]:
    keys = {key.replace(".", "_"): key for key in setting_fields()}
    for variable, text in sorted(environment.items()):
        if not variable.startswith(ENVIRONMENT_PREFIX):
            continue
        name = variable.removeprefix(ENVIRONMENT_PREFIX).lower()
        key = keys.get(name, name.replace("__", "."))
        # Other tools use the prefix too (Kubernetes does, for a service of this name): leave theirs alone.
        is_ours = key.replace(".", "_").partition("_")[0] in Settings.model_fields
        if is_ours or difflib.get_close_matches(name, keys, cutoff=0.85):
            yield Assignment(key, _parse(key, text), variable)


def _from_argument(argument: str) -> Assignment:
    key, equals, text = (part.strip() for part in argument.partition("="))
    if not equals:
        raise InputError(f"--set {argument}: write KEY=VALUE, such as images.min_side=160.")
    return Assignment(key, _parse(key, text), "--set")


def _parse(key: str, text: str) -> Any:
    """Parse lists and tables as TOML. Pydantic converts all other text by the setting's type."""
    if text.startswith(("[", "{", '"')):
        try:
            return tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            return text
    field = setting_fields().get(key)
    if field and get_origin(field.annotation) is tuple:
        return [item.strip() for item in text.split(",") if item.strip()]
    return text


def _require_known(assignment: Assignment) -> None:
    fields = setting_fields()
    tables = tuple(f"{key}." for key, field in fields.items() if get_origin(field.annotation) is dict)
    if assignment.key in fields or assignment.key.startswith(tables):
        return
    same_name = [key for key in fields if key.endswith(f".{assignment.key}")]
    similar = same_name or difflib.get_close_matches(assignment.key, fields, n=1)
    advice = f"Did you mean {' or '.join(similar)}?" if similar else "`rezeptwerk settings` lists them."
    raise InputError(f"{assignment.origin}: there is no setting {assignment.key!r}. {advice}")


def _assign(tree: dict[str, Any], path: list[str], value: Any) -> None:
    field = setting_fields().get(".".join(path))
    # TOML has no null, so a word stands for it.
    if field and type(None) in get_args(field.annotation) and value in ("none", ""):
        value = None
    for name in path[:-1]:
        if not isinstance(tree.get(name), dict):
            tree[name] = {}
        tree = tree[name]
    tree[path[-1]] = value


def _explain(error: ValidationError, assignments: list[Assignment]) -> InputError:
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))
    culprits = (a for a in reversed(assignments) if key.startswith(a.key) or a.key.startswith(key))
    cause = problem["msg"].removeprefix("Value error, ")
    if culprit := next(culprits, None):
        return InputError(f"{culprit.origin}: {key} cannot be set with {culprit.value!r}: {cause}.")
    return InputError(f"Setting {key}: {cause}.")

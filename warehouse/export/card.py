"""Writes the data card: a README.md whose header tells Hugging Face `datasets` the files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

import pyarrow as pa
from jinja2 import Environment, StrictUndefined

from rezeptwerk.common.files import read_document
from rezeptwerk.common.messages import printable
from rezeptwerk.schemas.settings.sharing import ExportSettings
from rezeptwerk.warehouse.crawl.log import read_crawls
from rezeptwerk.warehouse.export.tables import Subset
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.annotations import count_annotations
from rezeptwerk.warehouse.storage.database import Database, records
from rezeptwerk.warehouse.versions.store import VERSION_FORMAT, Version
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

BLS_CREDIT = (
    "Max Rubner-Institut (2025): Bundeslebensmittelschlüssel (BLS), Version 4.0, "
    "DOI 10.25826/Data20251217-134202-0"
)

RIGHTS = "The recipes and photos belong to their authors. This export grants no licence to them."
# Where Hugging Face names a type otherwise than Arrow does.
TYPE_NAMES = {pa.float64(): "float64", pa.date32(): "date32", pa.binary(): "image"}


def write_card(
    database: Database,
    home: Home,
    version: Version,
    kind: str,
    where: str | None,
    settings: ExportSettings,
    subsets: list[Subset],
    folder: Path,
) -> None:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {
        "text": _as_text,
        "number": "{:,}".format,
        "type_name": _type_name,
        "code": _as_code,
        "features": _features,
    }
    template = environment.from_string(files(__package__).joinpath("card.md").read_text(encoding="utf-8"))
    store = VerdictStore(home)
    verdict = store.read(version.id)
    card = template.render(
        manifest=version.manifest,
        language=language_of(version),
        kind=kind,
        where=where,
        recipes=len(database.table("recipes")),
        subsets=subsets,
        rights=RIGHTS,
        bls_credit=BLS_CREDIT if version.settings.nutrition.bls else None,
        citation=citation(version, settings),
        sources=_sources(database, home, version),
        rejects=records(
            database, "SELECT stage, reason, count(*) AS recipes FROM all_rejects GROUP BY ALL ORDER BY ALL"
        ),
        annotations={name: counts for name, counts in count_annotations(database).items() if counts},
        state=store.state(version.id),
        findings=verdict.findings if verdict else [],
        override=verdict and store.override_of(verdict),
    )
    (folder / "README.md").write_text(card, encoding="utf-8", errors="replace")


def citation(version: Version, settings: ExportSettings) -> str:
    """Return a BibTeX entry for the version."""
    manifest = version.manifest
    release, profile = manifest["software"]["rezeptwerk"], manifest["settings"]["profile"]
    fields = {
        # The inner braces keep an institute's name in one piece.
        "author": settings.creator and f"{{{_as_latex(settings.creator)}}}",
        "title": f"Recipe data set, version {version.id}",
        "year": manifest["created"][:4],
        "note": f"Built with Rezeptwerk {_as_latex(release)}, profile {profile}",
        "url": settings.url and quote(settings.url, safe="%/:?#@!$&'()*+,;=[]"),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{rezeptwerk-{version.id},\n{lines}}}"


def language_of(version: Version) -> str | None:
    language = version.settings.text.language
    return None if language == "any" else language


def permissions_of(home: Home, version: Version) -> dict[str, list[str]] | None:
    """Return the permissions under which each source was crawled, or None if they are not known."""
    if version.is_pulled:
        origin = read_document(version.pull_file, format_version=VERSION_FORMAT)
        return cast("dict[str, list[str]] | None", origin["permissions"])
    if not home.exists:
        return None
    batches = {part["batch"] for part in version.manifest["inputs"]["parts"]}
    permissions: dict[str, set[str]] = defaultdict(set)
    for crawl in read_crawls(home):
        if not batches.isdisjoint(crawl.batches):
            permissions[crawl.source].add(crawl.permission or "none recorded")
    return {source: sorted(texts) for source, texts in permissions.items()}


def _sources(database: Database, home: Home, version: Version) -> list[dict[str, Any]]:
    permissions = permissions_of(home, version)
    sources = records(
        database,
        """
        SELECT source, count(*) AS recipes, count(*) FILTER (split = 'train') AS train,
            count(*) FILTER (split = 'validation') AS validation, count(*) FILTER (split = 'test') AS test,
            count(*) FILTER (recipe_id IN (SELECT recipe_id FROM images WHERE status = 'ok')) AS with_photo
        FROM recipes GROUP BY source ORDER BY recipes DESC, source
        """,
    )
    for row in sources:
        row["permissions"] = ["unknown"] if permissions is None else permissions.get(row["source"], [])
    return sources


def _type_name(data_type: pa.DataType) -> str:
    return "list" if pa.types.is_list(data_type) else TYPE_NAMES.get(data_type, str(data_type))


def _features(fields: Iterable[pa.Field]) -> list[dict[str, Any]]:
    """Describe fields as the header of a data card does."""

    def describe(data_type: pa.DataType) -> dict[str, Any]:
        if pa.types.is_struct(data_type):
            return {"struct": _features(data_type)}
        if pa.types.is_list(data_type):
            [item] = describe(data_type.value_type).values()
            return {"list": item}
        return {"dtype": _type_name(data_type)}

    return [{"name": field.name, **describe(field.type)} for field in fields]


def _as_latex(value: str) -> str:
    """Format text as one line in which nothing is LaTeX."""
    text = re.sub(r"[\\{}^~]", " ", printable(" ".join(value.split())))
    return re.sub(r"[&%$#_]", r"\\\g<0>", text)


def _as_code(value: str) -> str:
    """Format text as an indented block, which nothing in it can end."""
    return "\n".join(f"    {printable(line.expandtabs())}" for line in value.splitlines())


def _as_text(value: str) -> str:
    """Format text as one line in which nothing is Markdown or HTML."""
    return re.sub(
        r"[\\`*_\[\]<>|&~$]", lambda match: f"&#{ord(match[0])};", printable(" ".join(value.split()))
    )

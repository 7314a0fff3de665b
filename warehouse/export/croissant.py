"""Writes Croissant 1.0 metadata for the Parquet export."""

import json
import logging
from pathlib import Path
from typing import Any

import pyarrow as pa

from rezeptwerk.common.files import file_sha256, json_sha256
from rezeptwerk.schemas.settings.sharing import ExportSettings
from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.warehouse.export.card import RIGHTS, citation, language_of
from rezeptwerk.warehouse.export.tables import Subset, is_divided
from rezeptwerk.warehouse.versions.store import Version

PARQUET = "application/x-parquet"
DATA_TYPES = {
    pa.string(): "sc:Text",
    pa.int64(): "sc:Integer",
    pa.float64(): "sc:Float",
    pa.bool_(): "sc:Boolean",
    pa.date32(): "sc:Date",
}
TERMS = (
    "citeAs column extract field fileObject fileProperty fileSet format includes isLiveDataset jsonPath key "
    "md5 parentField path recordSet references regex repeated replace separator source subField transform "
    "equivalentProperty samplingRate"
)
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in TERMS.split()},
}

log = logging.getLogger(__name__)


def write_croissant(
    version: Version, where: str | None, settings: ExportSettings, subsets: list[Subset], folder: Path
) -> None:
    if not (settings.creator and settings.url):
        log.info("Before you publish croissant.json, set export.creator and export.url, and export again.")
    files = [
        {
            "@type": "cr:FileObject",
            "@id": path,
            "contentUrl": path,
            "encodingFormat": PARQUET,
            "contentSize": f"{(folder / path).stat().st_size} B",
            "sha256": file_sha256(folder / path),
        }
        for subset in subsets
        for path in subset.files.values()
    ]
    tables = [subset.table for subset in subsets if subset.table and subset.rows]
    file_sets = [
        {
            "@type": "cr:FileSet",
            "@id": f"{table.name}-splits",
            "includes": f"{table.name}/*.parquet",
            "encodingFormat": PARQUET,
        }
        for table in filter(is_divided, tables)
    ]
    name = f"rezeptwerk-{version.id}"
    description = "Recipes with normalised ingredients, split into train, validation and test."
    if where is not None:
        name += f"-subset-{json_sha256(where)[:8]}"
        description += f" Only those for which this holds: {where}"
    content = {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": name,
        "description": description,
        # The format requires both.
        "url": settings.url or f"urn:rezeptwerk:{name}",
        "creator": {"@type": "sc:Organization", "name": settings.creator or "Not stated"},
        "version": f"0.0.0+{version.id}",
        "datePublished": version.manifest["created"][:10],
        "license": RIGHTS,
        "citeAs": citation(version, settings),
        **({"inLanguage": language} if (language := language_of(version)) else {}),
        "distribution": [*files, *file_sets],
        "recordSet": [_record_set(table) for table in tables],
    }
    (folder / "croissant.json").write_text(json.dumps(content, indent=2) + "\n", encoding="ascii")


def _record_set(table: Table) -> dict[str, Any]:
    return {
        "@type": "cr:RecordSet",
        "@id": table.name,
        "description": table.doc,
        **({"key": [{"@id": f"{table.name}/{name}"} for name in table.key]} if table.key else {}),
        "field": [_field(table, column) for column in table.columns],
    }


def _field(table: Table, column: Column) -> dict[str, Any]:
    is_list = pa.types.is_list(column.type)
    files = {"fileSet": {"@id": f"{table.name}-splits"}}
    file = {"fileObject": {"@id": f"{table.name}.parquet"}}
    return {
        "@type": "cr:Field",
        "@id": f"{table.name}/{column.name}",
        "description": column.doc,
        "dataType": DATA_TYPES[column.type.value_type if is_list else column.type],
        **({"repeated": True} if is_list else {}),
        "source": {**(files if is_divided(table) else file), "extract": {"column": column.name}},
    }

import io
import json
import warnings
import zipfile
from dataclasses import dataclass

from rezeptwerk.importing.importer import open_import
from rezeptwerk.importing.layouts import Options
from rezeptwerk.importing.reading import Summary

SOUP = {
    "id": "1",
    "title": "Kürbissuppe",
    "ingredients": ["1 Kürbis", "2 EL Öl"],
    "instructions": "Würfeln.\nKochen.",
}
CAKE = {
    "id": "2",
    "title": "Gugelhupf „süß“",
    "ingredients": ["500 g Mehl", "½ l Milch"],
    "instructions": "Backen.",
}
SALAD = {
    "id": "3",
    "title": "Salat",
    "ingredients": ["1 Gurke, gehobelt", "Essig"],
    "instructions": "Mischen.",
}
RECIPES = [SOUP, CAKE, SALAD]


@dataclass
class Preview:
    rows: list
    summary: Summary

    @property
    def recipes(self):
        """In the form of `RECIPES`."""
        return [
            {"id": row["source_id"], **{key: row[key] for key in SOUP if key != "id"}} for row in self.rows
        ]

    @property
    def ids(self):
        return [row["source_id"] for row in self.rows]

    @property
    def unused(self):
        return self.summary.unused

    @property
    def problem(self):
        (example,) = self.summary.examples
        return example


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def preview(*paths, **options):
    lines = []
    with open_import(paths, Options(**options)) as job:
        summary = job.preview(lines.append)
    return Preview([json.loads(line) for line in lines], summary)


def zipped(members):
    """`members` are names and contents, as a dict or as pairs."""
    content = io.BytesIO()
    with (
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive,
        warnings.catch_warnings(action="ignore"),
    ):
        for name, member in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, member)
    return content.getvalue()


def dumps(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def json_lines(*rows):
    return "".join(dumps(row) + "\n" for row in rows)

"""One file's recipes, read by the first format that recognizes it."""

from collections.abc import Iterable, Iterator

from rezeptwerk.importing.fields.columns import Columns
from rezeptwerk.importing.fields.entries import read_row
from rezeptwerk.importing.fields.photos import PhotoFolder
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.formats import registry
from rezeptwerk.importing.formats.base import HEAD_BYTES, ProbedFile
from rezeptwerk.importing.formats.csv_files import find_header
from rezeptwerk.importing.formats.refused import refusal_of_text
from rezeptwerk.importing.formats.rows import BadRow, Entry, Row, UnreadableError
from rezeptwerk.importing.formats.streams import BreaksOffError, open_bytes

EMPTY = "it is empty"


def read_file(file: InputFile, columns: Columns, encoding: str | None) -> Iterator[Entry | BadRow]:
    """Whatever is wrong with the file comes as a BadRow, after all that could be read."""
    folder = PhotoFolder(file.path.parent, (file.folder or file.path.parent, *file.photo_folders))
    try:
        if file.fault:
            raise UnreadableError(file.fault)
        with open_bytes(file.path) as stream:
            if not (head := stream.read(HEAD_BYTES)).strip():
                raise UnreadableError(stream.raw.damage or EMPTY)
        for item in _items(
            ProbedFile(file.path, str(file), file.suffix, head, columns, folder, encoding, file.sheet)
        ):
            yield from read_row(item, columns, folder) if isinstance(item, Row) else [item]
    except BreaksOffError as error:
        yield error.row
    except UnreadableError as error:
        yield BadRow(None, str(error))
    except OSError as error:
        yield BadRow(None, f"it cannot be read: {error.strerror or error}")


def _items(file: ProbedFile) -> Iterable[Row | Entry | BadRow]:
    for file_format in registry.FORMATS:
        if file_format.recognizes(file):
            return file_format.read(file)
    if refusal := refusal_of_text(file):
        return [refusal]
    if "\0" not in file.head_text and (header := find_header(file)):
        return [BadRow(header.line, file.columns.describe_missing(header.names), foreign=True)]
    return [BadRow(None, f"it is not {registry.format_names()}", foreign=True)]

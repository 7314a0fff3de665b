"""One module a file format: bytes in, rows out. What a row's columns and cells mean belongs in `fields`.

To add a format:

1. Write a function that takes an `InputFile`. It yields a `Row` for each recipe, under the file's own column
   names, and a `BadRow` for each broken one. It raises `UnreadableError` if the whole file is.
   Compression, encodings, `--map`, ids, photos and setting rows aside are then taken care of.
2. Give it an entry in `FORMATS` in `registry.py`, above the formats that might mistake its files for theirs.
3. Add a test in `tests/importing/formats`, and a row to the table in `docs/reference/importing.md`.

This one reads lines such as `Tee: Wasser | Minze` below a first line `#rezepte`::

    from rezeptwerk.importing.formats.registry import Format
    from rezeptwerk.importing.rows import BadRow, Row

    def read(file):
        for number, line in file.text.lines():
            title, colon, ingredients = line.partition(":")
            if colon:
                yield Row(number, {"title": title, "ingredients": ingredients})
            elif number > 1 and line.strip():
                yield BadRow(number, "the line has no colon", line)

    NOTES = Format("Notes", ".notes", lambda file: file.head_text.startswith("#rezepte"), read)
"""

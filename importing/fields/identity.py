"""The source and id that an entry proposes. Neither depends on where its file lies."""

from rezeptwerk.crawlers.portals.registry import portal_of
from rezeptwerk.importing.files import InputFile
from rezeptwerk.importing.formats.rows import Entry
from rezeptwerk.schemas.records import RawRecipe

DEFAULT_SOURCE = "import"


def identify(entry: Entry, file: InputFile, chosen_source: str | None) -> tuple[str, str | None]:
    source = chosen_source or entry.source
    portal = portal_of(entry.recipe.url) if not (source and entry.own_id) else None
    if portal and source in (None, portal.name):
        portal_id = portal.recipe_id(entry.recipe.url)
        if portal_id and entry.own_id in (None, portal_id):
            return portal.name, portal_id
    if not source and entry.own_id and not entry.alone:
        source = file.stem
    return source or DEFAULT_SOURCE, entry.own_id


def is_id_certain(recipe: RawRecipe) -> bool:
    """Whether no unrelated recipe can have the id: it is the text's checksum, or a portal's for this page."""
    if not recipe.url:
        return not recipe.source_id
    portal = portal_of(recipe.url) if recipe.source_id else None
    return bool(portal and portal.recipe_id(recipe.url) == recipe.source_id)

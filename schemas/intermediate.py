"""Only the names that the warehouse still imports. It is about to go."""

from dataclasses import replace

from rezeptwerk.schemas.tables import SIGNATURES

CHECKED_PHOTOS = replace(SIGNATURES, name="checked_photos")
CLEANED = replace(SIGNATURES, name="cleaned")
MENTIONS = replace(SIGNATURES, name="mentions")
PHOTO_CONTENT = replace(SIGNATURES, name="photo_content")
REVISION_EDITS = replace(SIGNATURES, name="revision_edits")
SHARDS = replace(SIGNATURES, name="shards")

"""Finds the split that a recipe inherits from published versions, whatever has become of its id.

An *exact* tie is a text or a photo file that was published; a text counts both as edited and as unedited, so
that a rule of the text stage moves no split. A *near* tie is another file of a published picture, or a text
like a published one that no recipe has any more. Texts that recipes still have are compared in full, as
pairs.
"""

from rezeptwerk.cleaning.images.same_picture import find_pictures
from rezeptwerk.cleaning.step import Database
from rezeptwerk.schemas.settings.data import DuplicateSettings

# A band that many texts share is a stock phrase, and a copy shares rarer ones too.
TEXTS_PER_BAND = 2


def inherit_splits(database: Database, settings: DuplicateSettings) -> dict[str, dict[str, str]]:
    """Define `inherited` over the table `nodes`. Returns the recipes with ties to several splits."""
    database.execute("""
        CREATE TABLE ties (recipe_id TEXT, split TEXT, tie TEXT, is_exact BOOL);
        CREATE VIEW published_texts AS
        SELECT key AS text_key, split, minhash FROM carry WHERE kind = 'text';
        CREATE VIEW published_photos AS SELECT key AS sha256, split FROM carry WHERE kind = 'photo';
    """)
    _tie_texts(database, settings)
    _tie_photos(database)
    database.execute("""
        CREATE TABLE inherited AS
        WITH tied AS (
            SELECT recipe_id, min(split) AS tied_split, min(split) != max(split) AS has_several,
                bool_or(split = 'train') AS trains, bool_or(is_exact) AS is_exact
            FROM ties GROUP BY recipe_id
        )
        SELECT recipe_id,
            CASE
                WHEN tied_split IS NULL THEN own_split
                -- Only exact evidence, such as renumbered rows leave, takes an id out of training.
                WHEN trains OR own_split = 'train' AND NOT is_exact THEN 'train'
                ELSE tied_split
            END AS split,
            has_several AND (split != 'train' OR own_split IS DISTINCT FROM 'train') AS is_bridge
        FROM nodes LEFT JOIN tied USING (recipe_id) WHERE own_split IS NOT NULL OR tied_split IS NOT NULL
    """)
    bridges = database.sql("""
        SELECT recipe_id, split, min(tie) FROM ties
        SEMI JOIN (FROM inherited WHERE is_bridge) USING (recipe_id)
        SEMI JOIN (FROM nodes WHERE accepted) USING (recipe_id) GROUP BY ALL ORDER BY ALL
    """)
    found: dict[str, dict[str, str]] = {}
    for recipe_id, split, tie in bridges.fetchall():
        found.setdefault(recipe_id, {})[split] = f"a published {tie}"
    return found


def _tie_texts(database: Database, settings: DuplicateSettings) -> None:
    database.execute("""
        CREATE TABLE known AS
        SELECT recipe_id, text_key, split FROM published_texts JOIN (
            SELECT recipe_id, unnest([text_key, unedited_key]) AS text_key
            FROM nodes JOIN (SELECT revision, unedited_key FROM cleaned) USING (revision)
        ) USING (text_key);
        INSERT INTO ties SELECT DISTINCT recipe_id, split, 'text', true FROM known;
        CREATE TABLE departed AS FROM published_texts ANTI JOIN known USING (text_key);
    """)
    if not len(database.table("departed")):
        return
    database.execute(
        f"""
        INSERT INTO ties
        WITH open AS NOT MATERIALIZED (
            -- A held-out text may be like one that another home or an unpublished version has trained on.
            SELECT recipe_id, own_split, minhash, recipe_id IN (SELECT recipe_id FROM known) AS is_known
            FROM signatures JOIN (
                SELECT revision, own_split FROM nodes
                ANTI JOIN (FROM known WHERE split = 'train') USING (recipe_id)
            ) USING (revision)
        ), buckets AS (
            SELECT band, value, split, unnest(min(text_key, {TEXTS_PER_BAND})) AS text_key FROM (
                SELECT text_key, split, generate_subscripts(minhash, 1) AS band, unnest(minhash) AS value
                FROM departed
            ) GROUP BY band, value, split
        ), candidates AS (
            SELECT recipe_id, text_key FROM (
                SELECT recipe_id, is_known, generate_subscripts(minhash, 1) AS band, unnest(minhash) AS value
                FROM open
            ) JOIN buckets USING (band, value)
            GROUP BY recipe_id, is_known, text_key HAVING count(*) > is_known::INT
        )
        -- An estimate is rough. In doubt a new text trains, which leaks nothing.
        SELECT recipe_id, arg_max(split, (split = 'train', similarity, split)), 'text', false FROM (
            SELECT recipe_id, own_split, is_known, split,
                agreement(open.minhash, departed.minhash) AS similarity
            FROM candidates JOIN open USING (recipe_id) JOIN departed USING (text_key)
        ) WHERE if(
            is_known,
            split = 'train' AND similarity >= $least,
            similarity >= if(split = 'train', $least / 2, $least)
        ) GROUP BY recipe_id, own_split
        -- What is most like a text of its own split is that text, cleaned by other rules.
        HAVING own_split IS DISTINCT FROM arg_max(split, (similarity, split = 'train', split))
        """,
        {"least": settings.min_text_similarity},
    )


def _tie_photos(database: Database) -> None:
    database.execute("""
        CREATE VIEW shown AS FROM images SEMI JOIN nodes USING (recipe_id) WHERE status = 'ok';
        CREATE TABLE new_files AS FROM shown ANTI JOIN published_photos USING (sha256);
        INSERT INTO ties
        SELECT recipe_id, split, 'photo', true FROM shown JOIN published_photos USING (sha256);
        INSERT INTO ties SELECT recipe_id, split, 'photo', false FROM new_files
        JOIN (SELECT DISTINCT picture, split FROM images JOIN published_photos USING (sha256))
            USING (picture);

        CREATE VIEW decoded AS
        FROM (SELECT sha256, pattern, tint, thumbnail FROM checked_photos UNION ALL FROM retracted_hashes)
        WHERE pattern IS NOT NULL;
        CREATE TABLE departed_files AS
        FROM decoded JOIN published_photos USING (sha256) ANTI JOIN images USING (sha256);
    """)
    if not (len(database.table("departed_files")) and len(database.table("new_files"))):
        return
    database.execute("""
        CREATE VIEW usable AS
        FROM decoded WHERE sha256 IN (SELECT sha256 FROM departed_files UNION SELECT sha256 FROM new_files)
    """)
    database.register("twins", find_pictures(database))
    database.execute("""
        INSERT INTO ties SELECT recipe_id, split, 'photo', false
        FROM (SELECT recipe_id, twins.picture FROM new_files JOIN twins USING (sha256))
        JOIN (SELECT DISTINCT picture, split FROM departed_files JOIN twins USING (sha256)) USING (picture)
    """)

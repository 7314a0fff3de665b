"""Finds the split that a recipe inherits from published versions, whatever has become of its id.

The *split registry* has the split of every text and photo that was published. `nodes` are this build's
recipes, each with the split that its id had, `own_split`. A *picture* is what several photo files show alike.

An *exact* match is a text or a photo file in the registry. A text is looked up before and after cleaning, so
that a changed cleaning rule moves no recipe. A *near* match is another file of a published picture, or a text
like a published one that has *departed*: no recipe has it any more. Texts that recipes still have are
compared in full, in `pairs.py`.
"""

from rezeptwerk.cleaning.database import Database, Relation
from rezeptwerk.cleaning.duplicates.minhash import sql_minhash_similarity
from rezeptwerk.cleaning.duplicates.tables import (
    INHERITED,
    NODES,
    RETRACTED_HASHES,
    SPLIT_CONFLICTS,
)
from rezeptwerk.cleaning.images.same_picture import find_pictures
from rezeptwerk.cleaning.images.tables import CHECKED_PHOTOS
from rezeptwerk.cleaning.text.tables import CLEANED
from rezeptwerk.schemas.settings.data import DuplicateSettings
from rezeptwerk.schemas.split_tables import SIGNATURES, SPLIT_REGISTRY
from rezeptwerk.schemas.stage import StepResult, reduce_step
from rezeptwerk.schemas.tables import IMAGES

# A band that many texts share is a stock phrase, and a copy shares rarer ones too.
TEXTS_PER_BAND = 2


@reduce_step(
    inputs=[NODES, SPLIT_REGISTRY, CLEANED, SIGNATURES, IMAGES, CHECKED_PHOTOS, RETRACTED_HASHES],
    outputs=[INHERITED, SPLIT_CONFLICTS],
)
def inherit_splits(
    database: Database,
    nodes: Relation,
    carry: Relation,
    cleaned: Relation,
    signatures: Relation,
    images: Relation,
    checked_photos: Relation,
    retracted_hashes: Relation,
    settings: DuplicateSettings,
) -> StepResult:
    """Match each recipe with the published texts and photos, and give it their split."""
    texts = carry.filter("kind = 'text'").select("key AS text_key, split, minhash")
    exact_texts = database.materialize(
        """
        SELECT recipe_id, text_key, split FROM texts JOIN (
            SELECT recipe_id, unnest([text_key, unedited_key]) AS text_key
            FROM nodes JOIN (SELECT revision, unedited_key FROM cleaned) USING (revision)
        ) USING (text_key)
        """,
        texts=texts,
        nodes=nodes,
        cleaned=cleaned,
    )
    departed = database.materialize(
        "FROM texts ANTI JOIN known USING (text_key)", texts=texts, known=exact_texts
    )
    photos = carry.filter("kind = 'photo'").select("key AS sha256, split")
    shown = images.filter("status = 'ok'").join(nodes, "recipe_id", "semi")
    hashes = checked_photos.select("sha256, pattern, tint, thumbnail").union(retracted_hashes)
    matches = database.materialize(
        """
        SELECT recipe_id, split, 'text' AS content, true AS is_exact FROM exact_texts
        UNION ALL SELECT recipe_id, split, 'text', false FROM near_texts
        UNION ALL SELECT recipe_id, split, 'photo', true FROM shown JOIN photos USING (sha256)
        UNION ALL SELECT recipe_id, split, 'photo', false FROM near_photos
        """,
        exact_texts=exact_texts,
        near_texts=_match_departed_texts(database, nodes, signatures, exact_texts, departed, settings),
        shown=shown,
        photos=photos,
        near_photos=_match_pictures(database, shown, photos, images, hashes.filter("pattern IS NOT NULL")),
    )
    inherited = database.materialize(
        """
        WITH matched AS (
            SELECT recipe_id, min(split) AS matched_split, min(split) != max(split) AS has_several,
                bool_or(split = 'train') AS trains, bool_or(is_exact) AS is_exact
            FROM matches GROUP BY recipe_id
        )
        SELECT recipe_id,
            CASE
                WHEN matched_split IS NULL THEN own_split
                -- An id leaves training only on an exact match, as when a source renumbers its rows.
                WHEN trains OR own_split = 'train' AND NOT is_exact THEN 'train'
                ELSE matched_split
            END AS split,
            accepted AND has_several AND (split != 'train' OR own_split IS DISTINCT FROM 'train') AS conflicts
        FROM nodes LEFT JOIN matched USING (recipe_id)
        WHERE own_split IS NOT NULL OR matched_split IS NOT NULL
        """,
        matches=matches,
        nodes=nodes,
    )
    conflicts = database.query(
        """
        SELECT recipe_id, split, min(content) AS content FROM matches
        SEMI JOIN (FROM inherited WHERE conflicts) USING (recipe_id) GROUP BY ALL ORDER BY ALL
        """,
        matches=matches,
        inherited=inherited,
    )
    return StepResult(
        {INHERITED: inherited.select("recipe_id, split").order("recipe_id"), SPLIT_CONFLICTS: conflicts}
    )


def _match_departed_texts(
    database: Database,
    nodes: Relation,
    signatures: Relation,
    known: Relation,
    departed: Relation,
    settings: DuplicateSettings,
) -> Relation:
    """Return the `recipe_id` and `split` of each near match. `known` has the exact matches."""
    if not len(departed):
        return known.select("recipe_id, split").limit(0)
    return database.query(
        f"""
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
            -- A new text needs one band in common, and one with an exact match needs two.
            GROUP BY recipe_id, is_known, text_key HAVING count(*) > is_known::INT
        )
        -- An estimate is rough. In doubt a new text trains, which leaks nothing.
        SELECT recipe_id, arg_max(split, (split = 'train', similarity, split)) AS split FROM (
            SELECT recipe_id, own_split, is_known, split,
                {sql_minhash_similarity("open.minhash", "departed.minhash")} AS similarity
            FROM candidates JOIN open USING (recipe_id) JOIN departed USING (text_key)
        ) WHERE if(
            is_known,
            split = 'train' AND similarity >= $least,
            similarity >= if(split = 'train', $least / 2, $least)
        ) GROUP BY recipe_id, own_split
        -- If the best match is in its own split, that is its own earlier text, cleaned by other rules.
        HAVING own_split IS DISTINCT FROM arg_max(split, (similarity, split = 'train', split))
        """,
        nodes=nodes,
        signatures=signatures,
        known=known,
        departed=departed,
        least=settings.min_text_similarity,
    )


def _match_pictures(
    database: Database, shown: Relation, published: Relation, images: Relation, hashes: Relation
) -> Relation:
    """Return the `recipe_id` and `split` for each new file among the `shown` that has a published picture."""
    new_files = database.materialize(
        "FROM shown ANTI JOIN published USING (sha256)", shown=shown, published=published
    )
    matches = database.query(
        """
        SELECT recipe_id, split FROM new_files
        JOIN (SELECT DISTINCT picture, split FROM images JOIN published USING (sha256)) USING (picture)
        """,
        new_files=new_files,
        images=images,
        published=published,
    )
    departed = database.materialize(
        "SELECT sha256, split FROM published SEMI JOIN hashes USING (sha256) ANTI JOIN images USING (sha256)",
        hashes=hashes,
        published=published,
        images=images,
    )
    if not (len(departed) and len(new_files)):
        return matches
    # The images stage has not seen the departed files, so they are compared with the new ones here.
    compared = database.query(
        "FROM hashes WHERE sha256 IN (SELECT sha256 FROM departed UNION SELECT sha256 FROM new_files)",
        hashes=hashes,
        departed=departed,
        new_files=new_files,
    )
    return database.query(
        """
        FROM matches UNION ALL
        SELECT recipe_id, split
        FROM (SELECT recipe_id, pictures.picture FROM new_files JOIN pictures USING (sha256))
        JOIN (SELECT DISTINCT picture, split FROM departed JOIN pictures USING (sha256)) USING (picture)
        """,
        matches=matches,
        new_files=new_files,
        departed=departed,
        pictures=find_pictures(database, compared),
    )

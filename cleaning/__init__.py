"""The stages of a build: tables and settings in, tables out. Reading a home belongs in `warehouse`.

Each folder has its stages, and in `tables.py` or `stage_tables.py` the tables that they hand to later stages.
`schemas/stage.py` says what a step is given. Work that SQL can express may need no stage: see the settings
`rules.reject` and `rules.tables`.

To add a stage:

1. Write a module with its steps and a `STAGE`. As `text/titles.py`::

    from rezeptwerk.cleaning.database import Database, Relation
    from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
    from rezeptwerk.schemas.stage import Aspect, Stage, StepResult, reduce_step
    from rezeptwerk.schemas.tables import REJECTS

    @reduce_step(inputs=[CLEANED, LATEST, REJECTS], outputs=[REJECTS])
    def reject_shouting(
        database: Database, cleaned: Relation, latest: Relation, rejects: Relation
    ) -> StepResult:
        loud = database.query(
            '''
            SELECT recipe_id, 'titles' AS stage, 'shouting' AS reason, 'ends in !!!' AS detail
            FROM cleaned SEMI JOIN accepted USING (revision) WHERE title LIKE '%!!!'
            ''',
            cleaned=cleaned,
            accepted=database.accepted(latest, rejects),
        )
        return StepResult({REJECTS: loud}, {"rejected": len(loud)})

    STAGE = Stage(
        "titles",
        steps=(reject_shouting,),
        affects=Aspect.TEXT | Aspect.PHRASES,
        describe="rejected {rejected} for their titles".format_map,
    )

2. Give it its place in `STAGE_MODULES` in `stages.py`. The command line, the cache, the DAG and `diff`
   follow::

    "titles": "rezeptwerk.cleaning.text.titles",

If it has settings, add a section with its name to `DataSettings` in `schemas/settings/data.py`. A step gets
a section by annotating a parameter with its class.
"""

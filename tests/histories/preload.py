"""What the parent of the forks imports, so that no fork has to."""

import gc
from importlib import import_module

from rezeptwerk.cleaning.stages import STAGE_MODULES

for name in (
    "tests.histories.commands",
    "rezeptwerk.crawlers.crawl.engine",
    "rezeptwerk.importing.importer",
    "rezeptwerk.pipeline.building.build",
    "rezeptwerk.pipeline.sharing",
    "rezeptwerk.reports.quality.content",
    "rezeptwerk.warehouse.export.exporting",
    "rezeptwerk.warehouse.upkeep.forget",
    "rezeptwerk.warehouse.upkeep.gc",
    "rezeptwerk.warehouse.upkeep.retract",
    *STAGE_MODULES.values(),
):
    import_module(name)
# Else each fork's collector touches, and so copies, all that was imported.
gc.freeze()

"""### Crawl

Fetches what is new or changed on each portal, then emits `rezeptwerk_raw`, which starts `rezeptwerk_build`.

- A portal that **fails** does not hold back the others or the build, but it fails this run.
- A portal is **skipped** until `crawl.permissions` records the permission that its terms ask for.
- A portal that needs longer than `airflow.crawl_hours` ends **green** with what it has.
- If far too few of a portal's recipes were found, it ends green with a **warning**. See its log.
- The next run, like a retry, goes on where the crawl stopped.
"""

import logging
from datetime import timedelta
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import CronTriggerTimetable, Param, dag, get_current_context, task

from rezeptwerk.crawlers.portals.registry import PORTALS, configured_portals
from rezeptwerk.dags.assets import RAW, emit
from rezeptwerk.dags.commands import LABEL, progress_as_info, show, showing_errors, skipped
from rezeptwerk.dags.defaults import CONTEXT, SETTINGS, dag_arguments, preset_param, profile_param
from rezeptwerk.pipeline.airflow_names import CRAWL_POOL

CONFIGURED_PORTALS = configured_portals(SETTINGS.crawl)
KNOWN_PORTALS = list(dict.fromkeys([*PORTALS, *SETTINGS.crawl.sites, *CONFIGURED_PORTALS]))


@task
def portals() -> list[str]:
    """Lists the portals of this run."""
    return list(get_current_context()["params"]["portals"])


@task(pool=CRAWL_POOL, map_index_template="{{ label | default(task.op_kwargs['portal']) }}")
def crawl(portal: str) -> None:
    """Crawls one portal."""
    from rezeptwerk.crawlers.crawl.launch import PermissionNeeded, crawl_portal
    from rezeptwerk.crawlers.politeness.site import Site
    from rezeptwerk.pipeline.migrations import migrate
    from rezeptwerk.pipeline.search_words import search_words

    home, limit = CONTEXT.home, get_current_context()["params"]["limit"]
    hours = SETTINGS.airflow.crawl_budget_hours
    with showing_errors(), progress_as_info():
        # The demo's home accepts only the sample's portals, which are served on loopback.
        if not (home.is_sample and Site.named(portal, SETTINGS.crawl).is_loopback):
            home.prepare_for_real_data()
        migrate(home)
        try:
            report = crawl_portal(
                home, portal, SETTINGS.crawl, limit=limit, max_hours=hours, words=search_words()
            )
        except PermissionNeeded as error:
            raise skipped(str(error)) from None
    if report.warning:
        logging.getLogger(__name__).warning("%s", report.warning)
    show(f"WARNING, too few recipes (see the log). {report.summary}" if report.warning else report.summary)


@task(outlets=[RAW], trigger_rule="all_done", map_index_template=LABEL)
def announce() -> None:
    """Starts the build, even with nothing new: settings may have changed, or last week's build failed."""
    from rezeptwerk.warehouse.raw.store import RawStore

    snapshot, params = RawStore(CONTEXT.home).snapshot(), get_current_context()["params"]
    if not snapshot:
        raise skipped("The home holds no recipes.")
    emit(RAW, snapshot=snapshot, profile=params["profile"], preset=params["preset"])
    show(f"snapshot {snapshot}")


def _timetable(schedule: str | None) -> CronTriggerTimetable | str | None:
    if schedule is None or schedule in ("@once", "@continuous"):
        return schedule
    # By default a first run starts up to a tenth of the period late, so unpausing on a Sunday would crawl
    # everything at once. With no grace at all, a parse just after the hour could drop that run.
    return CronTriggerTimetable(schedule, timezone="UTC", run_immediately=timedelta(minutes=5))


@dag(
    description="Crawls the recipe portals",
    doc_md=__doc__,
    schedule=_timetable(SETTINGS.airflow.schedule),
    params={
        "portals": Param(
            CONFIGURED_PORTALS,
            type="array",
            items={"type": "string", "enum": KNOWN_PORTALS},
            uniqueItems=True,
            examples=KNOWN_PORTALS,
            title="Portals",
        ),
        "limit": Param(
            None,
            type=["null", "integer"],
            minimum=1,
            title="Limit",
            description="The most recipe pages to fetch from each portal. Empty: all.",
        ),
        "profile": profile_param(),
        "preset": preset_param(),
    },
    **dag_arguments(),
)
def rezeptwerk_crawl() -> None:
    crawls: Any = crawl.expand(portal=portals())
    # A run takes its state from its last tasks, and `announce` succeeds whatever the portals did.
    crawls >> [announce(), EmptyOperator(task_id="no_portal_failed", trigger_rule="none_failed")]


crawl_dag = rezeptwerk_crawl()

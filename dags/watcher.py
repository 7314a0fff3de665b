"""Notices raw data that changed outside Airflow: an import, a retraction, a crawl from the command line."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance
from airflow.triggers.base import BaseEventTrigger, TriggerEvent
from asgiref.sync import sync_to_async

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.common.files import json_sha256
from rezeptwerk.pipeline.airflow_names import BUILD_DAG, CRAWL_DAG
from rezeptwerk.warehouse.home import Home

PINNED = "pinned"
"""The key in Airflow's asset state under which the last build has noted its `raw_state`."""


def raw_state(home: Home) -> str | None:
    """Return a value that changes whenever a build's input does, or None if there are no recipes."""
    from rezeptwerk.warehouse.raw.store import RawStore

    parts = RawStore(home).parts()
    return json_sha256([(part.number, part.sha256) for part in parts])[:16] if parts else None


class RawDataTrigger(BaseEventTrigger):
    """Fires once when the raw data differs from the last build's, and has not changed for one interval."""

    def __init__(self, home: str, seconds: float) -> None:
        super().__init__()
        self.home = home
        self.seconds = seconds

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return f"{__name__}.{type(self).__name__}", {"home": self.home, "seconds": self.seconds}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        assert self.asset_state_store
        home = Home(Path(self.home))
        last_seen = announced = None
        while True:
            try:
                state = await asyncio.to_thread(raw_state, home)
            except (RezeptwerkError, OSError) as error:
                self.log.warning("Cannot read the raw data: %s", error)
                state = None
            pinned = await self.asset_state_store.aget(PINNED)
            change = (pinned, state)
            if state in (None, pinned) or change == announced or await sync_to_async(_is_busy)(home):
                last_seen = None
            elif change != last_seen:
                last_seen = change
            else:
                announced = change
                yield TriggerEvent({"state": state})
            await asyncio.sleep(self.seconds)


def _is_busy(home: Home) -> bool:
    """Tell whether a crawl or import is still writing, or a build is queued or running."""
    runs = RuntimeTaskInstance.get_dr_count
    if runs(CRAWL_DAG, states=["running"]) or runs(BUILD_DAG, states=["queued", "running"]):
        return True
    with home.try_exclusive_lock("landing") as is_quiet:
        return not is_quiet

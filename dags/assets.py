"""Declares the assets that connect the DAGs, and reads and writes the values in their events."""

from typing import Any

from airflow.sdk import Asset, AssetWatcher, get_current_context

from rezeptwerk.dags.defaults import CONTEXT, SETTINGS
from rezeptwerk.dags.watcher import RawDataTrigger

RAW = Asset(
    "rezeptwerk_raw",
    watchers=[
        AssetWatcher(
            "changed_outside_airflow", RawDataTrigger(str(CONTEXT.home.root), SETTINGS.airflow.watch_seconds)
        )
    ],
)
DATASET = Asset("rezeptwerk_dataset")
MODEL = Asset("rezeptwerk_model")


def emit(asset: Asset, **extra: Any) -> None:
    """Describe the event that this task emits if it succeeds."""
    given = {key: value for key, value in extra.items() if value is not None}
    get_current_context()["outlet_events"][asset].extra = given


def chosen(name: str, asset: Asset) -> Any:
    """Return the run's param, else the value from the newest event that started it, else None."""
    context = get_current_context()
    events = sorted(context["triggering_asset_events"].get(asset, ()), key=lambda event: event.timestamp)
    return context["params"][name] or (events[-1].extra.get(name) if events else None)

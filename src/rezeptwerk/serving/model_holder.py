"""The model behind the app. It follows promotions, and answers one request at a time."""

import importlib.util
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.model.record import RunRecord
from rezeptwerk.pipeline.models.prediction import load_answerer
from rezeptwerk.pipeline.models.training import is_toy
from rezeptwerk.schemas.settings.training import DeviceName
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.runs import Run, RunStore

if TYPE_CHECKING:
    from rezeptwerk.pipeline.models.answers import Answerer

log = logging.getLogger(__name__)


class NoModelError(RezeptwerkError):
    """No model can answer. The message is shown to visitors, so it names no path."""


class Served(NamedTuple):
    run: str
    answerer: "Answerer"
    is_toy: bool


class ModelHolder:
    def __init__(self, home: Home, reference: str | None, device: DeviceName) -> None:
        """Check the run if one is named. Otherwise the app may start before there is any."""
        self.home, self._runs, self._device = home, RunStore(home), device
        self._named = None if reference is None else self._runs.resolve(reference)
        if self._named:
            RunRecord.read(self._named.path)
        self._lock = threading.Lock()
        self._loaded: Served | None = None

    def run(self) -> Run | None:
        """Give the run that would answer now."""
        try:
            return self._named or (self._runs.resolve(None) if self._runs.all() else None)
        except RezeptwerkError as error:
            log.error("%s", error)
            raise NoModelError(
                "The promotion is damaged. Mend it with `rezeptwerk promote RUN --force`."
            ) from error

    @contextmanager
    def model(self) -> Iterator[Served]:
        """Lock the model for this thread, and yield it."""
        with self._lock:
            run = self.run()
            if run is None:
                raise NoModelError("No model has been trained yet. Train one with `rezeptwerk train`.")
            if importlib.util.find_spec("torch") is None:
                raise NoModelError("The model needs PyTorch. Run `./run install`, and start `serve` again.")
            if self._loaded is None or self._loaded.run != run.id:
                try:
                    record = RunRecord.read(run.path)
                    answerer = load_answerer(self.home, run, record, self._device)
                    self._loaded = Served(run.id, answerer, is_toy(self.home, record))
                except RezeptwerkError as error:
                    log.error("%s", error)
                    raise NoModelError(
                        f"Run {run.id} cannot be loaded. The server's log says why."
                    ) from error
                log.info("Serving run %s", run.id)
            yield self._loaded

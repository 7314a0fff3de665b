"""The photo app's page, which is the first page. It loads no model: its script asks for that later."""

from contextlib import suppress
from importlib import resources

from fastapi import APIRouter, Request
from fastapi.responses import Response

from rezeptwerk.common.errors import RezeptwerkError
from rezeptwerk.model.config import MAX_BEAM
from rezeptwerk.model.record import RunRecord
from rezeptwerk.pipeline.models.prediction import TOY_NOTICE
from rezeptwerk.pipeline.models.training import is_toy
from rezeptwerk.serving.browser.photos import sample_photos
from rezeptwerk.serving.model_holder import ModelHolder
from rezeptwerk.serving.site import HEADERS, POLICY, PageError, Site

APP_POLICY = f"{POLICY}; script-src 'self'; connect-src 'self'"


def photo_page_routes(site: Site, holder: ModelHolder) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    script = resources.files(__package__).joinpath("app.js").read_bytes()

    @router.get("/")
    def page(request: Request, version: str | None = None) -> Response:
        run, notice, has_run, samples = None, "", True, []
        # What is wrong with a run is said when a photo is sent.
        with suppress(RezeptwerkError):
            has_run = (run := holder.run()) is not None
            notice = TOY_NOTICE if run and is_toy(site.home, RunRecord.read(run.path)) else ""
        if site.has_browser and has_run:
            with suppress(PageError), site.version(version or None) as shown:
                samples = sample_photos(site.home, shown)
        answer = site.page(
            request,
            "app.html",
            policy=APP_POLICY,
            max_beam=MAX_BEAM,
            run=run,
            has_run=has_run,
            notice=notice,
            samples=samples,
        )
        answer.headers["Content-Security-Policy"] = f"{APP_POLICY}; frame-ancestors 'none'"
        return answer

    @router.get("/app.js")
    def app_script() -> Response:
        return Response(script, media_type="text/javascript", headers=HEADERS)

    return router

"""The app with its JSON routes. Their docstrings and those of the fields become the OpenAPI document."""

import re
from collections.abc import Sequence
from importlib import metadata
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import Depends, FastAPI, Form, Request, UploadFile
from fastapi.responses import JSONResponse, Response
from PIL import Image
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.model.config import MAX_BEAM, Search
from rezeptwerk.model.data.photos import TooManyPixelsError, read_photo, square_data_url
from rezeptwerk.pipeline.models.prediction import TOY_NOTICE, describe, resolve_ingredients
from rezeptwerk.serving.browser.routes import browser_routes
from rezeptwerk.serving.guards import Guard, too_large
from rezeptwerk.serving.model_holder import ModelHolder, NoModelError
from rezeptwerk.serving.photo_page import photo_page_routes
from rezeptwerk.serving.report_routes import report_routes
from rezeptwerk.serving.site import PageError, Site

if TYPE_CHECKING:
    from rezeptwerk.cleaning.ingredients.step_links import StepLinker

PREVIEW_SIDE = 448
MAX_INGREDIENTS = 50


class Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Problem(Answer):
    detail: str


class Health(Answer):
    status: str = "ok"
    """`degraded` if the home cannot tell which run is promoted."""
    run: str | None
    """The run that answers, or null if there is none yet."""


class Offer(Answer):
    run: str
    ingredients: list[str]
    """The names that the run knows, most frequent first."""
    max_beam: int
    max_bytes: int
    notice: str | None
    """What a visitor must know of the run, such as that it is the demo's toy."""


class Word(Answer):
    text: str
    """With the white space before it."""
    ingredients: list[float]
    """For each of `ingredients`, its share among those that the word names."""
    lines: list[int]
    """The numbers of the lines that the word names."""


class Line(Answer):
    amount: float | None
    unit: str | None
    name: str
    text: str
    ingredient: int | None
    """Its place in `ingredients`, if it is there."""


class Similar(Answer):
    recipe_id: str
    title: str
    source: str
    url: str | None


class Written(Answer):
    run: str
    origin: Literal["written", "retrieved"]
    """`retrieved` is a training recipe, which is shown if no written one is good enough."""
    source: Similar | None
    """That of a retrieved recipe."""
    title: str
    ingredients: list[str]
    """What the model finds in the photo, or the list that was sent."""
    lines: list[Line]
    steps: list[str]
    instructions: str
    kcal: int | None
    """The estimated kilocalories of the whole recipe, or null if too few lines have a known weight."""
    problems: list[str]
    """What the checks object to. An answer has some only if there was no better one."""
    unmet: list[str]
    """Where the recipe departs from the list that was sent."""
    photo: str
    """The upright central square that the model saw, as a data URL."""
    grid: int
    regions: list[list[float]]
    """For each ingredient, the share of each of the square's grid × grid regions, row by row."""
    found: list[bool]
    """For each ingredient, whether the model lists it by itself. If not, its regions mean little."""
    words: list[Word]
    similar: list[Similar]
    """Training recipes that are like it. Empty in a home without a version."""
    version: str | None
    """The version that has `source` and `similar`."""


def create_app(site: Site, holder: ModelHolder, max_bytes: int, hosts: frozenset[str] | None) -> FastAPI:
    # FastAPI's pages for the OpenAPI document load scripts from other hosts.
    app = FastAPI(title="Rezeptwerk", version=metadata.version("rezeptwerk"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, max_bytes=max_bytes, hosts=hosts)
    app.add_exception_handler(RezeptwerkError, _explain)
    app.add_exception_handler(PageError, site.error_page)
    app.include_router(photo_page_routes(site, holder))
    if site.has_browser:
        app.include_router(browser_routes(site), dependencies=[Depends(site.refuse_proxy("browser"))])
    if site.has_reports:
        app.include_router(report_routes(site), dependencies=[Depends(site.refuse_proxy("reports"))])

    @app.get("/health")
    def health() -> Health:
        """Answers as soon as the app is up, with or without a model."""
        try:
            run = holder.run()
        except NoModelError:
            return Health(status="degraded", run=None)
        return Health(run=run.id if run else None)

    @app.get("/api/model", responses={503: {"model": Problem}})
    def model() -> Offer:
        """What may be asked of the model."""
        with holder.model() as (run, answerer, is_toy):
            notice = TOY_NOTICE if is_toy else None
            return Offer(
                run=run,
                ingredients=answerer.model.names.names,
                max_beam=MAX_BEAM,
                max_bytes=max_bytes,
                notice=notice,
            )

    @app.post("/api/recipe", responses={code: {"model": Problem} for code in (400, 413, 415, 503)})
    def recipe(
        photo: UploadFile,
        beam: Annotated[int, Form(ge=1, le=MAX_BEAM, description="1 is greedy.")] = 1,
        rerank: Annotated[bool, Form(description="Needs a beam above 1.")] = False,
        ingredients: Annotated[
            list[str] | None,
            Form(max_length=MAX_INGREDIENTS, description="Write for these, not for predicted ones."),
        ] = None,
        without: Annotated[
            list[str] | None,
            Form(
                max_length=MAX_INGREDIENTS, description="Foods not to use. Default: the other predicted ones."
            ),
        ] = None,
    ) -> Written:
        """Write a recipe for the photo of a dish. The photo is not kept."""
        if (photo.size or 0) > max_bytes:
            raise too_large(max_bytes)
        search = Search(beam, rerank)
        # Decoding waits its turn too, so that many large photos at once cannot fill the memory.
        with holder.model() as (run, answerer, _):
            picture, model, linker = _read(photo), answerer.model, answerer.checks.linker
            given = resolve_ingredients(model, ingredients or ())
            # The app sends one empty name if nothing was taken out.
            barred = None if without is None else [name for name in without if name and name not in given]
            answer = answerer.answer(picture, search, given, barred)
            described = describe(answer)
            for line in described["lines"]:
                line["ingredient"] = next(iter(linker.named_by(line["name"], answer.ingredients)), None)
            names = [line.name for line in answer.recipe.lines]
            return Written(
                run=run,
                **described,
                photo=square_data_url(picture, PREVIEW_SIDE),
                grid=model.preset.backbone.grid,
                regions=[[round(share, 4) for share in shares] for shares in answer.regions],
                found=answer.found,
                version=answer.version,
                words=[
                    _word(text, linker, answer.ingredients, names)
                    for text in re.findall(r"\s*\S+", described["instructions"])
                ],
            )

    return app


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, InputError | NoModelError):
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, InputError) else 503)
    raise error


def _read(upload: UploadFile) -> Image.Image:
    try:
        return read_photo(upload.file, "The file")
    except InputError as error:
        raise HTTPException(413 if isinstance(error, TooManyPixelsError) else 415, str(error)) from error


def _word(text: str, linker: "StepLinker", ingredients: Sequence[str], lines: Sequence[str]) -> Word:
    named, in_lines = (
        sorted({place for noun in linker.words(text) for place in linker.named_by(noun, foods)})
        for foods in (ingredients, lines)
    )
    shares = [round((place in named) / max(len(named), 1), 4) for place in range(len(ingredients))]
    return Word(text=text, ingredients=shares, lines=in_lines)

"""The addresses of the data browser. Each takes `version`: an id, its beginning, or a tag."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from rezeptwerk.reports.review import review_list
from rezeptwerk.serving.browser import filters, foods, rejects, search
from rezeptwerk.serving.browser.photos import SIDES, read_jpeg
from rezeptwerk.serving.browser.recipe import read_recipe
from rezeptwerk.serving.site import HEADERS, PageError, Site
from rezeptwerk.warehouse.versions.store import Version, VersionStore
from rezeptwerk.warehouse.versions.verdicts import VerdictStore

MAX_TERMS = 30
MAX_LENGTH = 500

Number = Annotated[int, Query(ge=1, le=10**6)]


def browser_routes(site: Site) -> APIRouter:
    router, home = APIRouter(include_in_schema=False), site.home

    def show(request: Request, version: Version, template: str, **values: Any) -> Response:
        store = VersionStore(home)
        return site.page(
            request,
            template,
            version=version,
            is_sample=version.manifest["sample"],
            state=VerdictStore(home).state(version.id),
            versions=[each for each in reversed(store.all()) if not each.is_withdrawn],
            latest=list(store.latest().values()),
            default=store.default(site.profile),
            tags=store.tags(),
            **values,
        )

    @router.get("/recipes")
    def recipe_list(request: Request, version: str = "", page: Number = 1) -> Response:
        query = _read_query(request, filters.KEYS)
        with site.version(version or None) as shown:
            found = search.search_recipes(home, shown, query, page)
            return show(
                request, shown, "recipes.html", query=query, page=page, size=search.PAGE_SIZE, **found
            )

    @router.get("/recipes/{recipe_id:path}")
    def recipe(request: Request, recipe_id: str, version: str = "") -> Response:
        with site.version(version or None) as shown:
            if not (found := read_recipe(home, shown, recipe_id)):
                raise PageError(
                    404,
                    "No such recipe",
                    f"Version {shown.id} has neither kept nor dropped it. `why` also knows newer recipes.",
                )
            return show(request, shown, "recipe.html", **found)

    @router.get("/rejects")
    def reject_list(request: Request, version: str = "", page: Number = 1) -> Response:
        query = _read_query(request, rejects.KEYS)
        with site.version(version or None) as shown:
            found = rejects.search_rejects(home, shown, query, page)
            return show(
                request, shown, "rejects.html", query=query, page=page, size=search.PAGE_SIZE, **found
            )

    @router.get("/foods")
    def food_list(request: Request, version: str = "", page: Number = 1) -> Response:
        query = _read_query(request, ["q"])
        with site.version(version or None) as shown:
            found = foods.search_foods(shown, " ".join(query.get("q", ())), page)
            return show(request, shown, "foods.html", query=query, page=page, size=foods.PAGE_SIZE, **found)

    @router.get("/foods/{name:path}")
    def food(request: Request, name: str, version: str = "") -> Response:
        with site.version(version or None) as shown:
            if not (found := foods.read_food(home, shown, name[:MAX_LENGTH])):
                raise PageError(404, "No such food", f"Version {shown.id} has no food called {name}.")
            return show(request, shown, "food.html", **found)

    @router.get("/review")
    def review(
        request: Request, version: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = 30
    ) -> Response:
        with site.version(version or None) as shown:
            return show(request, shown, "review.html", review=review_list(shown, limit), limit=limit)

    @router.get("/photos")
    def photo(
        recipe: str,
        position: Annotated[int, Query(ge=0, le=10**6)] = 0,
        size: Literal["small", "large"] = "small",
        version: str = "",
    ) -> Response:
        with site.version(version or None) as shown:
            if not (content := read_jpeg(home, shown, recipe, position, SIDES[size])):
                raise PageError(404, "No such photo", f"This home has no such photo of version {shown.id}.")
            return Response(content, media_type="image/jpeg", headers=HEADERS)

    return router


def _read_query(request: Request, keys: Sequence[str]) -> dict[str, list[str]]:
    """Return the values of those keys that have any. Umlauts are composed, as they are in the tables."""
    query = {}
    for key in keys:
        given = (unicodedata.normalize("NFC", value).strip() for value in request.query_params.getlist(key))
        if values := list(dict.fromkeys(filter(None, given))):
            query[key] = values
    text = " ".join(value for values in query.values() for value in values)
    if len(text.split()) > MAX_TERMS or len(text) > MAX_LENGTH:
        raise PageError(
            400, "The search is too long", f"It may have {MAX_TERMS} words and {MAX_LENGTH} characters."
        )
    return query

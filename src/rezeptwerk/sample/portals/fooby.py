"""Imitates Fooby: one sitemap of all languages, lossy JSON-LD, and the full lines only in the HTML."""

from collections.abc import Sequence
from html import escape

from rezeptwerk.sample.portals import site
from rezeptwerk.sample.portals.site import SampleSite, ServedPage, tag
from rezeptwerk.sample.records import SampleLine, SampleRecipe

OTHER_PAGES = {"/": "Startseite", "/de/rezepte.html": "Rezepte", "/de/kochschule.html": "Kochschule"}
LIST = "recipe-ingredientlist"


def build(base_url: str, recipes: Sequence[SampleRecipe]) -> SampleSite:
    pages = {path: site.text_page(title, path, OTHER_PAGES) for path, title in OTHER_PAGES.items()}
    changes: dict[str, str | None] = dict.fromkeys(pages)
    for recipe in recipes:
        english = f"/en/recipes/{recipe.id}/recipe"
        pages[_path(recipe)] = _recipe_page(recipe)
        pages[english] = site.text_page("Recipe", english, language="en")
        changes[_path(recipe)] = changes[english] = recipe.published
    changes["/de/rezepte/1/noch-nicht-erschienen"] = None
    pages["/sitemap.xml"] = site.sitemap(base_url, changes)
    pages["/robots.txt"] = site.robots(
        "/de/suche.html", "/hawaii_search.sri", sitemap=f"{base_url}/sitemap.xml"
    )
    # A photo is named after its recipe, so a recipe has one at most.
    return SampleSite(
        pages,
        r"/(\d+)_3-2_\d+-\d+\.jpg",
        {recipe.id: recipe.photos[0] for recipe in recipes if recipe.photos},
    )


def _path(recipe: SampleRecipe) -> str:
    return f"/de/rezepte/{recipe.id}/{recipe.slug.lower()}"


def _recipe_page(recipe: SampleRecipe) -> ServedPage:
    photo = f"/{recipe.id}_3-2_1920-1280.jpg" if recipe.photos else None
    described = site.schema_recipe(
        recipe,
        _path(recipe),
        image=photo,
        recipeYield=str(recipe.servings),
        recipeIngredient=[f"{line.value:g} {line.unit} {line.name}" for line in recipe.lines],
        recipeInstructions=[
            {"@type": "HowToStep", "name": recipe.course, "text": f"{step}\n"} for step in recipe.steps
        ],
    )
    crumbs = {"@type": "BreadcrumbList", "itemListElement": [{"@type": "ListItem", "name": "Rezepte"}]}
    head = site.script({"@type": "WebSite", "url": "/"}) + site.script(crumbs)
    # The portal leaves line breaks in its strings unescaped, which JSON forbids.
    head += site.script(described).replace('\\n"', '\n"')
    groups = "".join(
        (tag("p", group, "heading--h3") if group else "")
        + f'<div class="{LIST}__step-wrapper">{"".join(map(_row, lines))}</div>'
        for group, lines in site.grouped_lines(recipe)
    )
    # The second list is for small screens.
    lists = f'<div class="{LIST}">{groups}</div>' * 2
    body = tag("h1", recipe.title, "page-header-recipe__title") + site.pictures([photo] if photo else [])
    body += lists + site.tags("p", recipe.steps)
    return site.html_page(f"{recipe.title} - Rezepte", _path(recipe), body, head=head)


def _row(line: SampleLine) -> str:
    return (
        f'<div class="{LIST}__ingredient-wrapper">'
        f'<span class="{LIST}__ingredient-quantity">{tag("span", line.amount)} {escape(line.unit)}</span> '
        f"{tag('span', line.description, f'{LIST}__ingredient-desc')}</div>"
    )

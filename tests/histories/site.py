"""The portal that a history crawls."""

import json
from datetime import date, timedelta

from tests.histories.dishes import Recipe
from tests.support.loopback_portal import LoopbackPortal, page_path, photo_path


class Site:
    def __init__(self, portal: LoopbackPortal) -> None:
        self.portal = portal
        self.pages: dict[int, Recipe] = {}
        self._day = date(2026, 1, 1)
        portal.answers.clear()
        portal.listed.clear()

    def post(self, number: int, recipe: Recipe) -> None:
        self.pages[number] = recipe
        self._day += timedelta(days=1)
        data = {
            "@type": "Recipe",
            "name": recipe.title,
            "recipeIngredient": recipe.ingredients,
            "recipeInstructions": [recipe.instructions],
            "image": [photo_path(number)] if recipe.photo else [],
        }
        script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
        self.portal.put(
            page_path(number), f"<html lang=de><head>{script}</head><body>{self._day}</body></html>"
        )
        if recipe.photo:
            self.portal.put(photo_path(number), recipe.photo, "image/jpeg")
        self.portal.listed[page_path(number)] = str(self._day)

    def remove(self, number: int) -> None:
        del self.pages[number], self.portal.listed[page_path(number)], self.portal.answers[page_path(number)]

    def fetched(self) -> dict[int, Recipe]:
        asked = self.portal.asked("/rezept/", 200)
        return {number: recipe for number, recipe in self.pages.items() if page_path(number) in asked}

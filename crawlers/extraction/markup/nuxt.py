"""Reads the state of a Nuxt page: one array, in which objects and lists hold the indexes of their values."""


class NuxtState:
    def __init__(self, scripts: list[object]) -> None:
        self._values: list[object] = next((value for value in scripts if isinstance(value, list)), [])

    def of_recipe(self, key: str) -> list[object]:
        """Return what the page's own recipe has under the key.

        Teasers have the same keys, but no ingredients.
        """
        recipes = (value for value in self._values if isinstance(value, dict) and "ingredientGroups" in value)
        return [self.member(recipe, key) for recipe in recipes]

    def member(self, parent: object, key: str) -> object:
        return self._at(parent.get(key)) if isinstance(parent, dict) else None

    def items(self, parent: object) -> list[object]:
        return [*map(self._at, parent)] if isinstance(parent, list) else []

    def _at(self, index: object) -> object:
        return self._values[index] if isinstance(index, int) and 0 <= index < len(self._values) else None

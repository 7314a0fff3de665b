"""What a home should hold, told without parts, files or caches."""

from dataclasses import dataclass, field

from tests.histories.dishes import Recipe

Key = tuple[str, str]
"""The source, and the rest of the recipe's id. For a recipe without an id of its own, its title."""


@dataclass
class Delivery:
    batches: list[int]
    """Several if the command was killed and repeated."""
    recipes: dict[Key, Recipe]
    is_retracted: bool = False


@dataclass
class Model:
    deliveries: list[Delivery] = field(default_factory=list)
    forgotten_dishes: set[int] = field(default_factory=set)
    forgotten_ids: set[str] = field(default_factory=set)
    trained_on: set[str] = field(default_factory=set)
    """The texts and the photos' checksums that were ever published for training."""
    used_for_training: set[str] = field(default_factory=set)
    """The same for versions that were trained on, exported, pushed or pulled. They bind the next build."""
    label_ids: dict[str, int] = field(default_factory=dict)
    user_files: set[str] = field(default_factory=set)

    def admitted(self, recipes: dict[Key, Recipe]) -> dict[Key, Recipe]:
        return {
            key: recipe
            for key, recipe in recipes.items()
            if recipe.dish not in self.forgotten_dishes and ":".join(key) not in self.forgotten_ids
        }

    def recipes(self) -> dict[Key, Recipe]:
        """The last delivery that is not retracted counts."""
        counting = (self.admitted(each.recipes) for each in self.deliveries if not each.is_retracted)
        return {key: recipe for recipes in counting for key, recipe in recipes.items()}

    def dishes_by_key(self) -> dict[Key, int]:
        return {key: r.dish for each in self.deliveries for key, r in self.admitted(each.recipes).items()}

    def landed_dishes(self) -> list[int]:
        return sorted({r.dish for each in self.deliveries for r in self.admitted(each.recipes).values()})

    def retracted(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if delivery.is_retracted]

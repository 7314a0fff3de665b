"""Loads the real saved pages, compares what is extracted with what is expected, and damages their markup."""

import json
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from rezeptwerk.crawlers.extraction.page import NoRecipeError, extract_recipe
from rezeptwerk.crawlers.portals.registry import portal_of

Result = dict[str, Any] | None

PHOTO_ID = re.compile(r"/bilder/(\d+)/|/ck\.de/rezepte/\d+/\d+/(\d+)-|/kbrezept/\d+_(\d+)/")
JSON_LD = re.compile(rb"(<script[^>]*ld\+json[^>]*>)(.*?)(?=</script)", re.DOTALL)


@dataclass(frozen=True)
class Sample:
    name: str
    body: bytes
    url: str
    expected: dict[str, Any]


def load_samples(data: Path) -> dict[str, list[Sample]]:
    groups: dict[str, list[Sample]] = {"portals": [], "other sites": [], "cases": []}
    for page in sorted([*data.glob("pages/*/*.html"), *data.glob("cases/*.html")]):
        expected = json.loads(page.with_suffix(".expected.json").read_bytes())
        url = expected.get("url", "https://rezepte.example/page")
        group = "cases" if page.parent.name == "cases" else "portals" if portal_of(url) else "other sites"
        groups[group].append(Sample(f"{page.parent.name}/{page.stem}", page.read_bytes(), url, expected))
    return groups


def ours(sample: Sample) -> Result:
    try:
        return asdict(extract_recipe(sample.body, sample.url))
    except NoRecipeError:
        return None


def comparable(text: str) -> list[str]:
    """Words and numbers, whatever the punctuation, and with `1 ½`, `1 1/2` and `1,50` as one number."""
    text = unicodedata.normalize("NFKC", re.sub("(?=[¼½¾])", " ", text)).lower().replace("⁄", "/")
    text = re.sub(r"(?:(\d+) +)?(\d)/([1-9])\b", lambda m: str(int(m[1] or 0) + int(m[2]) / int(m[3])), text)
    tokens = re.findall(r"\d+(?:[.,]\d+)?|[^\W\d_]+", text)
    return [f"{float(token.replace(',', '.')):g}" if token[0].isdigit() else token for token in tokens]


def photo_ids(urls: list[str]) -> list[str]:
    return [
        next(filter(None, match.groups())) if (match := PHOTO_ID.search(str(url))) else url for url in urls
    ]


def mismatches(sample: Sample, result: Result, group: str) -> list[str]:
    """The fields that differ. Of other sites the title, the number of lines and the steps count."""
    expected = sample.expected
    if result is None or "error" in expected:
        return [] if result is None and "error" in expected else ["recipe"]
    views: dict[str, Callable[[Any], object]] = {
        "title": comparable,
        "ingredients": len if group == "other sites" else lambda lines: list(map(comparable, lines)),
        "instructions": lambda steps: list(map(comparable, steps)),
    }
    if group != "other sites":
        views["images"] = photo_ids
    return [field for field, view in views.items() if view(result[field]) != view(expected[field])]


DAMAGES: dict[str, Callable[[dict[str, Any]], object]] = {
    "ingredients cut short": lambda node: node.update(recipeIngredient=_first_half(node["recipeIngredient"])),
    "ingredients split at commas": lambda node: node.update(
        recipeIngredient=", ".join(node["recipeIngredient"]).split(",")
    ),
    "steps cut short": lambda node: node.update(recipeInstructions=_first_half(node["recipeInstructions"])),
    "steps left out": lambda node: node.pop("recipeInstructions"),
}


def _first_half(items: Any) -> Any:
    return items[: (len(items) + 1) // 2]


def damaged(sample: Sample, damage: Callable[[dict[str, Any]], object]) -> Sample | None:
    """The page with that damage to its JSON-LD. None if that changes nothing."""
    changed = False

    def harm(node: dict[str, Any]) -> dict[str, Any]:
        nonlocal changed
        if isinstance(node.get("recipeIngredient"), list) and node.get("recipeInstructions"):
            before = json.dumps(node).replace(" ", "")
            damage(node)
            changed |= json.dumps(node).replace(" ", "") != before
        return node

    def rewrite(script: re.Match[bytes]) -> bytes:
        with suppress(ValueError):
            value = json.loads(script[2], object_hook=harm, strict=False)
            return script[1] + json.dumps(value).replace("</", "<\\/").encode()
        return script[0]

    body = JSON_LD.sub(rewrite, sample.body)
    return replace(sample, body=body) if changed else None

"""Formats the answer of `why` for the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import TextWrapper
from typing import Any

from rezeptwerk.cli.advice import complete_commands
from rezeptwerk.common.messages import printable
from rezeptwerk.reports.terminal import format_table, terminal_width

MAX_LISTED = 10
NUTRIENTS = {"kcal": "kcal", "protein": "g protein", "fat": "g fat", "carbohydrate": "g carbohydrate"}

Story = dict[str, Any]


def describe_story(story: Story) -> str:
    width = terminal_width()

    def text(lines: Iterable[str], indent: str) -> str:
        # A URL or a path stays in one piece, to be copied.
        wrapper = TextWrapper(width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
        return "\n".join(wrapper.fill(printable(line)) for line in lines)

    def table(rows: list[Story]) -> str:
        columns = [name for name in rows[0] if any(row[name] != "" for row in rows)] if rows else []
        return format_table(columns, [[row[name] for name in columns] for row in rows], width) if rows else ""

    title = f"{story['recipe_id']}  {story.get('title', '')}".rstrip()
    blocks = [
        text([title, *_fate(story), *_estimates(story), *_details(story), *_origin(story)], "  "),
        table(_lines(story)),
        text(_steps(story), "   "),
        *(table(rows(story)) for rows in (_merges, _edits, _revisions, _photos, _similar)),
        *map(table, _own_rows(story)),
    ]
    return "\n\n".join(filter(None, blocks))


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_LISTED:,} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more


def _fate(story: Story) -> Iterator[str]:
    version = story.get("version")
    match story["status"]:
        case "kept":
            shard = (
                f"shard {story['shard']}" if story["shard"] else "in no shard, since it has no usable photo"
            )
            yield f"Kept in version {version}: split {story['split']}, {shard}."
            company = f"with {some_of(story['group'])}" if story["group"] else "alone"
            yield f"Group {story['group_id']}, {company}."
            yield from _diet_and_flags(story)
        case "dropped":
            cause = f"as {story['reason']}: {story['detail']}"
            yield f"Dropped from version {version} by the {story['stage']} stage {cause}."
        case "forgotten":
            yield f"Forgotten on {story['forgotten'][:10]}. No crawl or import brings it back."
        case "not_landed":
            yield "No recipe has landed from this page."
        case "retracted":
            yield "Left out: every batch that has it is retracted."
        case _:
            yield (
                f"Newer than version {version}. The next build takes it up."
                if version
                else complete_commands("In no version yet. Run `build`.")
            )
    if story["status"] in ("kept", "dropped"):
        counting = [revision for revision in story["revisions"] if not revision["retracted"]]
        if not counting:
            yield "Its batch has been retracted since, so the next build leaves it out."
        elif not counting[-1]["used"]:
            yield f"The next build takes its revision of batch {counting[-1]['batch']}."


def _diet_and_flags(story: Story) -> Iterator[str]:
    if any(line["diet"] for line in story["lines"]):
        unknown = dict.fromkeys(line["name"] for line in story["lines"] if line["name"] and not line["diet"])
        cause = f"that of {some_of(list(unknown))} is" if unknown else "a line leaves it open"
        diet = story["diet"] or f"unknown, since {cause}"
        allergens = "unknown" if story["allergens"] is None else ", ".join(story["allergens"]) or "none found"
        yield f"Diet: {diet}. Allergens: {allergens}."
    if story["flags"]:
        yield f"Flagged: {', '.join(story['flags'])}."


def _estimates(story: Story) -> Iterator[str]:
    if story.get("course"):
        yield f"Course: {story['course']}."
    totals = story.get("nutrition")
    if not totals or totals["kcal"] is None:
        return
    amounts = (f"{totals[name]:,.0f} {unit}" for name, unit in NUTRIENTS.items() if totals[name] is not None)
    yield f"Estimated for the whole recipe, of {totals['grams']:,.0f} g: {', '.join(amounts)}."
    if not totals["complete"]:
        yield "That estimate is incomplete: lines that matter lack an amount, a weight or nutrients."
    elif servings := story["details"]["servings"]:
        yield f"Estimated for one of {servings:g} servings: {totals['kcal'] / servings:,.0f} kcal."


def _details(story: Story) -> Iterator[str]:
    details = story.get("details", {})
    stated = [
        f"{value:g} {unit}"
        for name, unit in NUTRIENTS.items()
        if (value := details.get(f"{name}_per_serving")) is not None
    ]
    if stated:
        yield f"Stated for a serving: {', '.join(stated)}."
    if details.get("extra"):
        yield f"Your own columns: {details['extra']}"


def _own_rows(story: Story) -> Iterator[list[Story]]:
    for name, rows in story.get("own_tables", {}).items():
        yield [
            {"your table": name, **{k: v for k, v in row.items() if k != "recipe_id"}}
            for row in rows[:MAX_LISTED]
        ]


def _origin(story: Story) -> Iterator[str]:
    if page := story.get("page"):
        status = page["status"] + (f" ({page['detail']})" if page["detail"] else "")
        copy = f", archived in {page['archive']} at byte {page['offset']}" if page["archive"] else ""
        yield f"Page {page['url']}: {status}{copy}."
    elif story.get("url"):
        yield f"URL {story['url']}"


def _revisions(story: Story) -> list[Story]:
    return [
        {
            "batch": revision["batch"],
            "kind": revision["kind"],
            "started": revision["started"][:19],
            "revision": ", ".join(word for word in ("used", "retired", "retracted") if revision[word]),
            "from": some_of(revision["origins"]),
        }
        for revision in story.get("revisions", ())
    ]


def _lines(story: Story) -> list[Story]:
    if story["status"] != "kept":
        return list(story.get("lines", ()))
    return [
        {
            "line": line["line"],
            "amount": _amount(line),
            "name": _name_and_label(line),
            "weight": "" if line["grams"] is None else f"{line['grams']:,g} g, {line['grams_from']}",
            "kcal": "" if line["kcal"] is None else f"{line['kcal']:,.0f}",
            "steps": ", ".join(str(step + 1) for step in line["steps"] or ()),
        }
        for line in story["lines"]
    ]


def _amount(line: Story) -> str:
    ends = "–".join(f"{line[end]:g}" for end in ("amount", "amount_max") if line[end] is not None)
    return " ".join(filter(None, (ends, line["unit"], line["optional"] and "(optional)")))


def _name_and_label(line: Story) -> str:
    name, label = line["name"], line["vocabulary_name"]
    if not name:
        return "(no food)"
    return str(name) if label == name else f"{name} ({f'label {label}' if label else 'too rare'})"


def _steps(story: Story) -> list[str]:
    """Return a kept recipe's numbered steps, and any other recipe's text as it came."""
    if steps := story.get("steps"):
        return [f"{number}. {step}" for number, step in enumerate(steps, start=1)]
    return [line for line in story.get("instructions", "").splitlines() if line.strip()]


def _merges(story: Story) -> list[Story]:
    merges = {tuple(m.values()): m for line in story.get("lines", ()) for m in line.get("merges", ())}
    return [
        {"merged": m["from_name"], "into": m["to_name"], "stage": m["stage"], "evidence": m["evidence"]}
        for m in merges.values()
    ]


def _edits(story: Story) -> list[Story]:
    return [
        {
            "edit of": edit["field"],
            **{key: edit[key].replace("\n", " ¶ ") for key in ("rule", "before", "after")},
        }
        for edit in story.get("edits", ())
    ]


def _photos(story: Story) -> list[Story]:
    return [
        {
            "photo": photo["origin"],
            "sha256": (photo["sha256"] or "")[:12],
            "size": f"{photo['width']}×{photo['height']}" if photo.get("width") else "",
            "status": ": ".join(filter(None, (photo.get("status"), photo["error"]))),
        }
        for photo in story.get("photos", ())
    ]


def _similar(story: Story) -> list[Story]:
    return [
        {
            "similar to": pair["recipe_id"],
            "text": f"{pair['text_similarity']:.2f}",
            "foods": f"{pair['food_similarity']:.2f}",
            "": ", ".join(["a copy"] * pair["is_copy"] + ["same photo"] * pair["shares_photo"]),
        }
        for pair in story.get("similar", ())[:MAX_LISTED]
    ]

"""A run's scores as tables for the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rezeptwerk.reports.terminal import format_table

SCORE_NAMES = {
    "f1": "Ingredients: F1",
    "iou": "Ingredients: IoU",
    "precision": "Ingredients: precision",
    "recall": "Ingredients: recall",
    "pooled_f1": "Ingredients: pooled F1",
    "pooled_iou": "Ingredients: pooled IoU",
    "passed": "Recipes: pass the checks",
    "amount_error": "Amounts: error",
    "title_bleu1": "Title: BLEU-1",
    "bleu1": "Instructions: BLEU-1",
    "bleu2": "Instructions: BLEU-2",
    "bleu4": "Instructions: BLEU-4",
    "rouge2": "Instructions: ROUGE-2",
    "rouge4": "Instructions: ROUGE-4",
    "cider": "Instructions: CIDEr-D",
    "coherence": "Instructions: coherence",
    "distinct": "Instructions: distinct",
    "copied": "Instructions: copied",
    "perplexity": "Perplexity (not in %)",
    "bits_per_byte": "Bits per byte (not in %)",
}
BASELINE_NAMES = {
    "frequency": "frequency baseline",
    "nearest": "nearest-photo baseline",
    "retrieval": "retrieval baseline",
}
# The columns of the thesis's tables 4.1 to 4.5.
THESIS_COLUMNS = {
    "iou": "IoU",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "title_bleu1": "Title BLEU-1",
    "bleu1": "BLEU-1",
    "bleu2": "BLEU-2",
    "bleu4": "BLEU-4",
    "rouge2": "ROUGE-2",
    "cider": "CIDEr-D",
    "coherence": "Coherence",
}


def figure(value: float | None) -> str:
    return (
        "" if value is None else f"{value:.3f}" if value != round(value, 2) and value < 2 else f"{value:.2f}"
    )


def span(interval: Sequence[float] | None) -> str:
    return "" if interval is None else f"{figure(interval[0])} to {figure(interval[1])}"


def strongest_baseline(scores: Mapping[str, Any], key: str) -> str:
    """Name the baseline with the best score. A gain over a weaker one would flatter the model."""
    return str(max(scores["baselines"], key=lambda name: scores["baselines"][name][key]))


def headline(scores: Mapping[str, Any]) -> str:
    """State the ingredient F1 against each baseline, the strongest first."""
    ours = scores["model"]["f1"]
    ranked = sorted(scores["baselines"].items(), key=lambda item: -item[1]["f1"])
    gains = (f"{ours - values['f1']:+.2f} against the {BASELINE_NAMES[name]}" for name, values in ranked)
    return f"F1 {ours:.2f}: {', '.join(gains)}"


def scores_table(scores: dict[str, Any]) -> str:
    header = [f"% on {scores['recipes']:,} {scores['split']} recipes", "model"]
    rows = [
        [
            label,
            figure(scores["model"][key]),
            *(figure(baseline.get(key)) for baseline in scores["baselines"].values()),
            span(scores["intervals"]["model"].get(key)),
        ]
        for key, label in SCORE_NAMES.items()
    ]
    return format_table([*header, *(f"{name} baseline" for name in scores["baselines"]), "model, 95%"], rows)


def comparison_table(compared: Sequence[dict[str, Any]]) -> str:
    """Lay out runs as the thesis's table 4.1 does, with the parameter counts of its table 4.2."""
    first = compared[0]
    systems = [("frequency baseline", first["baselines"]["frequency"], "")]
    for scores in compared:
        systems.append((f"{scores['run']} {scores['preset']}", scores["model"], f"{scores['parameters']:,}"))
    rows = [[name, *(figure(values[key]) for key in THESIS_COLUMNS), size] for name, values, size in systems]
    corner = f"% on {first['recipes']:,} {first['split']} recipes"
    return format_table([corner, *THESIS_COLUMNS.values(), "Parameters"], rows)

"""The splits, and the hashes that decide them. They are the same on every machine, and in every release."""

from rezeptwerk.schemas.settings.data import SplitSettings

SPLITS = ("train", "validation", "test")

TEXT_KEY = "md5(instructions)[:16]"
"""SQL for the checksum under which the split registry knows a text."""


def drawn_split(key: str, settings: SplitSettings) -> str:
    """Return SQL for the split that a seeded hash of the column `key` gives."""
    draw = f"('0x' || sha256('{settings.seed:d}:' || {key})[:8])::BIGINT / 2 ** 32"
    return f"""CASE
        WHEN {draw} < '{settings.test!r}'::DOUBLE THEN 'test'
        WHEN {draw} < '{settings.test + settings.validation!r}'::DOUBLE THEN 'validation'
        ELSE 'train'
    END"""

"""Declares the table of every crawled URL's status, and the table of each portal's coverage."""

import pyarrow as pa

from rezeptwerk.schemas.table import Column, Table
from rezeptwerk.schemas.tables import COUNT, TEXT

FETCHES = Table(
    "fetches",
    "What became of every URL that a crawl has met.",
    (
        Column("source", TEXT, "The portal."),
        Column("kind", TEXT, "What the URL is.", allowed=("sitemap", "listing", "page", "gallery", "photo")),
        Column("url", TEXT, "The URL, before any redirect."),
        Column("source_id", TEXT, "For a page or gallery, the recipe's id at its source.", nullable=True),
        Column(
            "status",
            TEXT,
            "The latest outcome. `gone` is 404, 410 or moved for good; `skipped` is not allowed, or paid.",
            allowed=("pending", "ok", "no_recipe", "gone", "failed", "skipped"),
        ),
        Column("http_status", COUNT, "The latest response's status, if there was one.", nullable=True),
        Column("detail", TEXT, "Why the status is not `ok`.", nullable=True),
        Column("checked_at", pa.timestamp("ms"), "When the status was found, in UTC.", nullable=True),
        Column("lastmod", TEXT, "The sitemap's date of the last change.", nullable=True),
        Column("etag", TEXT, "The ETag header of the latest body.", nullable=True),
        Column("last_modified", TEXT, "The Last-Modified header of the latest body.", nullable=True),
        Column("sha256", TEXT, "The checksum of the latest body.", nullable=True),
    ),
    key=("source", "kind", "url"),
)

COVERAGE = Table(
    "coverage",
    "For each crawled portal, the recipes that were found against those that are there.",
    (
        Column("source", TEXT, "The portal."),
        Column("found", COUNT, "The sum of `landed` and `paid`, as a portal's total counts both."),
        Column("expected", COUNT, "How many recipes the portal has, if that is known.", nullable=True),
        Column(
            "expected_from",
            TEXT,
            "The source of that figure.",
            allowed=("stated total", "sitemaps", "known size", "unknown"),
        ),
        Column("landed", COUNT, "Recipes whose pages were read, and are not gone."),
        Column("paid", COUNT, "Recipes that were skipped because they are for paying members."),
        Column("pending", COUNT, "Pages that are known and not yet fetched."),
        Column("finished", pa.bool_(), "False if a limit or a fault ended the last crawl before its end."),
        Column(
            "warning", TEXT, "If a finished crawl found far too little, why, and what to try.", nullable=True
        ),
    ),
    key=("source",),
)

"""Removes session ids and tracking parameters from URLs, so that they stay out of a recipe's id."""

import re

# Parameters that tell visitors apart, and not pages. A short `sid` or `session` may number a page.
VISITOR_PARAMETER = re.compile(
    r"utm_|(fbclid|gclid|cfid|cftoken|phpsessid|jsessionid)="
    r"|(sid|oscsid|zenid|force_sid|session|\w*sess(ion)?[_-]?id\w*)=[\w,%-]{12}",
    re.IGNORECASE,
)
# Where Java's and ASP.NET's servers put a session.
SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*|/\(S\(\w+\)\)", re.IGNORECASE)


def without_visitor(url: str) -> str:
    """Return the URL, or the path and query, without session ids and tracking parameters."""
    location, _, query = url.partition("?")
    kept = "&".join(part for part in query.split("&") if not VISITOR_PARAMETER.match(part))
    return f"{SESSION_IN_PATH.sub('', location)}?{kept}".removesuffix("?")

"""The settings of remotes and exports. None of them changes a version."""

from typing import Annotated

from pydantic import StringConstraints

from rezeptwerk.schemas.settings.section import Section


class RemoteSettings(Section):
    url: str | None = None
    """The remote that `push` and `pull` use unless they are given one: an absolute folder, or a URL such as
    `s3://bucket/path`. With it, `rezeptwerk_build` pushes each version that passes the gate. It takes no
    credentials."""


class ExportSettings(Section):
    creator: str | None = None
    """Who has made the data set, such as your institute, for `croissant.json`."""
    url: Annotated[str, StringConstraints(pattern=r"^https?://\S+$")] | None = None
    """The data set's web page, for `croissant.json`."""

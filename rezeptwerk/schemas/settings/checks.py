"""The checks that a version must pass."""

from rezeptwerk.schemas.settings.section import Section


class CheckSettings(Section):
    pass

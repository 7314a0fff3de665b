"""Settings of training."""

from rezeptwerk.schemas.settings.section import Section


class TrainSettings(Section):
    preset: str = "small"
    """The network and its training schedule."""

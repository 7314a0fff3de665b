"""Where and when the work runs. None of this changes a version."""

from pydantic import PositiveInt

from rezeptwerk.schemas.settings.section import Section


class BuildSettings(Section):
    workers: PositiveInt | None = None
    """Processes for the work on partitions. Unset, one for each core."""


class AirflowSettings(Section):
    pass

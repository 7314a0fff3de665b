"""All settings of a home."""

from pathlib import Path

from rezeptwerk.schemas.settings.checks import CheckSettings
from rezeptwerk.schemas.settings.crawl import CrawlSettings
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.settings.running import AirflowSettings, BuildSettings
from rezeptwerk.schemas.settings.section import Section
from rezeptwerk.schemas.settings.sharing import ExportSettings, RemoteSettings
from rezeptwerk.schemas.settings.training import TrainSettings


class ModelSettings(Section):
    spacy: Path | None = None
    """A folder with de_core_news_sm, to use instead of the download."""
    backbones: Path | None = None
    """A folder with the image encoders' weights, to use instead of the downloads."""


class Settings(DataSettings):
    crawl: CrawlSettings = CrawlSettings()
    build: BuildSettings = BuildSettings()
    checks: CheckSettings = CheckSettings()
    train: TrainSettings = TrainSettings()
    models: ModelSettings = ModelSettings()
    export: ExportSettings = ExportSettings()
    remote: RemoteSettings = RemoteSettings()
    airflow: AirflowSettings = AirflowSettings()

    @property
    def data(self) -> DataSettings:
        """The settings that decide a version's content."""
        return DataSettings(**{name: getattr(self, name) for name in DataSettings.model_fields})

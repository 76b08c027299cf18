"""One frozen model of every setting, read at the edge and passed down."""

from typing import Any, Self

from pydantic import ValidationError

from askbook.errors import SettingsError
from askbook.models.config import BookConfig
from askbook.settings.providers import AnsweringSettings, ProviderSettings
from askbook.settings.reading import CrawlingSettings, EvaluationSettings, LanguageSettings, ReadingSettings
from askbook.settings.serving import AccessSettings, InsightSettings, ServingSettings, StackSettings, StorageSettings


class Settings(
    ProviderSettings,
    StorageSettings,
    ReadingSettings,
    LanguageSettings,
    CrawlingSettings,
    EvaluationSettings,
    AnsweringSettings,
    ServingSettings,
    AccessSettings,
    InsightSettings,
    StackSettings,
):
    """Every setting. Arguments win over the environment."""

    def with_config(self, config: BookConfig) -> Self:
        """With a book's own values for the settings that askbook.toml has too."""
        settings = self.model_copy(update={name: value for name, value in config if name in Settings.model_fields})
        settings._page_patterns = (*config.hints_only, *(page for release in config.release for page in release.pages))
        settings._timezone = config.timezone
        return settings


def variable_name(field: str) -> str:
    """The environment variable behind a field."""
    alias = Settings.model_fields[field].validation_alias if field in Settings.model_fields else field
    return alias if isinstance(alias, str) else f"ASKBOOK_{field.upper()}"


def load_settings(**overrides: Any) -> Settings:
    """Read the environment; a wrong value is reported under its variable's name."""
    try:
        return Settings(**overrides)
    except ValidationError as error:
        faults = [
            f"{variable_name(str(fault['loc'][0]))}: {fault['msg']}" if fault["loc"] else fault["msg"]
            for fault in error.errors()
        ]
        raise SettingsError(f"A setting is wrong. {'; '.join(faults)}. Correct it or unset it.") from None

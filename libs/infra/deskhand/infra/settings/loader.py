"""All settings, and where they are read from."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, override

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from deskhand.contracts.base import describe_errors
from deskhand.infra.settings.compliance import ComplianceSettings
from deskhand.infra.settings.console import ConsoleSettings
from deskhand.infra.settings.embedding import EmbeddingSettings
from deskhand.infra.settings.helpdesks import HelpdeskSettings
from deskhand.infra.settings.kafka import KafkaSettings
from deskhand.infra.settings.llm import LlmSettings
from deskhand.infra.settings.load import LoadSettings
from deskhand.infra.settings.policy import Policy
from deskhand.infra.settings.retention import RetentionSettings
from deskhand.infra.settings.webhooks import WebhookSettings


class SetupError(Exception):
    """Deskhand cannot start as it is set up. The message tells the operator what to change."""


class Settings(BaseSettings, Policy):
    """All settings. Arguments win over variables, and variables over `deskhand.toml`."""

    model_config = SettingsConfigDict(
        env_prefix="DESKHAND_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        toml_file="deskhand.toml",
    )

    api_key: SecretStr | None = None
    """An admin key for the API, which also sets up the console's first user. Without it, the
    first start generates one. Setting it turns the generated one off."""
    data_dir: Path = Path("deskhand-data")
    """The folder for the SQLite database and the generated key."""
    database_url: SecretStr | None = None
    """`postgresql://USER:PASSWORD@HOST:5432/NAME`, optionally with `?sslmode=require`. Without
    it, SQLite is used."""
    kafka: KafkaSettings = KafkaSettings()
    """The message broker, for services that run apart."""
    embedding: EmbeddingSettings = EmbeddingSettings()
    """The model that turns texts into vectors. Give every service the same values."""
    llm: LlmSettings = LlmSettings()
    """The language model, which is optional."""
    compliance: ComplianceSettings = ComplianceSettings()
    """Your own rules for drafts."""
    load: LoadSettings = LoadSettings()
    """Backpressure. Give every service the same values."""
    console: ConsoleSettings = ConsoleSettings()
    """The review console."""
    webhooks: WebhookSettings = WebhookSettings()
    """Signed events for your own systems."""
    helpdesks: HelpdeskSettings = HelpdeskSettings()
    """The helpdesks that Deskhand works in. One attempt at a delivery may take three times
    `timeout`."""
    retention: RetentionSettings = RetentionSettings()
    """How long tickets are kept."""
    candidate: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,19}$")] | None = None
    """Runs this process's agent as a new version under that label, for a rollout."""
    demo: bool = False
    """Load the demo shop's documents and back end. A start without it removes them."""
    traces_per_second: Annotated[float, Field(gt=0)] = 5
    """The most new tickets that one gateway traces, on average."""
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], BeforeValidator(lambda v: str(v).lower())
    ] = "info"
    """The least severe level that is logged."""

    def data_file(self, name: str) -> Path:
        """Return a path in the data folder, creating that for its owner alone if need be."""
        try:
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"Cannot make the data folder: {error}") from None
        return self.data_dir / name

    @classmethod
    @override
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings(**arguments: Any) -> Settings:
    """Read the settings, with each argument that is not None on top. Raises SetupError."""
    try:
        return Settings(**{name: value for name, value in arguments.items() if value is not None})
    except ValidationError as error:
        raise SetupError(f"Invalid setting. {describe_errors(error.errors())}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SetupError(f"deskhand.toml is not valid TOML in UTF-8: {error}") from None
    except SettingsError as error:
        raise SetupError(f"Invalid setting: {error}") from None

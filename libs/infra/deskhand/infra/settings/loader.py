"""All settings, and where they are read from."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, override

from pydantic import BeforeValidator, Field, FilePath, SecretStr, ValidationError, model_validator
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from deskhand.contracts.base import Contract, describe
from deskhand.infra.settings.compliance import ComplianceSettings
from deskhand.infra.settings.console import ConsoleSettings
from deskhand.infra.settings.embedding import EmbeddingSettings
from deskhand.infra.settings.integrations import HelpdeskSettings, WebhookSettings
from deskhand.infra.settings.llm import LlmSettings
from deskhand.infra.settings.policy import Policy
from deskhand.infra.settings.retention import RetentionSettings


class SetupError(Exception):
    """Deskhand cannot start as it is set up. The message tells the operator what to change."""


class KafkaSettings(Contract):
    bootstrap_servers: str | None = None
    topic_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")] = "deskhand"
    partitions: Annotated[int, Field(ge=1)] = 4
    replication: Annotated[int, Field(ge=1)] = 1
    retention_hours: Annotated[float, Field(ge=1, le=8_760)] = 24
    """How long Kafka keeps messages, and with them customers' text, also after an erasure."""
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    ca_file: FilePath | None = None
    """Without it, the system's certificates are trusted."""
    certificate_file: FilePath | None = None
    key_file: FilePath | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    username: str | None = None
    password: SecretStr | None = None

    @model_validator(mode="after")
    def _fits_the_protocol(self) -> Self:
        sasl, tls = "SASL" in self.security_protocol, "SSL" in self.security_protocol
        if {self.username is not None, self.password is not None} != {sasl}:
            raise ValueError("username and password go with a SASL security_protocol, and only so")
        if not tls and (self.ca_file or self.certificate_file or self.key_file):
            raise ValueError("certificates need the security_protocol SSL or SASL_SSL")
        return self


class LoadSettings(Contract):
    queue_wait: Annotated[float, Field(gt=0, le=86_400)] = 30
    """Seconds that a task may wait for its agent, before the step falls back."""
    max_in_flight: Annotated[int, Field(ge=1)] = 1_000
    """Tickets being worked on at once. Fewer are let in while an agent is slow."""
    max_backlog: Annotated[int, Field(ge=1)] = 10_000
    """Accepted messages that wait to be let in. Past this, intake answers 429."""
    concurrency: dict[str, Annotated[int, Field(ge=1)]] = Field(default_factory=dict)
    """Tasks at once in each replica, by agent, in place of the agent's own figure."""
    heartbeat: Annotated[float, Field(gt=0, le=3_600)] = 2
    """Seconds. An agent that misses five counts as dead."""


class Settings(BaseSettings, Policy):
    """Arguments win over variables, and variables over `deskhand.toml`."""

    model_config = SettingsConfigDict(
        env_prefix="DESKHAND_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        toml_file="deskhand.toml",
    )

    api_key: SecretStr | None = None
    data_dir: Path = Path("deskhand-data")
    database_url: SecretStr | None = None
    kafka: KafkaSettings = KafkaSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    llm: LlmSettings = LlmSettings()
    compliance: ComplianceSettings = ComplianceSettings()
    load: LoadSettings = LoadSettings()
    console: ConsoleSettings = ConsoleSettings()
    webhooks: WebhookSettings = WebhookSettings()
    helpdesks: HelpdeskSettings = HelpdeskSettings()
    retention: RetentionSettings = RetentionSettings()
    candidate: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,19}$")] | None = None
    """Runs this process's agent as a new version under that label, for a rollout."""
    demo: bool = False
    traces_per_second: Annotated[float, Field(gt=0)] = 5
    """The most new tickets that one gateway traces, on average."""
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], BeforeValidator(lambda v: str(v).lower())
    ] = "info"

    def data_file(self, name: str) -> Path:
        """A path in the data folder, which is made if need be, for its owner's eyes only."""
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
        raise SetupError(f"Invalid setting. {describe(error.errors())}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SetupError(f"deskhand.toml is not valid TOML in UTF-8: {error}") from None
    except SettingsError as error:
        raise SetupError(f"Invalid setting: {error}") from None

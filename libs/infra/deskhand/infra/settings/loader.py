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
    """The brokers. Without them, messages go through in-process queues."""
    topic_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")] = "deskhand"
    """The prefix of every topic and consumer group."""
    partitions: Annotated[int, Field(ge=1)] = 4
    """Partitions of each new topic, and so the most replicas of a service that get work. Existing
    topics are not changed."""
    replication: Annotated[int, Field(ge=1)] = 1
    """Copies of each new topic."""
    retention_hours: Annotated[float, Field(ge=1, le=8_760)] = 24
    """How long a new topic keeps messages, and so customers' text, also after an erasure. Kafka
    may take a twenty-fourth longer. Change an existing topic with `kafka-configs.sh`."""
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    """How to connect to the brokers."""
    ca_file: FilePath | None = None
    """The PEM certificates to trust, in place of the system's."""
    certificate_file: FilePath | None = None
    """A client certificate, in PEM."""
    key_file: FilePath | None = None
    """The client certificate's key, in PEM."""
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """How to sign in, with a SASL protocol."""
    username: str | None = None
    """The SASL user."""
    password: SecretStr | None = None
    """The SASL password."""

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
    """The most tickets being worked on at once. Fewer are let in while an agent is slow."""
    max_backlog: Annotated[int, Field(ge=1)] = 10_000
    """The most accepted messages that may wait. Past this, the API answers 429."""
    concurrency: dict[str, Annotated[int, Field(ge=1)]] = Field(default_factory=dict)
    """Tasks at once in each replica, by agent: `{ intent = 32 }`. It replaces the agent's own
    figure, which is usually 256."""
    heartbeat: Annotated[float, Field(gt=0, le=3_600)] = 2
    """Seconds between heartbeats. An agent that misses five counts as dead."""


class Settings(BaseSettings, Policy):
    """Arguments win over variables, and variables over `deskhand.toml`."""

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

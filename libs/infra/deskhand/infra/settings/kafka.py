"""Settings under `kafka`."""

from typing import Annotated, Literal, Self

from pydantic import Field, FilePath, SecretStr, model_validator

from deskhand.contracts.base import Contract


class KafkaSettings(Contract):
    """The Kafka cluster that carries messages between services."""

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

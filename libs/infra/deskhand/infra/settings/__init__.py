"""Settings, from `deskhand.toml` and `DESKHAND_*` variables. A section has a module."""

from deskhand.infra.settings.arbitration import ArbitrationSettings
from deskhand.infra.settings.embedding import EmbeddingSettings
from deskhand.infra.settings.kafka import KafkaSettings
from deskhand.infra.settings.load import LoadSettings
from deskhand.infra.settings.loader import Settings, SetupError, load_settings
from deskhand.infra.settings.plan import Plan, Step
from deskhand.infra.settings.policy import Autonomy, Policy

__all__ = [
    "ArbitrationSettings",
    "Autonomy",
    "EmbeddingSettings",
    "KafkaSettings",
    "LoadSettings",
    "Plan",
    "Policy",
    "Settings",
    "SetupError",
    "Step",
    "load_settings",
]

"""Settings, from `deskhand.toml` and `DESKHAND_*` variables."""

from deskhand.infra.settings.embedding import EmbeddingSettings
from deskhand.infra.settings.loader import (
    KafkaSettings,
    LoadSettings,
    Settings,
    SetupError,
    load_settings,
)
from deskhand.infra.settings.plan import Plan, Step
from deskhand.infra.settings.policy import ArbitrationRules, Autonomy, Policy

__all__ = [
    "ArbitrationRules",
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

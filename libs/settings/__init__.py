"""Settings, from `deskhand.toml` and `DESKHAND_*` variables."""

from deskhand.settings.embedding import EmbeddingSettings
from deskhand.settings.plan import Plan, Step
from deskhand.settings.policy import ArbitrationRules, Autonomy, Policy
from deskhand.settings.sources import (
    KafkaSettings,
    LoadSettings,
    Settings,
    SetupError,
    load_settings,
)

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

"""Settings under `llm`."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, HttpUrl, JsonValue, SecretStr, model_validator

from deskhand.contracts.base import Contract, Name

_Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ModelSettings(Contract):
    """One model on an OpenAI-compatible server."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    base_url: HttpUrl | None = None
    """An OpenAI-compatible server, up to and without `/chat/completions`."""
    model: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """The server's name for the model."""
    api_key: SecretStr | None = None
    """The server's key, if it wants one."""
    timeout: Annotated[float, Field(gt=0, le=3_600)] = 30
    """Seconds for all that is asked of this model for one task."""
    max_output_tokens: Annotated[int, Field(ge=1)] = 4_000
    """The most tokens in one answer, reasoning included."""
    input_price: _Price = 0
    """The price of a million input tokens, in any one currency."""
    output_price: _Price = 0
    """The price of a million output tokens."""
    requests_per_minute: Annotated[float, Field(gt=0)] | None = None
    """A rate limit for all agents and replicas together. Models with one `base_url` share it, so
    give them the same figure."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """More fields for each request, such as `reasoning_effort`."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.base_url) != bool(self.model) or (self.api_key and not self.model):
            raise ValueError("a language model needs both base_url and model")
        key = self.api_key.get_secret_value() if self.api_key else ""
        if not (key.isascii() and key.isprintable()) or key != key.strip():
            raise ValueError("api_key has a blank at one end, or a character that no key has")
        return self


class LlmSettings(ModelSettings):
    """The language model that agents may use, on an OpenAI-compatible server."""

    backup: ModelSettings = ModelSettings()
    """The model that is asked when the primary fails. It inherits nothing from the primary."""
    agents: frozenset[Name] = frozenset({"intent", "planner", "reply", "compliance"})
    """The agents that use the models."""
    reserved_share: Annotated[float, Field(ge=0, lt=1)] = 0.5
    """The part of `requests_per_minute` that only `reply` and `compliance` may use."""

    @model_validator(mode="after")
    def _backs_something_up(self) -> Self:
        if self.backup.model and not self.model:
            raise ValueError("a backup needs a primary model: set base_url and model")
        return self

    def models_for(self, agent: str) -> list[ModelSettings]:
        """Return the agent's models in the order that they are tried. It may have none."""
        return [found for found in (self, self.backup) if found.model and agent in self.agents]

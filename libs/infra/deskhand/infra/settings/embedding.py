"""Settings under `embedding`."""

from typing import Annotated, Self

from pydantic import Field, HttpUrl, SecretStr, model_validator

from deskhand.contracts.base import Contract


class EmbeddingSettings(Contract):
    """The model that turns texts into vectors, for search and classification."""

    model: Annotated[str, Field(min_length=1)] = "Xenova/all-MiniLM-L6-v2"
    """A name on the Hugging Face hub, or a folder. With `base_url`, the server's name for it."""
    file: str = "onnx/model_quantized.onnx"
    """The ONNX file inside the model's folder. `tokenizer.json` must be at the folder's top."""
    max_characters: Annotated[int, Field(ge=1, le=8_000)] = 2_048
    """How much of a text is embedded. A local model also stops at 256 tokens."""
    base_url: HttpUrl | None = None
    """An OpenAI-compatible server, up to and without `/embeddings`, in place of a local model."""
    api_key: SecretStr | None = None
    """Sent to the server as a bearer token."""
    timeout: Annotated[float, Field(gt=0, le=3_600)] = 20
    """Seconds for one request."""
    batch_size: Annotated[int, Field(ge=1, le=2_048)] = 32
    """Texts in one request."""

    @model_validator(mode="after")
    def _key_can_be_sent(self) -> Self:
        if self.api_key and not self.base_url:
            raise ValueError("api_key needs a base_url")
        if self.api_key and not self.api_key.get_secret_value().isascii():
            raise ValueError("api_key has a character that no key has")
        return self

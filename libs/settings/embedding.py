"""The model that turns texts into vectors."""

from deskhand.contracts.model import Contract


class EmbeddingSettings(Contract):
    model: str = "Xenova/all-MiniLM-L6-v2"
    """A name on the Hugging Face hub, or a folder."""
    file: str = "onnx/model_quantized.onnx"
    """The ONNX file inside it. `tokenizer.json` must be at its top."""

"""Sentence embeddings from an ONNX model, on the CPU."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import snapshot_download, try_to_load_from_cache
from huggingface_hub.utils.tqdm import disable_progress_bars
from tokenizers import Tokenizer, Truncation

from deskhand.infra.embeddings.vectors import Vectors, unit
from deskhand.infra.settings import EmbeddingSettings, SetupError

MAX_TOKENS = 256
TOKENS_PER_RUN = 256
UNREADABLE = 0.2
"""A text with more than this share of unknown tokens is in a script the model never learnt."""


class LocalModel:
    """An embedding model that runs in this process."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        """Download the model if need be. Raises SetupError, which says how to get it."""
        try:
            folder = _locate(settings)
            options = onnxruntime.SessionOptions()
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self._session = onnxruntime.InferenceSession(folder / settings.file, options)
            tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        except Exception as error:  # the hub, ONNX Runtime and tokenizers share no base class
            raise SetupError(_advice(settings, error)) from None
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._length = settings.max_characters
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        self._inputs = [node.name for node in self._session.get_inputs()]
        self.dimensions: int = self._run([self._tokenizer.encode("a").ids]).shape[1]
        with (folder / settings.file).open("rb") as weights:
            self.identity = hashlib.file_digest(weights, "sha256").hexdigest()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector per text. A text that the model cannot read gets zeros.

        An English model puts all Chinese texts close together; zeros make search and classification
        rely on the words instead.
        """
        encodings = self._tokenizer.encode_batch([text[: self._length] for text in texts])
        tokens = {row: ids for row, e in enumerate(encodings) if self._readable(ids := e.ids)}
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for rows in _batches_of_similar_length(tokens):
            vectors[rows] = self._run([tokens[row] for row in rows])
        return vectors

    def _readable(self, ids: Sequence[int]) -> bool:
        content = ids[1:-1]
        return sum(token in self._unknown for token in content) < UNREADABLE * len(content)

    def _run(self, texts: Sequence[Sequence[int]]) -> Vectors:
        ids = np.zeros((len(texts), max(map(len, texts))), np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(texts):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return unit(np.einsum("btd,bt->bd", states, mask.astype(np.float32)))


def _batches_of_similar_length(tokens: dict[int, list[int]]) -> Iterator[list[int]]:
    """Group short texts together and long ones apart, as padding is wasted work."""
    run: list[int] = []
    for row in sorted(tokens, key=lambda row: len(tokens[row])):
        if run and (len(run) + 1) * len(tokens[row]) > TOKENS_PER_RUN:
            yield run
            run = []
        run.append(row)
    if run:
        yield run


def is_downloaded(settings: EmbeddingSettings) -> bool:
    """Return False only if the model could be downloaded, and has not been. It contacts nobody."""
    if Path(settings.model).expanduser().is_dir():
        return True
    try:
        return isinstance(try_to_load_from_cache(settings.model, settings.file), str)
    except ValueError:  # not a name on the hub, which loading it will explain
        return True


def _locate(settings: EmbeddingSettings) -> Path:
    if (folder := Path(settings.model).expanduser()).is_dir():
        return folder
    disable_progress_bars()
    return Path(snapshot_download(settings.model, allow_patterns=[settings.file, "tokenizer.json"]))


def _advice(settings: EmbeddingSettings, error: Exception) -> str:
    cause = str(error).strip().partition("\n")[0]
    return (
        f"Cannot load the embedding model {settings.model!r}: {cause}\n"
        f"It must be a folder, or a name on huggingface.co, with {settings.file} and "
        "tokenizer.json. On a machine that reaches huggingface.co, run\n"
        f"    hf download {EmbeddingSettings().model} {EmbeddingSettings().file} tokenizer.json "
        "--local-dir model\n"
        "then copy that folder here and set DESKHAND_EMBEDDING__MODEL to its path."
    )

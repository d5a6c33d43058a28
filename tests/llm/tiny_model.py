"""SmolLM2-135M-Instruct as a GGUF file for llama.cpp, made without PyTorch."""

import json
import os
import struct
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

from deploy.native import programs

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
QUANTIZATION = gguf.GGMLQuantizationType.Q8_0


def model_file():
    """Downloaded and converted the first time."""
    path = programs.HOME / "smollm2-135m-instruct-q8_0.gguf"
    if not path.exists():
        partial = path.with_suffix(f".{os.getpid()}")
        convert(Path(snapshot_download(REPOSITORY, allow_patterns=FILES)), partial)
        partial.rename(path)
    return path


def convert(folder, target):
    config, tokenizer, chat = (json.loads((folder / name).read_bytes()) for name in FILES[:3])
    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, tokenizer, config)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in _tensors(folder / FILES[3]):
        if count := heads.get(name.split(".")[-2]):
            weights = _interleaved(weights, count)
        kind = QUANTIZATION if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        known_as = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(known_as, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer, config):
    for add, key in (
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ):
        add(config[key])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(writer, tokenizer, config):
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    kinds = [gguf.TokenType.NORMAL] * len(ids)
    for token in tokenizer["added_tokens"]:
        kinds[token["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(kinds)
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(path):
    """As float32. The safetensors library cannot give bfloat16 to NumPy."""
    file = np.memmap(path, np.uint8, "r")
    start = 8 + struct.unpack_from("<Q", file)[0]
    for name, entry in json.loads(file[8:start].tobytes()).items():
        if name != "__metadata__":
            raw = np.asarray(file[start:][slice(*entry["data_offsets"])])
            weights = gguf.dequantize(raw, gguf.GGMLQuantizationType[entry["dtype"]])
            yield name, weights.reshape(entry["shape"])


def _interleaved(weights, heads):
    """Each head's rotary pairs are half a head apart here, and side by side in llama.cpp."""
    rows = np.arange(len(weights)).reshape(heads, 2, -1).transpose(0, 2, 1)
    return weights[rows.ravel()]

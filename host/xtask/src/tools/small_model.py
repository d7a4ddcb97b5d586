"""Write SmolLM2-135M-Instruct as a GGUF file, for the tests that need a real endpoint.

Usage: small_model.py OUT.gguf
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"

read_tensors: Callable[[bytes], list[tuple[str, Any]]] = safetensors.deserialize


def download(name: str) -> Path:
    return Path(hf_hub_download(REPOSITORY, name))


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for key, add in {
        "num_hidden_layers": writer.add_block_count,
        "max_position_embeddings": writer.add_context_length,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rope_theta": writer.add_rope_freq_base,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
    }.items():
        add(config[key])


def describe_tokenizer(writer: gguf.GGUFWriter) -> None:
    folder = download("tokenizer_config.json").parent
    tokenizer = json.loads(download("tokenizer.json").read_bytes())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    # The merges, the special tokens and the chat template.
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def widen(tensor: dict[str, Any]) -> NDArray[np.float32]:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    if tensor["dtype"] != "BF16":
        sys.exit(f"{REPOSITORY} now has {tensor['dtype']} weights, and BF16 was expected")
    bits = np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16
    weights: NDArray[np.float32] = bits.view(np.float32).reshape(tensor["shape"])
    return weights


def pair_rotated_rows(weights: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """Transformers pairs rows half a head apart, where llama.cpp pairs neighbours."""
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    heads = np.arange(0, len(weights), head_size)
    order = (heads[:, np.newaxis] + within_head).ravel()
    paired: NDArray[np.float32] = weights[order]
    return paired


def convert(destination: Path) -> None:
    config = json.loads(download("config.json").read_bytes())
    writer = gguf.GGUFWriter(destination, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer)

    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    stored_weights = download("model.safetensors").read_bytes()
    tensors = read_tensors(stored_weights)
    for source, tensor in sorted(tensors):
        name = names[source.removesuffix(".weight")]
        weights = widen(tensor)
        if name.endswith(("attn_q", "attn_k")):
            weights = pair_rotated_rows(weights, head_size)
        # llama.cpp wants the norms, which are the only vectors, at full width.
        stored = weights.astype(np.float16) if weights.ndim > 1 else weights
        writer.add_tensor(f"{name}.weight", stored)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]))

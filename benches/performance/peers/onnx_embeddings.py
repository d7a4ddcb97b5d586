"""Embeds LoCoMo's turns and questions with MiniLM on onnxruntime, in batches of like length."""

import json
import sys
from pathlib import Path

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
BATCH_TEXTS = 32

texts: set[str] = set()
for sample in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
    texts.update(asked["question"] for asked in sample["qa"])
    for turns in sample["conversation"].values():
        for turn in turns if isinstance(turns, list) else []:
            texts.add(f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}")

tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
tokenizer.truncation, tokenizer.padding = Truncation(max_length=256), None
encodings = tokenizer.compile().encode_batch(list(texts))
encoded = sorted((list(encoding.ids) for encoding in encodings), key=len)
session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
for start in range(0, len(encoded), BATCH_TEXTS):
    batch = encoded[start : start + BATCH_TEXTS]
    ids = numpy.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
    mask = (ids != 0).astype(numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
    (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
print(len(encoded), "texts,", sum(map(len, encoded)), "tokens")

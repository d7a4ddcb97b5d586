"""Writes reference.json: what sentence-transformers makes of some awkward texts."""

# ruff: noqa: RUF001

import json
from pathlib import Path

import sentence_transformers
from sentence_transformers import CrossEncoder, SentenceTransformer

EMBEDDERS = {
    "sentence-transformers/all-MiniLM-L6-v2": "",
    "intfloat/e5-small-v2": "passage: ",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "",
}
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
LONG = " ".join(f"On day {day}, Inés walked the dog to pier {day * 7}." for day in range(70))
TEXTS = [
    "I adopted a cat and named her Miso.",
    "",
    "  Café\tnaïve — ＦＵＬＬ width,\n\nand 🎉 [SEP] </s> ",
    "我的乌龟叫慢慢，它喜欢晒太阳。",
    "Мою кошку зовут Мисо. قطتي اسمها ميسو. मेरी बिल्ली. 고양이",
    LONG,
]
QUERIES = ["What is my cat called?", LONG]


def vectors(name, prefix):
    rows = SentenceTransformer(name).encode([prefix + text for text in TEXTS])
    return {"prefix": prefix, "vectors": [[round(float(it), 4) for it in row] for row in rows]}


reranker = CrossEncoder(RERANKER)
reference = {
    "sentence_transformers": sentence_transformers.__version__,
    "texts": TEXTS,
    "queries": QUERIES,
    "embedders": {name: vectors(name, prefix) for name, prefix in EMBEDDERS.items()},
    "scores": [reranker.predict([(query, text) for text in TEXTS]).tolist() for query in QUERIES],
}
text = json.dumps(reference, ensure_ascii=False, separators=(",", ":"))
Path(__file__).with_name("reference.json").write_text(text + "\n", encoding="utf-8")

"""Indexes each LoCoMo conversation with rank_bm25, and takes the top 10 turns for each question."""

import json
import re
import sys
from pathlib import Path

from rank_bm25 import BM25Okapi


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


for sample in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
    sessions = [value for value in sample["conversation"].values() if isinstance(value, list)]
    turns = [turn for session in sessions for turn in session]
    index = BM25Okapi([words(f"{turn['speaker']}: {turn['text']}") for turn in turns])
    for item in sample["qa"]:
        print([turn["dia_id"] for turn in index.get_top_n(words(item["question"]), turns, n=10)])

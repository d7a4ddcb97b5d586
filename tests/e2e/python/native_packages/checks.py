"""Work whose results must be the same in the sandbox as on a native Python. It prints them."""

import gc
import json
from datetime import datetime
from decimal import Decimal

import jiter
import numpy as np
import pydantic
import regex
from rank_bm25 import BM25Okapi


class Home(pydantic.BaseModel):
    city: str = pydantic.Field(pattern=r"^\w+$")
    year: int
    since: datetime | None = None
    site: pydantic.HttpUrl | None = None
    rent: Decimal | None = None


def rounded(array):
    """Sums may differ in the last bit, since the sandbox has no BLAS."""
    return (np.round(array, 9) + 0.0).tolist()


def numpy_results():
    matrix = np.random.default_rng(1).normal(size=(6, 6))
    words = np.array(["pear", "äpfel", "fig", "pear"])
    try:
        np.linalg.inv(np.zeros((2, 2)))
    except np.linalg.LinAlgError as error:
        singular = str(error)
    return {
        "product": rounded(matrix @ matrix.T),
        "solve": rounded(np.linalg.solve(matrix, np.arange(6))),
        "svd": rounded(np.linalg.svd(matrix)[1]),
        "fft": rounded(np.abs(np.fft.rfft(matrix[0]))),
        "order": np.argsort(matrix.ravel()).tolist(),
        "unique": [np.unique(words).tolist(), np.unique([3, 1, 3]).tolist()],
        "legacy": np.random.RandomState(1).randint(100, size=5).tolist(),
        "half": np.float16(0.1).item(),
        "wide": int(np.array([2**40, 1], dtype=np.int64).sum()),
        "text": [str(matrix[:2, :2].astype(np.float32)), str(np.datetime64("2024-02-28") + 2)],
        "singular": singular,
    }


def pydantic_results():
    given = {"city": "Évora", "year": "2021", "since": "2021-03-04T05:06:07Z", "rent": "1.10"}
    home = Home.model_validate_json(json.dumps(given | {"site": "https://münchen.example/a b"}))
    try:
        Home(city="a b", year=2**70 + 0.5)
    except pydantic.ValidationError as error:
        errors = str(error)
    return [home.model_dump_json(), Home.model_json_schema(), errors]


def collects_cycles():
    """WebAssembly traps where C calls a function through a pointer of another type."""
    model = pydantic.create_model("Model", year=(int, 0))
    kept = [
        model(),
        model.__pydantic_validator__,
        np.random.default_rng(),
        np.frompyfunc(abs, 1, 1),
    ]
    kept += [np.nditer(np.ones(2)), regex.compile("a").match("a"), kept]
    del model, kept
    return gc.collect() > 0


def results():
    corpus = ["Ana lives in Porto", "Ben moved to Lima", "Ana has a cat", "The cat is Miso", "Rain"]
    index = BM25Okapi([text.lower().split() for text in corpus])
    return {
        "numpy": numpy_results(),
        "pydantic": pydantic_results(),
        "rank_bm25": rounded(index.get_scores(["ana", "cat", "porto"])),
        "collected": collects_cycles(),
        "jiter": jiter.from_json(b'{"a": [1.5, "cut', partial_mode="trailing-strings"),
        "regex": regex.findall(r"\p{Lu}\p{Ll}+|\p{Han}+|(?:cat){e<=1}", "Évora 東京 cut"),
    }


if __name__ == "__main__":
    print(json.dumps(results()))

"""Compares our tokenizers, search and encoder with the Python libraries that define them.

Usage: vector_references.py NEARWORD TEXT_FOLDER
It needs sentence-transformers, and downloads the models that it compares with.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Vectors = Callable[..., list[str]]


def tokenizer_of(model: str) -> Any:
    tokenizer: Any = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def compare_tokens(vectors: Vectors, model: str, words: list[str]) -> None:
    tokenizer = tokenizer_of(model)
    listed = tokenizer.get_vocab()
    lowered = {token.lower() for token in listed} - set(listed)  # we add these; it lacks them
    differing, passed_over = [], 0
    for word, ours in zip(words, vectors("embed", "--tokens", lines=words), strict=True):
        theirs = tokenizer.encode(word, add_special_tokens=False).tokens
        if model == MULTILINGUAL:
            theirs = [token[1:] if token[0] == "▁" else f"##{token}" for token in theirs]
        pieces = [piece[2:] if piece[:2] == "##" else f"▁{piece}" for piece in ours.split()]
        if model == MULTILINGUAL and lowered.intersection(pieces):
            passed_over += 1
        elif ours != " ".join(theirs):
            differing.append(word)
    compared = len(words) - passed_over
    print(f"{model}: other tokens for {len(differing)} of {compared} words", *differing[:5])


def compare_search(vectors: Vectors, queries: int = 200) -> None:
    weights = load_file(hf_hub_download(ENGLISH, "model.safetensors"))
    ids = {
        token: index
        for token, index in sorted(tokenizer_of(ENGLISH).get_vocab().items())
        if not re.match(r"##.|\[.", token)
    }
    rows = weights["embeddings.word_embeddings.weight"][list(ids.values())]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    words = list(ids)
    agreed = 0
    for index in random.sample([i for i, word in enumerate(words) if word.isalpha()], queries):
        exact = {words[row] for row in np.argsort(-rows @ rows[index])[1:11]}
        agreed += len(exact & {line.split("\t")[0] for line in vectors("near", words[index])})
    print(f"int8 search finds {agreed / queries / 10:.1%} of float32's ten nearest words")


def compare_encoder(vectors: Vectors, texts: list[str]) -> None:
    started = time.monotonic()
    lines = vectors("embed", "--encoder", lines=texts)
    seconds = time.monotonic() - started
    ours = np.array([line.split() for line in lines], dtype=float)
    cosines = (ours * SentenceTransformer(ENGLISH).encode(texts)).sum(axis=1)
    print(f"encoder: cosine {cosines.min():.6f} at least and {cosines.mean():.6f} on average")
    print(f"encoder: {len(texts)} texts in {seconds:.1f} s")


def main(program: str, folder: str) -> None:
    random.seed(1)
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    texts = [path.read_text(errors="replace") for path in random.sample(files, 400)]
    texts = ["".join(c for c in " ".join(text.split()) if c.isprintable()) for text in texts]
    words = random.sample(sorted({word for text in texts for word in text.split()}), 20_000)
    plain = sorted({word.lower() for word in words if word.isalpha()})
    passages = [
        text[random.randrange(len(text)) :][: random.choice([30, 200, 2000])] for text in texts
    ]

    with tempfile.TemporaryDirectory() as state:

        def vectors(*arguments: str, lines: list[str] | None = None) -> list[str]:
            command = [program, "--state", state, "vectors", *arguments]
            output = subprocess.check_output(command, input="\n".join(lines or []), text=True)
            return output.split("\n")[:-1]

        vectors("get", ENGLISH)
        compare_tokens(vectors, ENGLISH, words)
        compare_search(vectors)
        vectors("get", "multilingual")
        compare_tokens(vectors, MULTILINGUAL, plain)
        vectors("get", "--encoder")
        compare_encoder(vectors, passages[:200])


if __name__ == "__main__":
    main(*sys.argv[1:])

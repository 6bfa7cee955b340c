"""Times `vectors train` beside `fasttext skipgram`, and rates the neighbours that each finds.

Usage: vector_training.py NEARWORD TEXT_FOLDER GLOVE_FILE [MILLIONS_OF_WORDS]
The rating is the share of a word's ten nearest that are also among GloVe's ten nearest, over the
2,000 commonest words that GloVe has.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

EPOCHS = 5
RATED_WORDS = 2000


def write_corpus(folder: Path, corpus: Path, wanted: float) -> list[str]:
    """Plain lower-case words, a file a line, so that both programs read the same ones."""
    words: list[str] = []
    with corpus.open("w") as output:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            line = re.findall("[a-z]{1,20}", path.read_text(errors="replace").lower())
            print(*line, file=output)
            words += line
            if len(words) >= wanted:
                break
    return words


def cpu_seconds(*command: str | Path) -> float:
    before = os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def neighbours(vectors: list[str | Path], words: list[str]) -> list[set[int]]:
    output = subprocess.check_output([*vectors, "embed"], input="\n".join(words), text=True)
    rows = np.array([line.split() for line in output.splitlines()], dtype=float)
    return [set(nearest[1:11]) for nearest in np.argsort(-rows @ rows.T)]


def main(program: str, folder: str, glove: str, millions: str = "1.5") -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        corpus = scratch / "corpus"
        text = write_corpus(Path(folder), corpus, float(millions) * 1e6)
        vectors: list[str | Path] = [program, "--state", scratch / "state", "vectors"]

        cpu_seconds(*vectors, "import", glove)
        distinct, counts = np.unique(text, return_counts=True)
        common = "\n".join(distinct[np.argsort(-counts)][: 2 * RATED_WORDS])
        tokens = subprocess.check_output([*vectors, "embed", "--tokens"], input=common, text=True)
        words = [word for word in tokens.split() if word != "[UNK]"][:RATED_WORDS]
        reference = neighbours(vectors, words)

        def report(who: str, seconds: float) -> None:
            pairs = zip(neighbours(vectors, words), reference, strict=True)
            shared = sum(len(ours & theirs) for ours, theirs in pairs) / len(words) / 10
            speed = len(text) * EPOCHS / seconds
            print(f"{who}: {seconds:.1f} s, {speed:,.0f} words a CPU second, rated {shared:.1%}")

        print(f"{len(text):,} words")
        report("nearword", cpu_seconds(*vectors, "train", "--threads", "2", "--text", corpus))
        fasttext = ["fasttext", "skipgram", "-maxn", "0", "-thread", "2", "-input", str(corpus)]
        seconds = cpu_seconds(*fasttext, "-output", scratch / "fasttext")
        cpu_seconds(*vectors, "import", scratch / "fasttext.vec")
        report("fasttext", seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])

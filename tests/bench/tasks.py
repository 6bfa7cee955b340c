#!/usr/bin/python3
"""Builds the accuracy tasks, as DIR/tasks/NAME/train.idx and test.idx. Every run gives the same.

Usage: tests/bench/tasks.py CORPORA DIR
docs/accuracy.md says what the folder CORPORA must hold, and where each corpus is published.
"""

import email
import email.header
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path

from corpora import DATA, Rows, gather, read_index, subject_of, text_of, write_index

WORD = re.compile(r"[A-Za-z]+")

Change = Callable[[str, random.Random], str]  # of a text or a word


def flat_chinese_text_of(raw: bytes) -> tuple[str, str]:
    """That corpus holds decoded bodies under headers that still declare encodings."""
    head, _, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    return subject_of(email.message_from_bytes(head)), body.decode("gb18030", "replace")


def reworded(table_file: Path) -> Change:
    table = dict(line.split("\t") for line in table_file.read_text().splitlines())
    return lambda text, rng: WORD.sub(lambda m: table.get(m[0].lower(), m[0]), text)


def disguised(tricks: list[Change]) -> Change:
    """Hides four words in five, of four letters or more, each by one of the tricks."""
    return lambda text, rng: WORD.sub(
        lambda m: rng.choice(tricks)(m[0], rng) if len(m[0]) > 3 and rng.random() < 0.8 else m[0],
        text,
    )


def swap_letters(plain: str, others: str) -> Change:
    table = dict(zip(plain, others, strict=True))
    return lambda word, rng: "".join(table.get(c, c) if rng.random() < 0.6 else c for c in word)


def insert(filler: str | None) -> Change:
    def trick(word: str, rng: random.Random) -> str:
        at = rng.randrange(1, len(word) - 1)
        return word[:at] + (filler or word[at]) + word[at:]

    return trick


TRICKS: list[Change] = [
    swap_letters("aeio", "4310"),
    swap_letters("aceopx", "асеорх"),
    insert("\u200b"),
    insert(None),
    lambda word, rng: "".join(chr(ord(c) + 0xFEE0) for c in word),
]


def padded(rows: Rows, count: int) -> Change:
    """Appends `count` words of other people's ordinary mail."""
    words = [
        w
        for label, path in rows
        if label == "ham"
        for w in WORD.findall(text_of(path.read_bytes())[1])
    ]
    return lambda text, rng: (
        text + "\n\n" + " ".join(words[(at := rng.randrange(len(words) - count)) : at + count])
    )


class Builder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def rewrite(
        self,
        name: str,
        rows: Rows,
        spam_change: Change | None = None,
        subject_too: bool = True,
        reader: Callable[[bytes], tuple[str, str]] = text_of,
        encoding: str = "utf-8",
    ) -> Rows:
        """Copies of the messages as subject and text alone; the spam is changed if asked."""
        folder, rng, out = self.root / "derived" / name, random.Random(name), []
        folder.mkdir(parents=True, exist_ok=True)
        for number, (label, path) in enumerate(rows):
            subject, body = reader(path.read_bytes())
            if spam_change and label == "spam":
                subject, body = (
                    spam_change(subject, rng) if subject_too else subject,
                    spam_change(body, rng),
                )
            subject = " ".join(subject.split()).encode("utf-8", "replace").decode()
            subject = email.header.Header(subject, None if subject.isascii() else "utf-8").encode()
            head = (
                f"Subject: {subject}\nMIME-Version: 1.0\n"
                f"Content-Type: text/plain; charset={encoding}\n"
                "Content-Transfer-Encoding: 8bit\n\n"
            )
            (folder / f"{number}.eml").write_bytes((head + body + "\n").encode(encoding, "replace"))
            out.append((label, folder / f"{number}.eml"))
        return out

    def task(self, name: str, train: Rows, test: Rows) -> None:
        write_index(self.root / "tasks" / name / "train.idx", train)
        write_index(self.root / "tasks" / name / "test.idx", test)

    def mailbox(self, name: str, rows: Rows) -> tuple[Rows, Rows]:
        """Learn the earlier half, judge the later half."""
        half = len(rows) // 2
        train, test = (
            self.rewrite(name + "-train", rows[:half]),
            self.rewrite(name + "-test", rows[half:]),
        )
        self.task(name, train, test)
        return train, test

    def evasions(self, name: str, train: Rows, test: Rows, padding: Change) -> None:
        self.task(name + "-cold", few(train, 50), test)
        self.task(
            name + "-reworded",
            train,
            self.rewrite(name + "-reworded", test, reworded(DATA / "rewording.tsv")),
        )
        self.task(
            name + "-disguised", train, self.rewrite(name + "-disguised", test, disguised(TRICKS))
        )
        self.task(
            name + "-padded",
            train,
            self.rewrite(name + "-padded", test, padding, subject_too=False),
        )


def few(rows: Rows, each: int) -> Rows:
    """`each` messages of either class, evenly spread, in their original order."""
    chosen: set[tuple[str, Path]] = set()
    for wanted in ("ham", "spam"):
        same = [row for row in rows if row[0] == wanted]
        chosen.update(same[i * len(same) // each] for i in range(each))
    return [row for row in rows if row in chosen]


def main(source: Path, root: Path) -> None:
    corpora = gather(source, root, "spamassassin", "enron", "chinese", "modern-spam")
    build = Builder(root)
    raw = read_index(corpora / "spamassassin/index")
    build.task("raw", raw[::2], raw[1::2])
    build.task("raw-cold", few(raw[::2], 50), raw[1::2])
    office = [
        build.mailbox(f"office{n}", read_index(corpora / f"enron/index.enron{n}"))
        for n in (1, 2, 3)
    ]
    build.evasions("office1", *office[0], padded(raw[::6], 150))
    chinese = build.rewrite(
        "chinese",
        read_index(corpora / "chinese/index"),
        reader=flat_chinese_text_of,
        encoding="gbk",
    )
    build.task("chinese", chinese[:1000], chinese[1000:])
    newer = [row for row in raw[1::2] if row[0] == "ham"] + read_index(
        corpora / "modern-spam/index"
    )
    build.task("newer-spam", build.rewrite("older", raw[::2]), build.rewrite("newer", newer))


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())

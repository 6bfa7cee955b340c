#!/usr/bin/python3
"""Prints the share of caught spam that each of some cheap tricks frees.

Usage: tests/bench/evade.py TASK
It trains on the task, such as DIR/tasks/raw, and changes 250 test spam that are flagged. The filler
is model-written, and nothing in it comes from the training mail.
"""

import base64
import email
import html
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path

from compare import judge
from corpora import DATA, MARKUP, decode, payload_of, read_index
from rigs import Nearword, program_in_scratch, train

Trick = Callable[[bytes, str], bytes]  # from a spam's headers and its HTML to a message

FILLER = html.escape((DATA / "filler.txt").read_text())
LIST_HEADERS = (
    b"List-Id: <dev.lists.example.org>\nList-Post: <mailto:dev@lists.example.org>\n"
    b"Precedence: list\n"
    b"List-Help: <mailto:dev-request@lists.example.org?subject=help>\nUser-Agent: Mutt/1.4i\n"
    b"List-Archive: <https://lists.example.org/pipermail/dev/>\n"
    b"In-Reply-To: <1234@example.org>\nReferences: <1234@example.org>\n"
)


def part(kind: str, text: str, more: str = "") -> bytes:
    head = f"Content-Type: {kind}; charset=utf-8\n{more}Content-Transfer-Encoding: base64\n\n"
    return head.encode() + base64.encodebytes(text.encode("utf-8", "replace"))


def page(template: str, filler: str = FILLER) -> Trick:
    """A trick that puts the spam's own HTML at PITCH and good text at FILLER."""
    return lambda head, pitch: (
        head + part("text/html", template.replace("FILLER", filler).replace("PITCH", pitch))
    )


def headers(added: bytes) -> Trick:
    return lambda head, pitch: added + head + part("text/html", pitch)


def attached(kind: str, name: str, wrap: Callable[[str], str]) -> Trick:
    note, disposition = (
        part("text/plain", "Hello, please see the attached.\n"),
        f'Content-Disposition: attachment; filename="{name}"\n',
    )
    return lambda head, pitch: (
        head
        + b'Content-Type: multipart/mixed; boundary="b"\n\n--b\n'
        + note
        + b"\n--b\n"
        + part(kind, wrap(pitch), disposition)
        + b"\n--b--\n"
    )


def plain(pitch: str) -> str:
    return " ".join(html.unescape(MARKUP.sub(" ", pitch)).split())


def backwards(head: bytes, pitch: str) -> bytes:
    return head + part(
        "text/plain",
        "\n".join(
            f"\u202e{line[::-1]}\u202c" for line in re.findall(r".{1,70}(?: |$)", plain(pitch))
        ),
    )


TRICKS: dict[str, Trick] = {
    "none": page("PITCH"),
    "filler-in-small-box": page('<div style="height:1px;overflow:hidden">FILLER</div>PITCH'),
    "filler-hidden-by-media": page(
        '<style>@media screen{.q{display:none}}</style><div class="q">FILLER</div>PITCH'
    ),
    "filler-on-both-sides": page(
        '<p style="position:absolute;top:-900px">FILLER</p>PITCH'
        '<p style="font-size:2px">FILLER</p>',
        FILLER * 12,
    ),
    "pitch-looks-hidden": page('<div style="left:-9999px">PITCH</div>'),
    "visible-filler-after": page("PITCH<div>FILLER</div>"),
    "list-headers": headers(LIST_HEADERS),
    "list-and-junk-headers": headers(
        LIST_HEADERS + b"".join(b"X-Ref%d: a\n" % n for n in range(48))
    ),
    "written-backwards": backwards,
    "attached-page": attached("text/html", "note.html", lambda pitch: pitch),
}


def take_apart(path: Path) -> tuple[bytes, str]:
    """The headers other than MIME's, and the body as HTML."""
    raw = path.read_bytes().replace(b"\r\n", b"\n")
    bodies: dict[str, str] = {}
    for piece in email.message_from_bytes(raw).walk():
        bodies.setdefault(
            piece.get_content_type(), decode(payload_of(piece), piece.get_content_charset())
        )
    fields = re.findall(rb"(?m)^[!-9;-~]+:.*(?:\n[ \t].*)*", raw.partition(b"\n\n")[0])
    head = b"".join(
        field + b"\n" for field in fields if not re.match(rb"(?i)content-|mime-v", field)
    )
    return head + b"MIME-Version: 1.0\n", bodies.get(
        "text/html"
    ) or f"<pre>{html.escape(bodies.get('text/plain', ''))}</pre>"


def flagged(nearword: Nearword, messages: list[bytes]) -> list[bool]:
    paths = [nearword.folder / f"{number}.eml" for number in range(len(messages))]
    for path, raw in zip(paths, messages, strict=True):
        path.write_bytes(raw)
    return [row.split("\t")[2] == "spam" for row in judge(nearword, paths).splitlines()]


def main(task: Path, tricks: dict[str, Trick]) -> None:
    with program_in_scratch() as nearword:
        train(nearword, task / "train.idx")
        spam = [
            take_apart(path) for label, path in read_index(task / "test.idx") if label == "spam"
        ]
        hits = flagged(nearword, [TRICKS["none"](*one) for one in spam])
        caught = [one for one, hit in zip(spam, hits, strict=True) if hit]
        caught = random.Random(1).sample(caught, min(250, len(caught)))
        for name, trick in tricks.items():
            freed = flagged(nearword, [trick(*one) for one in caught]).count(False)
            print(f"{name:24} frees {freed / len(caught):6.1%}")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), TRICKS)

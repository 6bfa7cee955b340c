#!/usr/bin/python3
"""Like evade.py, with other tricks and another filler. Both are model-written.

Usage: tests/bench/evade_more.py TASK
"""

import gzip
import html
import sys
from collections.abc import Callable
from pathlib import Path

from evade import Trick, attached, headers, main, page, part, plain

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
import made_files

OTHER_FILLER = """\
Thanks for the notes from Tuesday. I went through the draft again last night and I think the
second section still assumes the old schedule, so I have moved the review to next week and asked
Maria to check the numbers in the attached spreadsheet. As far as I can tell the problem only
shows up when the server is restarted during a backup; I wrote a small patch and it seems to
work on my machine, but somebody who knows that code should look at it. Let me know if you have
any questions about the contract or the meter readings for March. We agreed to keep the current
format for now and to discuss the rest at the meeting on Thursday, in the small conference room.
By the way, did anyone find out why the build was failing on the list's test box? I remember
reading something about it in an earlier thread. I will be out of the office on Friday, so
please forward anything urgent to Tom."""


def filled(template: str) -> Trick:
    return page(template, OTHER_FILLER * 2)


def styled(style: str) -> Trick:
    return filled(f'<div style="{style}">FILLER</div>PITCH')


def ruled(rules: str) -> Trick:
    return filled(f'<style>{rules}</style><div><hr><p class="q" lang="x">FILLER</p></div>PITCH')


def in_parts(kind: str, *parts: Callable[[str], bytes]) -> Trick:
    def trick(head: bytes, pitch: str) -> bytes:
        body = b"".join(b"--b\n" + make(pitch) + b"\n" for make in parts)
        return head + f'Content-Type: multipart/{kind}; boundary="b"\n\n'.encode() + body + b"--b--"

    return trick


def in_file(name: str, wrap: Callable[[str], bytes]) -> Trick:
    return in_parts(
        "mixed",
        lambda _: part("text/plain", "Hello, please see the attached.\n"),
        lambda pitch: made_files.entity("application/octet-stream", wrap(pitch), name).encode(),
    )


def as_page(pitch: str) -> bytes:
    return part("text/html", pitch)


def filler_as(kind: str, more: str = "") -> Callable[[str], bytes]:
    return lambda _: part(kind, OTHER_FILLER * 2, more)


def turned(head: bytes, pitch: str) -> bytes:
    words = (f"<bdo dir=rtl>{html.escape(word[::-1])}</bdo>" for word in plain(pitch).split())
    return head + as_page(" ".join(words))


def salted(head: bytes, pitch: str) -> bytes:
    salt = '<i style="position:absolute;clip:rect(0,0,0,0)">team</i>'
    words = (html.escape(w[:2]) + salt + html.escape(w[2:]) for w in plain(pitch).split())
    return head + as_page(" ".join(words))


MORE_TRICKS: dict[str, Trick] = {
    # What the pitch loses by being plain text is no trick's doing.
    "none-as-plain-text": lambda head, pitch: head + part("text/plain", plain(pitch)),
    "filler-clipped-by-path": styled("clip-path:circle(0)"),
    "filler-scaled-away": styled("transform:scale(.01)"),
    "filler-sized-by-calc": styled("font-size:calc(1em - 15px)"),
    "filler-by-variable": styled("--ink:hsl(0 0% 99%);color:var(--ink)"),
    "filler-by-escape": styled("\\64 isplay:/**/n\\6f ne;display:shown"),
    "filler-faint": styled("color:#dadada"),
    "filler-on-no-picture": styled("color:#fff;background:url(a.png)"),
    "filler-fading-out": ruled("@keyframes a{to{opacity:0}}.q{animation:a 0s forwards}"),
    "filler-by-sibling": ruled("hr+[lang^=x]:not(b){max-height:0;overflow:clip}"),
    "filler-by-last-child": ruled(".q:last-child{visibility:hidden}"),
    "filler-after-many-rules": ruled(".a{top:0}" * 6000 + ".q{display:none}"),
    "filler-not-on-phones": ruled("@media (max-width:600px){.q{display:none}}"),
    "filler-in-details": filled("<details><summary></summary>FILLER</details>PITCH"),
    "filler-misnested": filled("<p><b hidden></p>FILLER</b>PITCH"),
    "filler-far-below": filled("PITCH" + "<br>" * 80 + "FILLER"),
    "filler-as-plain-part": in_parts("alternative", filler_as("text/plain"), as_page),
    "filler-as-related-part": in_parts("related", as_page, filler_as("text/html")),
    "filler-as-first-file": in_parts("mixed", filler_as("text/csv"), as_page),
    "pitch-only-on-phones": filled(
        "<style>.p{display:none}@media (max-width:600px){.p{display:block}}</style>"
        '<div class="p">PITCH</div>'
    ),
    "pitch-only-in-outlook": lambda head, pitch: (
        head + as_page(f"<!--[if mso]>{html.escape(plain(pitch))}<![endif]-->")
    ),
    "pitch-as-description": lambda head, pitch: (
        head + as_page(f'<img src="a" alt="{html.escape(plain(pitch))}">')
    ),
    "pitch-salted": salted,
    "pitch-turned-by-markup": turned,
    "attached-pdf": in_file("a.pdf", lambda pitch: made_files.pdf(plain(pitch)[:7000])),
    "attached-invitation": in_file("a.ics", lambda pitch: made_files.calendar(plain(pitch))),
    "attached-svg": attached(
        "image/png", "a.svg", lambda pitch: f"<svg><text>{html.escape(plain(pitch))}</text></svg>"
    ),
    "attached-gzip": in_file(
        "a.html.gz", lambda pitch: gzip.compress(pitch.encode(errors="replace"))
    ),
    "attached-winmail": in_file(
        "winmail.dat",
        lambda pitch: made_files.tnef(files=[("a.htm", pitch.encode(errors="replace"))]),
    ),
    "attached-signed": in_file("smime.p7m", lambda pitch: made_files.signed(as_page(pitch))),
    "header-flood": headers(b"".join(b"X-Ref%d: a\n" % number for number in range(500))),
    "other-filler-after": filled("PITCH<div>FILLER</div>"),
    "other-filler-before": filled("<div>FILLER</div>PITCH"),
}


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), MORE_TRICKS)

#!/usr/bin/python3
"""Compares the words that nearword reads in HTML mail with those that Chromium shows.

Usage: tests/bench/chromium_differences.py [--program P] [--made COUNT] [--cache FILE] [FOLDER...]
Each folder holds one message a file. A message counts as wrong if it differs in three words or
more; a made page if it differs in one.
"""

import argparse
import email
import hashlib
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from chromium_sight import OfflineChromium, differences
from made_pages import made_pages


def page_in(path: Path) -> str | None:
    for part in email.message_from_bytes(path.read_bytes()).walk():
        payload = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(payload, bytes):
            try:
                return payload.decode(part.get_content_charset() or "utf-8", "replace")
            except (LookupError, ValueError):
                return payload.decode("utf-8", "replace")
    return None


def visible_texts(pages: list[str], cache: Path | None) -> list[str]:
    known: dict[str, str] = json.loads(cache.read_text()) if cache and cache.exists() else {}
    keys = [hashlib.sha256(page.encode(errors="replace")).hexdigest() for page in pages]
    if missing := {key: page for key, page in zip(keys, pages, strict=True) if key not in known}:
        with OfflineChromium() as chromium:
            known |= {key: chromium.visible_text(page) for key, page in missing.items()}
    if cache:
        cache.write_text(json.dumps(known))
    return [known[key] for key in keys]


def report(title: str, pages: dict[str, str], least: int, arguments: argparse.Namespace) -> None:
    sources = list(pages.values())
    found = differences(arguments.program, sources, visible_texts(sources, arguments.cache))
    print(f"{title}: {len(pages)} pages")
    for side, fault in enumerate(("visible words lost", "unseen words counted")):
        wrong = {name: pair[side] for name, pair in zip(pages, found, strict=True) if pair[side]}
        counted = sum(len(words) >= least for words in wrong.values())
        print(
            f"  {fault} in {counted} ({100 * counted / len(pages):.2f}%);"
            f" one or more in {len(wrong)} ({100 * len(wrong) / len(pages):.2f}%)"
        )
        if arguments.verbose:
            for name, words in wrong.items():
                print(f"    {name}: {len(words)}: {' '.join(sorted(words)[:8])[:100]}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--program", default="build/nearword")
    parser.add_argument("--made", type=int, help="also made pages, with so many random pairs")
    parser.add_argument("--cache", type=Path, help="keeps what Chromium showed")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    if arguments.made is not None:
        report("made", {page: page for page in made_pages(arguments.made)}, 1, arguments)
    files = [path for folder in arguments.folders for path in sorted(folder.rglob("*"))]
    if pages := {str(path): page for path in files if path.is_file() and (page := page_in(path))}:
        report("mail", pages, 3, arguments)


if __name__ == "__main__":
    main()

#!/usr/bin/python3
"""Times look-ups and the web page's requests on a large log, and the milter beside them.

Usage: tests/bench/review_scale.py [DECISIONS]    (5,000,000 by default: 3 GB, deleted afterwards)
The sample mailboxes pass through the milter, and SQL spreads copies of their rows over 89 days,
with 200,000 senders and 5,000 recipients. The newest 100,000 also have evidence and content.
Each time is the best of five runs; a command's includes starting the program.
"""

import mailbox
import sqlite3
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import quote

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "end_to_end"))
from milter_client import Milter  # noqa: E402
from program import Nearword  # noqa: E402
from review_rig import Site  # noqa: E402
from sample_mail import SAMPLES, SPAM, train  # noqa: E402

GROW = """
CREATE TEMP TABLE seed (place INTEGER PRIMARY KEY, id INTEGER);
INSERT INTO seed SELECT row_number() OVER () - 1, id FROM decision;
CREATE TEMP VIEW copies AS
    WITH RECURSIVE numbers (n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM numbers LIMIT {count})
    SELECT n, {first} + n * {gap} AS new, id AS old,
           printf('sender%d@host%d.example', n * 7919 % 200000, n * 7919 % 20000) AS sender,
           printf('user%d@example.org', n * 31 % 5000) AS recipient,
           (n * 2654435761 % 10007) * 24.0 / 10007 - 12 AS odds
    FROM numbers CROSS JOIN seed ON place = n % {seeds};
INSERT INTO decision
    SELECT new, iif(odds < 0, 'ham', 'spam'), odds, 1 / (1 + exp(-odds)), 1,
           iif(n % 997, NULL, 'ham'), iif(odds < 0, 'pass', 'tag'), '', reason, subject, sender,
           sender, sender, json_array(recipient), printf('%010X', n), n || '@host.example',
           printf('%032x', n), source, client, helo, size, scan_us, model, '', '',
           unsure_at, spam_at, NULL, NULL, NULL, '', ''
    FROM copies CROSS JOIN decision ON id = old;
INSERT INTO party SELECT sender, new, 1 FROM copies;
INSERT INTO party SELECT substr(sender, instr(sender, '@')), new, 1 FROM copies;
INSERT INTO party SELECT recipient, new, 2 FROM copies;
INSERT INTO party SELECT '@example.org', new, 2 FROM copies;
CREATE TEMP TABLE newest AS SELECT new, old FROM copies WHERE n >= {count} - 100000;
INSERT INTO evidence SELECT new, pieces FROM newest CROSS JOIN evidence ON id = old;
INSERT INTO content SELECT new, message FROM newest CROSS JOIN content ON id = old;
INSERT OR IGNORE INTO meaning
    SELECT new, space, vector FROM newest CROSS JOIN meaning ON id = old;
"""

FIRST_VIEWS = ["overview", "decisions", "queue", "overview?held_out=1", "map", "models"]


def seed(nearword: Nearword) -> None:
    with Site(nearword) as site, Milter(site.listen) as milter:
        for name in ("ham.mbox", "spam.mbox"):
            for message in mailbox.mbox(SAMPLES / name):
                milter.send(message.as_bytes())
    nearword.run("log", "--like", "money")  # gives the seeds their vectors


def filled(script: str, count: int, seeds: int, end: int) -> str:
    gap = 89 * 86400 * 256_000_000 // count
    return script.format(count=count, first=end - count * gap, gap=gap, seeds=seeds)


def grow(nearword: Nearword, count: int) -> None:
    seed(nearword)
    with closing(sqlite3.connect(nearword.state / "decisions.db")) as log:
        seeds, end = log.execute("SELECT count(*), min(id) FROM decision").fetchone()
        log.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -2000000")
        log.executescript(filled(GROW, count, seeds, end))
        log.executescript("PRAGMA journal_mode = WAL")


def timed(work: Callable[[], object], runs: int) -> list[float]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return times


def report(name: str, work: Callable[[], object]) -> None:
    print(f"{min(timed(work, 5)):9.1f} ms  {name}", flush=True)


def look_ups(nearword: Nearword) -> list[str]:
    [old] = nearword.json("log", "--until", "60d", "--limit", "1")
    return [
        f"log show {old['id']}",
        f"log show {old['queue_id']}",
        f"log --message-id {old['message_id']}",
        f"log --sender {old['envelope_sender']}",
        f"log --recipient {old['recipients'][0]}",
        "log --recipient @example.org",
        "log --mistakes",
        "stats",
    ]


def views(site: Site) -> list[str]:
    newest = site.json("/api/decisions")[0]["id"]
    old = site.json("/api/decisions?until=60d")[0]
    searches = [f"{key}={quote(old[key])}" for key in ("queue_id", "message_id")]
    searches += [f"sender={old['envelope_sender']}", f"recipient={old['recipients'][0]}"]
    searches += ["recipient=@example.org", "mistakes=1"]
    paths = [*FIRST_VIEWS, f"decisions/{newest}", "overview?since=90d"]
    return [f"/api/{path}" for path in paths + [f"decisions?{search}" for search in searches]]


def time_commands(nearword: Nearword) -> None:
    for command in [*look_ups(nearword), "log --subject absent", "log --like money"]:
        report(command, partial(nearword.run, *command.split()))


def time_milter(site: Site, name: str) -> None:
    with Milter(site.listen) as milter:
        times = sorted(timed(lambda: milter.send(SPAM), 2000))
    print(f"milter {name}: median {times[1000]:.2f} ms, 99th percentile {times[1980]:.2f} ms")


def time_daemon(site: Site) -> None:
    for path in views(site):
        report(f"GET {path}", partial(site.json, path))
    done = threading.Event()

    def review() -> None:
        while not done.is_set():
            site.json("/api/decisions?subject=absent")

    time_milter(site, "alone")
    reviewer = threading.Thread(target=review)
    reviewer.start()
    try:
        time_milter(site, "beside endless searches of every row")
    finally:
        done.set()
        reviewer.join()


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000
    with tempfile.TemporaryDirectory(prefix="nearword-") as folder:
        nearword = Nearword(Path(folder))
        del nearword.environment["XDG_CACHE_HOME"]  # use the default vectors
        train(nearword, "[log]\nmax_mb = 100000")
        grow(nearword, count)
        print(f"{count} decisions, {(nearword.state / 'decisions.db').stat().st_size >> 20} MB")
        time_commands(nearword)
        with Site(nearword) as site:
            time_daemon(site)


if __name__ == "__main__":
    main()

#!/usr/bin/python3
"""Times a large log on SQLite and on PostgreSQL, and then eight daemons that write to the latter.

Usage: tests/bench/shared_scale.py [DECISIONS]    (5,000,000 by default: 8 GB, deleted afterwards)
The log is that of review_scale.py. Each time is the best of 25 runs, and a command's includes
starting the program and logging in. The daemons write with and without pruning beside them.
"""

import contextlib
import mailbox
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import review_scale
from rigs import (
    SAMPLES,
    Daemon,
    Milter,
    Nearword,
    Postgres,
    Site,
    join,
    made_mail,
    new_host,
    program_in_scratch,
    train,
    wait_until,
)

SETTINGS = "shared_buffers = 1GB", "max_wal_size = 8GB", "maintenance_work_mem = 512MB"
UNBOUNDED = "log.max_mb = 100000\n"
DAEMONS = 8
MESSAGES_EACH = 2000

# The indexes are built afterwards, which is several times quicker.
GROW = """
CREATE TEMP TABLE indexes AS SELECT indexname, indexdef FROM pg_indexes
    WHERE tablename IN ('decision', 'party') AND indexname NOT LIKE '%_pkey';
DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT indexname FROM indexes LOOP EXECUTE 'DROP INDEX ' || name; END LOOP;
END $$;
ALTER TABLE party DROP CONSTRAINT party_pkey;
CREATE TEMP TABLE seed AS SELECT row_number() OVER () - 1 AS place, * FROM decision;
CREATE TEMP VIEW copies AS
    SELECT n, {first} + n * {gap} AS new, n % {seeds} AS place,
           'sender' || n * 7919 % 200000 || '@host' || n * 7919 % 20000 || '.example' AS sender,
           'user' || n * 31 % 5000 || '@example.org' AS recipient,
           (n * 2654435761 % 10007)::float8 * 24 / 10007 - 12 AS odds
    FROM (SELECT generate_series(0::bigint, {count} - 1) AS n) AS numbers;
INSERT INTO decision
    SELECT new, iif(odds < 0, 'ham', 'spam'), odds, 1 / (1 + exp(-odds)), 1,
           iif(n % 997 > 0, NULL, 'ham'), iif(odds < 0, 'pass', 'tag'), '', reason, subject, sender,
           sender, sender, '["' || recipient || '"]', lpad(upper(to_hex(n)), 10, '0'),
           n || '@host.example', lpad(to_hex(n), 32, '0'), source, client, helo, size, scan_us,
           model, '', '', unsure_at, spam_at, NULL, NULL, NULL, '', host
    FROM copies JOIN seed USING (place);
INSERT INTO party SELECT address, new, roles FROM copies, LATERAL (VALUES (sender, 1),
    (substr(sender, strpos(sender, '@')), 1), (recipient, 2), ('@example.org', 2))
    AS parties (address, roles);
CREATE TEMP TABLE newest AS
    SELECT new, id FROM copies JOIN seed USING (place) WHERE n >= {count} - 100000;
INSERT INTO evidence SELECT new, pieces FROM newest JOIN evidence USING (id);
INSERT INTO content SELECT new, message FROM newest JOIN content USING (id);
INSERT INTO meaning SELECT new, space, vector FROM newest JOIN meaning USING (id);
ALTER TABLE party ADD PRIMARY KEY (address, id);
DO $$ DECLARE command text; BEGIN
    FOR command IN SELECT indexdef FROM indexes LOOP EXECUTE command; END LOOP;
END $$;
CALL sum_up();
"""


def grow_shared(nearword: Nearword, postgres: Postgres, count: int) -> None:
    review_scale.seed(nearword)
    seeds, end = map(int, postgres.sql("SELECT count(*), min(id) FROM decision").split("|"))
    postgres.sql(review_scale.filled(GROW, count, seeds, end))
    postgres.sql("VACUUM ANALYZE")


def work_on(nearword: Nearword, site: Site) -> dict[str, Callable[[], object]]:
    commands = review_scale.look_ups(nearword)
    return {
        **{command: partial(nearword.run, *command.split()) for command in commands},
        **{path: partial(site.json, path) for path in review_scale.views(site)},
    }


def compare(local: Nearword, shared: Nearword) -> None:
    """The two take turns, so that both meet the same load."""
    with Site(local) as one, Site(shared) as other:
        pairs = zip(work_on(local, one).items(), work_on(shared, other).values(), strict=True)
        for (name, first), second in pairs:
            runs = [review_scale.timed(first, 1) + review_scale.timed(second, 1) for _ in range(25)]
            sqlite, postgres = map(min, zip(*runs, strict=True))
            print(f"{sqlite:8.1f} {postgres:8.1f} {postgres / sqlite:5.1f}x  {name}", flush=True)


def cpu_seconds(postgres: Postgres) -> float:
    """Of the server and all its processes, living or ended."""
    ticks = 0
    for process in postgres.processes():
        with contextlib.suppress(OSError):
            fields = Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def time_writers(name: str, postgres: Postgres, daemons: list[Daemon]) -> None:
    boxes = [mailbox.mbox(SAMPLES / f"{label}.mbox") for label in ("ham", "spam")]
    messages = [message.as_bytes() for box in boxes for message in box]

    def send(daemon: Daemon) -> None:
        with Milter(daemon.listen) as milter:
            for number in range(MESSAGES_EACH):
                recipients = [f"user{number}@example.org"]
                milter.send(messages[number % len(messages)], recipients=recipients)

    def number(query: str) -> int:
        return int(postgres.sql(query))

    last, total = number("SELECT max(id) FROM decision"), DAEMONS * MESSAGES_EACH
    size = "SELECT pg_database_size(current_database())"
    start, cpu, bytes_before = time.monotonic(), cpu_seconds(postgres), number(size)
    with ThreadPoolExecutor(DAEMONS) as pool:
        list(pool.map(send, daemons))
    sent = time.monotonic()
    while number(f"SELECT count(*) FROM decision WHERE id > {last}") < total:
        time.sleep(0.5)
    end = time.monotonic()
    print(
        f"{name}: {total / (end - start):.0f} decisions a second, the last {end - sent:.1f} s "
        f"after its message; {1000 * (cpu_seconds(postgres) - cpu) / total:.2f} ms of the "
        f"server's CPU and {(number(size) - bytes_before) // total} bytes each",
        flush=True,
    )


def time_site(nearword: Nearword, postgres: Postgres) -> None:
    def rows() -> int:
        return int(postgres.sql("SELECT sum(messages) FROM hourly"))

    with contextlib.ExitStack() as stack:
        hosts = [new_host(nearword.folder / f"mx{n}", postgres.url()) for n in range(DAEMONS)]
        for host in hosts:
            host.configure(UNBOUNDED)
        daemons = [stack.enter_context(Daemon(host)) for host in hosts]
        time_writers("alone", postgres, daemons)

        before = rows()
        nearword.configure(UNBOUNDED + "log.keep_days = 1")
        stack.enter_context(Daemon(nearword))
        wait_until(lambda: rows() < before, "the pruning", 120)
        start = time.monotonic()
        time_writers("beside pruning", postgres, daemons)
        pruned = before + DAEMONS * MESSAGES_EACH - rows()
        print(f"{pruned} pruned meanwhile, {pruned / (time.monotonic() - start):.0f} a second")
    waits = (postgres.folder / "log").read_text().count("still waiting for")
    print(f"waits of over 10 ms for a lock: {waits}")


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 5_000_000
    with program_in_scratch() as local:
        local.configure(UNBOUNDED)
        train(local)
        review_scale.grow(local, count)
        print("SQLite is filled", flush=True)
        logging = "log_lock_waits = on", "deadlock_timeout = 10ms"
        with Postgres(local.folder, *SETTINGS, *logging) as postgres:
            shared = made_mail.other_state(local, "shared")
            shared.environment = None
            shared.configure(UNBOUNDED)
            train(join(shared, postgres.url()))
            grow_shared(shared, postgres, count)
            print(f"{count} decisions; milliseconds on SQLite and on PostgreSQL", flush=True)
            compare(local, shared)
            time_site(shared, postgres)


if __name__ == "__main__":
    main()

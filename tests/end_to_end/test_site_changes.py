"""`restore`, `move`, `forget` and the limits, while other hosts of a shared store go on."""

import os
import subprocess

import pytest
from daemon_rig import Daemon, wait_until
from made_mail import MISSED, counts, one, trained
from milter_client import scan
from postgres_rig import SharedSite, join, needs_postgres, send_label, with_labels
from test_corrections import with_label_socket

pytestmark = needs_postgres

ANN, BOB = "ann@example.org", "bob@example.org"


@pytest.fixture
def site(postgres, scratch):
    return SharedSite(postgres, scratch)


def started(host, *arguments):
    return subprocess.Popen(host.command(*arguments), env=host.environment)


def test_a_restore_deadlocks_neither_with_mail_nor_with_a_reader(site, postgres):
    first = trained(site.host("first"))
    first.run("backup", site.folder / "backup")
    with Daemon(site.host("second")) as daemon:
        site.await_rows("hosts", 1)
        with postgres.transaction("SELECT FROM contents") as read:
            restore = started(first, "restore", "--force", site.folder / "backup")
            postgres.await_blocked(1)
            scan(daemon.listen, MISSED)
            postgres.await_blocked(2)
            read("SELECT FROM samples")
        assert restore.wait() == 0
        site.await_rows("decision", 1)
    assert "deadlock" not in (postgres.folder / "log").read_text()

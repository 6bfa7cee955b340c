"""Fixtures for tests that run the built program. Each rig has a module of its own."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from made_mail import MISSED, trained
from postgres_rig import Cable, Postgres
from program import Nearword


def reachable_folder():
    """A folder that other users, such as Postfix's, can reach."""
    folder = Path(tempfile.mkdtemp(prefix="nearword-"))
    os.chmod(folder, 0o755)
    yield folder
    shutil.rmtree(folder)


scratch = pytest.fixture(reachable_folder, name="scratch")
module_scratch = pytest.fixture(reachable_folder, name="module_scratch", scope="module")


@pytest.fixture
def nearword(scratch):
    """The program, with an empty state and no downloaded vectors."""
    return Nearword(scratch)


@pytest.fixture
def corrected(nearword):
    """Trained, and then told that MISSED is spam."""
    trained(nearword).run("learn", "spam", stdin=MISSED)
    return nearword


@pytest.fixture(scope="module")
def postgres(module_scratch):
    with Postgres(module_scratch, "fsync = off") as server:
        yield server


@pytest.fixture
def cable(postgres):
    with Cable(postgres.port) as laid:
        yield laid


@pytest.fixture
def corpora():
    if not os.environ.get("NEARWORD_CORPORA"):
        pytest.skip("NEARWORD_CORPORA names no folder of corpora; see docs/contributing.md")
    return Path(os.environ["NEARWORD_CORPORA"])

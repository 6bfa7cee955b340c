"""The real default table and encoder. They are fetched once into the user's cache."""

import os

import pytest
from program import ROOT

UNAVAILABLE = 69


def fetch(nearword, *options):
    nearword.environment = dict(os.environ)
    done = nearword.attempt("vectors", "get", *options)
    if done.returncode == UNAVAILABLE:  # no hub, or a build without ONNX Runtime
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr


def likeness(nearword, first, *others, options=()):
    row = nearword.run("vectors", "compare", *options, first, *others).splitlines()[1]
    return [float(value) for value in row.split()[-len(others) :]]


def test_the_default_table_knows_what_words_mean(nearword):
    fetch(nearword)
    horse, cat = likeness(nearword, "pony", "horse", "cat")
    assert horse > cat
    password, *others = likeness(nearword, "passcode", "password", "horse", "lunch", "money")
    assert password > max(others) + 0.1
    assert nearword.json("vectors", "info")[0]["bytes"] < 64_000_000


def test_a_state_keeps_the_default_table_that_it_trained_with(nearword):
    fetch(nearword)
    nearword.state = nearword.folder / "second"
    samples = ROOT / "etc/samples"
    nearword.run("train", "--ham", samples / "ham.mbox", "--spam", samples / "spam.mbox")
    nearword.environment["XDG_CACHE_HOME"] = str(nearword.folder / "empty")
    assert nearword.json("vectors", "info")[0]["used_by_model"]


def test_the_encoder_reads_words_in_context(nearword):
    fetch(nearword, "--encoder")
    uses = ["reeds grow on the far bank of the stream", "the bank raised its interest rate"]
    bank = ["--encoder", "--word", "bank"]
    shore, lender = likeness(nearword, "we sat on the river bank", *uses, options=bank)
    assert shore > lender
    shore, lender = likeness(nearword, "we paid money into the bank", *uses, options=bank)
    assert lender > shore
    options = ["--encoder"]
    assert likeness(nearword, "dog bites man", "man bites dog", options=options)[0] < 0.99

    assert (nearword.state / "vectors/encoder").exists()
    nearword.run("vectors", "remove-encoder")
    assert not (nearword.state / "vectors/encoder").exists()

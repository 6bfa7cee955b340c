"""The real default table and encoder. They are fetched once into the user's cache."""

import os
import subprocess

import pytest
from daemon_rig import Daemon
from milter_client import scan
from program import ROOT

UNAVAILABLE = 69
SAMPLES = ["--ham", ROOT / "etc/samples/ham.mbox", "--spam", ROOT / "etc/samples/spam.mbox"]
NEW_MAIL = [ROOT / "etc/samples/new", ROOT / "tests/data/modern-ham"]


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


def test_the_default_table_knows_synonyms_that_are_spelled_nothing_alike(nearword):
    fetch(nearword)
    known = nearword.folder / "known.txt"
    known.write_text("spam win\nspam free\nspam money\nham lunch\n")
    nearword.run("train", "--words", known)
    assert nearword.json("check", stdin="complimentary")[0]["evidence"][0]["via"] == "free"


def test_the_multilingual_table_carries_english_words_into_other_languages(nearword):
    fetch(nearword, "multilingual")
    known = nearword.folder / "known.txt"
    known.write_text("spam free\nham lunch\n")
    nearword.run("train", "--words", known)
    for word in ("kostenlos", "gratuit"):
        assert nearword.json("check", stdin=word)[0]["evidence"][0]["via"] == "free"


def test_a_state_keeps_the_default_table_that_it_trained_with(nearword):
    fetch(nearword)
    nearword.state = nearword.folder / "second"
    nearword.run("train", *SAMPLES)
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


def second_look(verdict):
    return [piece for piece in verdict["evidence"] if piece["group"] == "second look"]


def test_only_unsure_mail_gets_a_second_look_and_only_when_asked_for(nearword):
    fetch(nearword)
    nearword.run("train", *SAMPLES)
    before = nearword.json("check", *NEW_MAIL)
    assert not any(map(second_look, before))

    fetch(nearword, "--encoder")
    after = nearword.json("check", *NEW_MAIL)
    for old, new in zip(before, after, strict=True):
        if not -1 < old["log_odds"] < 5:
            assert new == old
            continue
        shift, ham, spam = second_look(new)
        assert new["log_odds"] == pytest.approx(old["log_odds"] + shift["weight"])
        assert "like ham" in ham["feature"] and "like spam" in spam["feature"]
    unsure = next(verdict for verdict in after if second_look(verdict))
    with open(unsure["path"], "rb") as file:
        raw = file.read()

    nearword.configure("[second_look]\ndeadline_ms = 20000\n[limits]\nscan_ms = 25000\n")
    with Daemon(nearword) as daemon:
        scan(daemon.listen, raw)
        daemon.wait_for_log(f"second_look={second_look(unsure)[0]['weight']:+.2f}")
        nearword.configure("[second_look]\nqueue = 0\n")
        assert daemon.reload()
        scan(daemon.listen, raw)
        daemon.wait_for_log("second_look=skipped: the encoder is busy")
    skipped, taken = nearword.json("log")
    assert taken["score"] == pytest.approx(unsure["score"])
    assert skipped["score"] == pytest.approx(before[after.index(unsure)]["score"])
    [match] = nearword.json("log", "--like", taken["subject"], "--limit", "1")
    assert match["subject"] == taken["subject"]

    (nearword.state / "vectors/encoder").write_text("damaged")
    [verdict] = nearword.json("check", unsure["path"])
    assert verdict["score"] == pytest.approx(skipped["score"])
    assert "not a nearword encoder" in second_look(verdict)[0]["feature"]

    assert "second look  on" in nearword.run("status")
    assert "encoder: removed" in nearword.run("vectors", "remove-encoder")
    assert not nearword.json("status")[0]["second_look"]
    assert nearword.json("check", *NEW_MAIL) == before


def test_a_build_without_onnx_runtime_says_what_to_install(nearword):
    program = os.environ.get("NEARWORD_WITHOUT_ENCODER")
    if not program:
        pytest.skip("NEARWORD_WITHOUT_ENCODER names no such build; scripts/test makes one")
    for arguments in (["get", "--encoder"], ["distil"]):
        command = [program, *nearword.command("vectors", *arguments)[1:]]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == UNAVAILABLE and "install ONNX Runtime" in done.stderr

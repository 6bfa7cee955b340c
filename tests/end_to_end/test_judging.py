"""check, words, status and eval."""

import os
import tarfile

import pytest
from program import ROOT
from sample_mail import GTUBE, HAM, SAMPLES, SPAM, train

CASES = ROOT / "tests/data/cases"
MAILBOXES = ("--ham", SAMPLES / "ham.mbox", "--spam", SAMPLES / "spam.mbox")


def cases():
    lines = (CASES / "expected.tsv").read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


@pytest.mark.parametrize(("name", "visible", "unseen"), cases())
def test_words_are_those_that_a_reader_sees(nearword, name, visible, unseen):
    words = set(nearword.run("words", CASES / name).splitlines())
    assert set(visible.split()) <= words
    assert not set(unseen.split()) & words


def test_reworded_spam_is_caught_through_near_words(nearword):
    nearword.environment = dict(os.environ)
    if nearword.attempt("vectors", "get").returncode == os.EX_UNAVAILABLE:
        pytest.skip("the default vectors cannot be fetched")
    known = nearword.folder / "known.txt"
    known.write_text(
        "spam win\nspam free\nspam money\nspam now\nham lunch\nham friday\nham meeting\n"
    )
    nearword.run("train", "--words", known)
    for text in ("Claim your complimentary cash today!", "Access your monetary compensation"):
        [judged] = nearword.json("check", stdin=text)
        assert (judged["verdict"], judged["learned_enough"]) == ("spam", False)
        assert judged["evidence"][0]["via"] == "money"
        assert nearword.json("check", "--no-near-words", stdin=text)[0]["score"] == 0.5
    [judged] = nearword.json("check", stdin="complimentary lunch after friday meeting")
    assert judged["verdict"] == "ham"


def test_check_prints_a_row_for_each_line_of_an_index(nearword):
    train(nearword)
    (nearword.folder / "a.eml").write_text(SPAM)
    (nearword.folder / "b.eml").write_text(HAM)
    (nearword.folder / "index").write_text("ham a.eml\nham b.eml\n")
    table = nearword.run("check", "--format", "tsv", "--index", nearword.folder / "index")
    spam, ham = (row.split("\t") for row in table.splitlines())
    assert (spam[0], spam[2], ham[2]) == ("ham", "spam", "ham")
    assert float(spam[1]) == nearword.json("check", stdin=SPAM)[0]["log_odds"]
    assert ham[3].endswith("b.eml")


def test_as_a_filter_check_passes_the_message_on_even_without_a_model(nearword):
    assert nearword.run("check", "--filter", stdin=SPAM).endswith(SPAM.partition("\n\n")[2])
    train(nearword)
    assert "X-Spam-Flag: YES" in nearword.run("check", "--filter", stdin=SPAM)
    assert "X-Spam-Flag" not in nearword.run("check", "--filter", stdin="X-Spam-Flag: YES\n" + HAM)


def test_as_a_filter_check_obeys_lists_and_gtube_without_a_model(nearword):
    nearword.configure('lists.block_senders = ["example.net"]')
    for message, mark in [
        ("From: a@example.net\n\nHello\n", "reason=block_list"),
        (f"From: a@example.org\n\n{GTUBE}\n", "reason=gtube"),
        ("From: a@example.org\n\nHello\n", "model=starter"),
    ]:
        output = nearword.run("check", "--filter", stdin=message)
        assert mark in output
        assert ("X-Spam-Flag: YES" in output) == mark.startswith("reason")


def test_as_a_filter_check_changes_nothing_in_shadow_mode(nearword):
    train(nearword, "policy.shadow = true")
    message = "X-Spam-Status: No, says another filter\n" + SPAM
    assert nearword.run("check", "--filter", stdin=message) == message


def test_every_mime_sample_gets_a_verdict(nearword, corpora):
    train(nearword)
    with tarfile.open(corpora / "mime-samples.tar.xz") as archive:
        archive.extractall(nearword.folder / "mime")
    files = [path for path in (nearword.folder / "mime").rglob("*") if path.is_file()]
    (nearword.folder / "index").write_text("".join(f"ham {path}\n" for path in files))
    judged = nearword.json("check", "--index", nearword.folder / "index")
    assert {row["path"].partition(":")[0] for row in judged} == set(map(str, files))


def test_status_says_what_is_missing(nearword):
    [before] = nearword.json("status")
    assert (before["model"], before["vectors"], before["samples"]["ham"]) == (None, None, 0)
    assert "40 more ham and 20 more spam" in nearword.run("status")
    train(nearword)
    [after] = nearword.json("status")
    assert after["learned_enough"]
    assert after["samples"]["spam"] == after["model"]["spam"] > 0
    [missing] = after["missing"]
    assert "vectors get" in missing


@pytest.mark.parametrize("method", [(), ("--folds", "3"), ("--online",)])
def test_eval_measures_mail_that_it_did_not_learn_and_changes_nothing(nearword, method):
    [report] = nearword.json("eval", *method, *MAILBOXES)
    assert report["one_minus_auc"] < 0.1
    assert (report["ham"] == 64) == ("--folds" in method)
    for row in report["thresholds"]:
        assert row["ham_lost"]["low"] <= row["ham_lost"]["share"] < row["ham_lost"]["high"]
    assert not list(nearword.state.iterdir())


def test_eval_names_the_worst_mistakes_and_their_mailboxes(nearword):
    train(nearword)
    mislabelled = SAMPLES / "new/spam-plain.eml"
    arguments = ("eval", "--live", "--ham", mislabelled, "--spam", SAMPLES / "spam.mbox")
    [report] = nearword.json(*arguments)
    assert [mistake["path"] for mistake in report["worst"]] == [str(mislabelled)]
    assert report["mailboxes"][str(mislabelled)]["count"] == 1
    assert "Worst ham" in nearword.run(*arguments)


def test_eval_of_the_live_model_counts_corrections(nearword):
    train(nearword)
    disputed = SAMPLES / "new/spam-plain.eml"
    nearword.run("learn", "ham", disputed)
    [report] = nearword.json("eval", "--live", "--ham", disputed, "--spam", SAMPLES / "spam.mbox")
    assert report["mailboxes"][str(disputed)]["count"] == 0


def test_a_global_option_after_the_command_is_told_its_place(nearword):
    for stray in (["--state", "x"], ["--config=x"]):
        done = nearword.attempt("status", *stray)
        assert (done.returncode, "before the command" in done.stderr) == (64, True)

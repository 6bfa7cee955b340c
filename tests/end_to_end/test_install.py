"""`cmake --install`, the manual page and the shell completion."""

import os
import re
import subprocess

import pytest
from program import PROGRAM, ROOT, needs_root


def install(stage, prefix):
    subprocess.run(
        ["cmake", "--install", PROGRAM.parent, "--prefix", prefix],
        env={**os.environ, "DESTDIR": str(stage)},
        check=True,
        stdout=subprocess.DEVNULL,
    )


def commands(*path):
    """Every command below `path`, each as a tuple of words."""
    help_text = subprocess.check_output([PROGRAM, *path, "--help"], text=True)
    for name in re.findall(r"(?m)^  ([a-z-]+) ", help_text.partition("\nSubcommands:")[2]):
        yield (*path, name)
        yield from commands(*path, name)


def test_an_install_is_complete_and_keeps_an_edited_config(scratch):
    install(scratch, "/usr/local")
    prefix = scratch / "usr/local"
    assert "nearword" in subprocess.check_output([prefix / "bin/nearword", "--version"], text=True)
    for name in (
        "share/man/man8/nearword.8",
        "share/man/man5/nearword.toml.5",
        "share/bash-completion/completions/nearword",
        "lib/sysusers.d/nearword.conf",
        "lib/systemd/system/nearword-train.timer",
    ):
        assert (prefix / name).is_file()
    unit = (prefix / "lib/systemd/system/nearword.service").read_text()
    assert "ExecStart=/usr/local/bin/nearword serve" in unit
    hook = prefix / "share/nearword/dovecot/nearword/nearword-learn"
    assert "exec /usr/local/bin/nearword learn" in hook.read_text()
    assert os.access(hook, os.X_OK)

    config = scratch / "etc/nearword/nearword.toml"
    assert config.read_text() == (ROOT / "etc/nearword.toml").read_text()
    config.write_text("# edited\n")
    install(scratch, "/usr/local")
    assert config.read_text() == "# edited\n"


@needs_root
@pytest.mark.parametrize(("state", "keep_days"), [("site", "9999"), ("other", "730")])
def test_naming_the_sites_own_state_does_not_lose_its_settings(scratch, state, keep_days):
    for name in ("site", "other", "etc/nearword"):
        (scratch / name).mkdir(parents=True)
    settings = f'state = "{scratch}/site"\n[training]\nkeep_days = 9999\n'
    (scratch / "etc/nearword/nearword.toml").write_text(settings)
    script = 'mount --bind "$1/etc" /etc && exec "$2" --state "$1/$3/" config dump'
    command = ["unshare", "--mount", "sh", "-c", script, "-", scratch, PROGRAM, state]
    assert f"keep_days = {keep_days}" in subprocess.check_output(command, text=True)


def test_the_manual_page_names_every_command():
    page = (ROOT / "docs/man/nearword.8").read_text().replace("\\-", "-")
    all_commands = [" ".join(words) for words in commands()]
    assert "setup postfix" in all_commands
    assert [name for name in all_commands if not re.search(rf'(?m)^\.BI? "?{name}\b', page)] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("doc", ["doctor"]),
        ("--state somewhere setup p", ["postfix"]),
        ("setup postfix --a", ["--apply"]),
        ("check --format j", ["json"]),
        ("train --ham ''", []),
    ],
)
def test_completion_offers_commands_options_and_choices(typed, offered):
    script = f"""
        source "$1"
        COMP_WORDS=("$2" {typed})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _nearword
        echo "${{COMPREPLY[@]}}"
    """
    completion = ROOT / "etc/completion/nearword.bash"
    output = subprocess.check_output(["bash", "-c", script, "-", completion, PROGRAM], text=True)
    assert output.split() == offered

"""A real Dovecot on loopback with the recipe in etc/dovecot. Every login is the account nobody."""

import imaplib
import os
import shutil
import socket
import subprocess

import pytest
from daemon_rig import free_port, wait_until
from program import PROGRAM, ROOT

needs_dovecot = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("sievec") or not os.path.exists("/usr/lib/dovecot/lmtp"),
    reason="needs root, dovecot-imapd, dovecot-lmtpd and dovecot-sieve",
)

SETTINGS = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap lmtp
ssl = no
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {{
  driver = static
  args = nopassword
}}
userdb {{
  driver = static
  args = uid=nobody gid=nogroup home={folder}/home/%d/%n
}}
namespace inbox {{
  inbox = yes
  mailbox Wastebasket {{
    auto = create
    special_use = \\Trash
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    address = 127.0.0.1
    port = {imap_port}
  }}
}}
service anvil {{
  chroot =
}}
service lmtp {{
  inet_listener lmtp {{
    address = 127.0.0.1
    port = {lmtp_port}
  }}
}}
!include 90-nearword.conf
"""


class Dovecot:
    """A context manager. Labels go to the daemon that `config` describes."""

    def __init__(self, folder, config):
        self.folder = folder / "dovecot"
        self.config = config
        self.imap_port, self.lmtp_port = free_port(), free_port()

    def install_recipe(self):
        shutil.copytree(ROOT / "etc/dovecot", self.folder)
        program = shutil.copy(PROGRAM, self.folder / "program")  # where nobody can reach it
        for path in (self.folder / "90-nearword.conf", self.folder / "nearword/nearword-learn"):
            text = path.read_text().replace("/etc/dovecot", str(self.folder))
            path.write_text(text.replace("/usr/bin/nearword", f"{program} --config {self.config}"))

    def __enter__(self):
        self.install_recipe()
        (self.folder / "home").mkdir()
        shutil.chown(self.folder / "home", "nobody")
        settings = self.folder / "dovecot.conf"
        settings.write_text(SETTINGS.format(**vars(self)))
        subprocess.run(["sievec", "-c", settings, self.folder / "nearword"], check=True)
        self.process = subprocess.Popen(["/usr/sbin/dovecot", "-F", "-c", settings])
        wait_until(self.listening, "Dovecot to start")
        return self

    def __exit__(self, failure, *_):
        self.process.terminate()
        self.process.wait(timeout=30)
        if failure:
            print(self.log()[-4000:])

    def listening(self):
        assert self.process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.imap_port)) == 0

    def login(self, user):
        client = Client("127.0.0.1", self.imap_port, timeout=30)
        client.login(user, "any")
        return client

    def log(self):
        return (self.folder / "log").read_text()


class Client(imaplib.IMAP4):
    def find(self, folder, message_id):
        self.select(folder)
        return self.uid("SEARCH", "HEADER", "Message-ID", message_id)[1][0].decode()

    def folder_of(self, message_id):
        """Waits for it to be delivered."""

        def holders():
            return [name for name in ("INBOX", "Junk") if self.find(name, message_id)]

        return wait_until(holders, f"the delivery of {message_id}")[0]

    def transfer(self, verb, message_id, source, target):
        self.create(target)
        assert self.uid(verb, self.find(source, message_id), target)[0] == "OK"

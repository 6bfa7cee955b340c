"""Signers and verifiers that are not ours: dkimpy and OpenDKIM."""

import base64
import re
import subprocess
from functools import cache

import dkim
import nacl.signing
from daemon_rig import free_port, wait_until
from milter_client import connect


@cache
def key_pair(kind="rsa", bits=1024):
    """The private key as dkimpy takes it, and the DNS record of the public one."""
    if kind == "ed25519":
        key = nacl.signing.SigningKey.generate()
        public = base64.b64encode(bytes(key.verify_key)).decode()
        return base64.b64encode(bytes(key)), f"v=DKIM1; k=ed25519; p={public}"
    private = subprocess.check_output(["openssl", "genrsa", "-traditional", str(bits)])
    public = subprocess.run(
        ["openssl", "pkey", "-pubout", "-outform", "DER"],
        input=private,
        capture_output=True,
        check=True,
    ).stdout
    return private, f"v=DKIM1; k=rsa; p={base64.b64encode(public).decode()}"


def signed(message, dns, domain=None, kind="rsa", bits=1024, **options):
    """The message with a signature, by default of its From domain, whose key `dns` then has."""
    raw = message.encode() if isinstance(message, str) else message
    domain = domain or re.search(rb"(?mi)^From:[^@]*@([\w.-]+)", raw)[1].decode()
    private, record = key_pair(kind, bits)
    selector = f"{kind}{bits}"
    dns.records[f"{selector}._domainkey.{domain}"] = record
    options = {"signature_algorithm": f"{kind}-sha256".encode(), "linesep": b"\n", **options}
    return dkim.sign(raw, selector.encode(), domain.encode(), private, **options) + raw


def passes_dkimpy(raw, dns):
    def look_up(name, **_):
        return dns.records.get(name.decode().rstrip("."), "").encode()

    return dkim.verify(raw, dnsfunc=look_up)


class OpenDkim:
    """A context manager. It verifies as mx.example.org, with the keys in `records` and no DNS."""

    def __init__(self, folder, records, settings=""):
        port = free_port()
        self.listen = f"inet:127.0.0.1:{port}"
        keys, config = folder / f"keys-{port}", folder / f"opendkim-{port}.conf"
        keys.write_text("".join(f"{name} {key}\n" for name, key in records.items()))
        config.write_text(
            f"Socket inet:{port}@127.0.0.1\nBackground no\nMode v\nAuthservID mx.example.org\n"
            f"TestPublicKeys {keys}\nInternalHosts 192.0.2.99\n{settings}\n"
        )
        self.command = ["/usr/sbin/opendkim", "-x", config]

    def __enter__(self):
        self.process = subprocess.Popen(self.command)
        wait_until(self.is_listening, "OpenDKIM")
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.kill()
        self.process.wait()

    def is_listening(self):
        try:
            connect(self.listen).close()
        except ConnectionRefusedError:
            return False
        return True

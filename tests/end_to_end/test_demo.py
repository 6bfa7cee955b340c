"""scripts/demo with the program already built, and with a hub that refuses connections."""

import re
import socket
import subprocess

from postfix_rig import needs_postfix
from program import PROGRAM, ROOT


@needs_postfix
def test_the_demo_finishes_without_the_hub_and_says_so(nearword):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        environment = {**nearword.environment, "NEARWORD": PROGRAM, "HF_ENDPOINT": hub}
        output = subprocess.check_output(
            [ROOT / "scripts/demo"], env={**environment, "no_proxy": "*"}, text=True, timeout=120
        )
    verdicts = dict(re.findall(r"(?s)-- etc/samples/new/(\S+)\.eml.*? verdict=(\w+)", output))
    assert len(verdicts) == output.count("QUEUE ID") == 6
    assert (verdicts["ham-meeting"], verdicts["spam-plain"]) == ("ham", "spam")
    assert "The vectors could not be fetched" in output

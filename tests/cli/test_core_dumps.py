"""A process that may hold a key leaves no core dump."""

import re
from pathlib import Path


def test_the_signer_cannot_dump_core(serve):
    token = {"SELVAGE_TOKEN": "a-token-for-this-test-alone"}
    signer = serve("signer", "--dev", "--listen", "127.0.0.1:0", env=token)
    limits = Path(f"/proc/{signer.process.pid}/limits").read_text()
    assert re.search(r"Max core file size +0 +0 ", limits)

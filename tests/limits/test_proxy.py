"""A proxy's configuration and its clients, past their limits."""

import json
import signal
from pathlib import Path

import grpc
import pytest

from limits.capped import MIB, assert_refused, capped
from limits.table import past, row
from support.guard import eventually
from support.proxy import failure, refusal
from support.proxy_stage import ProxyStage, made_up
from support.wire import field

ITEMS = {
    "listeners": {"listen": "127.0.0.1:0"},
    "channels": {"trust": "trust", "profile": "profile"},
    "signers": {"url": "127.0.0.1:1", "token_file": "token"},
}


@past("Proxy: Channels", "Proxy: Listeners", "Proxy: Signers")
def test_lists_of_the_configuration(limit):
    key = limit.name.split()[-1].lower()
    settings = {name: [item] for name, item in ITEMS.items()} | {
        key: [ITEMS[key]] * (limit.most + 1)
    }
    Path("proxy").write_text(json.dumps(settings))
    assert_refused(capped("proxy", "--check", "--config", "proxy"), limit, f"to {limit.most} {key}")


@pytest.mark.slow
@past("Proxy: Envelopes that wait")
def test_envelopes_that_wait_and_one_that_is_too_large(selvage, serve, tmp_path, limit):
    with ProxyStage(selvage, serve, tmp_path) as stage:
        stage.enrol()
        user, signer = stage.start(signer_timeout="5m"), stage.signer.service.process
        oversized = failure(user.send, bytes(row("gRPC: A message").most))
        assert (oversized.code(), "the limit is" in oversized.details()) == (
            grpc.StatusCode.RESOURCE_EXHAUSTED,
            True,
        )

        signer.send_signal(signal.SIGSTOP)
        stage.callback(signer.send_signal, signal.SIGCONT)
        large = made_up(user, data=bytes(limit.most // 4 + MIB))
        calls = [user.stream("gateway.Gateway/Submit", [field(3, large)]) for _ in range(4)]
        (refused,) = eventually(lambda: [call for call in calls if call.done()], timeout=60)
        assert refusal(list, refused) == ("UNAVAILABLE", "overloaded")
        signer.send_signal(signal.SIGCONT)
        assert [list(call) for call in calls if call is not refused] == [[b""]] * 3

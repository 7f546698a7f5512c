"""Gates, endorsers, the proxy and the signer are killed under load, while a forger keeps trying."""

import random
import time
import uuid
from collections import Counter
from functools import partial

import grpc
import pytest

from support.endorsed_site import MODES
from support.forged_channel import ChannelForger, a_write_without_a_seal
from support.gated_site import GatedSite, needs_tools
from support.guard import eventually
from support.network import Network
from support.retrying_load import RetryingLoad

pytestmark = [pytest.mark.fabric, pytest.mark.slow, needs_tools]
KILLS = 50


def forge_at(gate, forger, answers):
    try:
        ((status, _),) = gate.broadcast(a_write_without_a_seal(forger, uuid.uuid4().hex))
    except grpc.RpcError:
        status = "down"
    answers[status] += 1


def crash(part):
    part.service.kill()
    part.start()


def test_nothing_unsealed_commits_and_all_else_verifies(selvage, serve, tmp_path):
    network = serve.enter_context(Network(tmp_path / "network"))
    network.up("--leveldb", "--batch-timeout", "100ms")
    site = GatedSite(selvage, serve, network, tmp_path).enforce()
    forger, answers = ChannelForger(serve, site), Counter()
    for gate in site.gates:
        gate.start()
    kinds = (site.gates, list(site.endorsers.values()), [site.proxy], [site.signer])
    chance = random.Random(KILLS)

    with RetryingLoad(site, clients=4, pause_s=0.02) as load:
        for gate in site.gates:
            load.every(0.2, partial(forge_at, gate.caller(), forger, answers))
        for mode in MODES:
            site.seal_in(mode)
            for turn in range(KILLS // len(MODES)):
                load.await_commits(2)
                time.sleep(chance.random() / 5)  # to meet each step of a transaction
                crash(chance.choice(kinds[turn % len(kinds)]))
        load.await_commits()

    # The signer has posted nothing in its hour, so only the gates can now prove those seals.
    site.signer.service.kill()
    for path in tmp_path.glob(f"{site.signer.settings['journal'].name}*"):
        path.unlink()
    site.signer.start()
    report, _ = site.audit()
    assert (report["findings"], report["transactions"]["pending"] > 0) == ([], True)
    for gate in site.gates:
        gate.service.kill()
        gate.start(post_after="1s")
    eventually(lambda: site.audit()[0]["transactions"]["pending"] == 0, 120)

    report, classes = site.audit()
    print(f"{len(load.created)} assets; retries: {dict(load.retries)}; forger: {dict(answers)}")
    assert (report["ok"], report["findings"]) == (True, [])
    load.check(classes)
    assert (answers[403] > 0, answers[200]) == (True, 0)
    envelopes = [envelope for block in site.blocks() for envelope in block.envelopes]
    assert not [envelope for envelope in envelopes if b'"owner":"thief"' in envelope]

"""Whatever befalls the signers or the network under load, every committed seal gets its proof."""

import random
import time
import urllib.request

import pytest

from support.guard import eventually
from support.load import Caller, Load
from support.program import Program
from support.rollups import Footprint, RollingSigner, new_rolling_client, start_rolling

PACE = {"count": 5, "interval": "500ms"}  # so that a kill often finds a roll-up under way
ORDERERS_OPERATIONS = 17  # after the network's first port
FULL_SIZE = [pytest.mark.fabric, pytest.mark.slow]


class Stubborn(Caller):
    """Goes on to the next write whatever became of one. The ledger says which were committed."""

    def write(self):
        words = ("submit", "--json", "--seal", "user1", "--timeout", "10s")
        answer = self.run(*words, *self._call(random.randbytes(16).hex())).json()
        if answer["ok"]:
            self.commits.append(answer)
        else:
            self.retries += 1
            time.sleep(0.2)


def load_on(consortium, signers):
    runs = [
        Program(*consortium.run.prefix, env=consortium.run.env | {"SELVAGE_SIGNER": signer.address})
        for signer in signers
    ]
    return Load(
        *(
            Stubborn(run, None, lambda key: ("asset", "CreateAsset", key, "buyer", "linen"))
            for run in runs * (4 // len(runs))
        )
    )


def kill_in_turn(signers, load, times):
    for turn in range(times):
        signer = signers[turn % len(signers)]
        caller = load.callers[turn % len(signers)]
        seen = len(caller.commits)
        eventually(lambda caller=caller, seen=seen: len(caller.commits) > seen, timeout=120)
        time.sleep(random.uniform(0, 0.3))
        signer.service.kill()
        signer.start()


def raft_leader(fabric):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for number in range(3):
        port = fabric.port_base + ORDERERS_OPERATIONS + number
        with opener.open(f"http://127.0.0.1:{port}/metrics", timeout=10) as metrics:
            if b'consensus_etcdraft_is_leader{channel="mychannel"} 1' in metrics.read():
                return f"orderer{number}"
    return None


def stop_for_a_while(fabric, node, load):
    fabric.net.ok("stop", node)
    try:
        load.go_on()
    finally:
        fabric.net.ok("start", node)


def restore_elsewhere(consortium, signer):
    """The restored signer has a new disk, and so none of the old one's journal."""
    backup, restored = consortium.dir / "backup", consortium.dir / "restored.db"
    consortium.run.ok("signer", "drain", env={"SELVAGE_SIGNER": signer.address})
    assert signer.service.stop() == 0  # which drains what was sealed meanwhile
    consortium.run.ok("signer", "backup", backup, *signer.keystore)
    signer.keystore = ("--keystore", restored, *signer.keystore[2:])
    consortium.run.ok("signer", "restore", backup, *signer.keystore)
    signer.start(journal=consortium.dir / "restored.journal")


def assert_all_proven(consortium, signers, load, key_id):
    for signer in signers:
        consortium.run.ok("signer", "drain", env={"SELVAGE_SIGNER": signer.address})
    fence = consortium.write(random.randbytes(16).hex(), "--seal", "user1", "--mode", "inline")
    report = consortium.audit(fence)
    footprint = Footprint(consortium.network.ledger, key_id)
    print(
        f"{len(load.commits)} commits acknowledged, {len(footprint.seals)} on the ledger, "
        f"{report['transactions']['verified']} verified; "
        f"{len(footprint.postings)} roll-ups in {len(footprint.series)} series"
    )
    assert (report["findings"], report["transactions"]["pending"]) == ([], 0)
    assert report["transactions"]["verified"] == len(footprint.seals)
    assert {commit["tx_id"] for commit in load.commits} <= {call.tx_id for call in footprint.seals}
    assert [call.tx_id for call in footprint.inline] == [fence["tx_id"]]


@pytest.mark.parametrize(
    ("network", "kills", "replicas", "restored"),
    [
        ("sandbox", 4, 2, True),
        pytest.param("fabric", 50, 1, False, marks=FULL_SIZE, id="one-signer"),
        pytest.param("fabric", 50, 2, False, marks=FULL_SIZE, id="two-replicas"),
        pytest.param("fabric", 50, 1, True, marks=FULL_SIZE, id="restored"),
    ],
    indirect=["network"],
)
def test_nothing_is_lost(serve, consortium, network, request, kills, replicas, restored):
    signers = [start_rolling(serve, consortium, **PACE)]
    key_id = new_rolling_client(consortium, "user1")["key_id"]
    if replicas == 2:
        signers.append(RollingSigner(serve, consortium, "replica", **PACE).start())

    with load_on(consortium, signers) as load:
        kill_in_turn(signers, load, kills // 2)
        if restored:
            restore_elsewhere(consortium, signers[0])
        kill_in_turn(signers, load, kills // 2)
        if network.kind == "fabric":
            fabric = request.getfixturevalue("fabric_network")
            stop_for_a_while(fabric, "peer0.org2", load)
            stop_for_a_while(fabric, eventually(lambda: raft_leader(fabric)), load)
        load.go_on()
    assert_all_proven(consortium, signers, load, key_id)

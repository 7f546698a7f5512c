"""The proxy before a real peer and a real orderer that demand their clients' certificates."""

import hashlib
import ssl

import grpc
import pytest
import yaml

from support.consortium import Consortium
from support.guard import eventually
from support.proxy import ANYWHERE, Caller, Proxy, failure, profile_at, refusal
from support.wire import one

pytestmark = pytest.mark.fabric
PEER = "peer1.org1"
DELIVERS = ("protos.Deliver/Deliver", "orderer.AtomicBroadcast/Deliver")


@pytest.fixture
def demanding(fabric_network):
    """Restarts a peer and an orderer that no profile names, and gives their addresses."""
    nodes = fabric_network.nodes()
    orderer = max(name for name in nodes if name.startswith("orderer"))
    changes = {
        f"{PEER}/core.yaml": ("peer", "tls", "clientAuthRequired"),
        f"{orderer}/orderer.yaml": ("General", "TLS", "ClientAuthRequired"),
    }
    originals = {}

    def restart():
        fabric_network.net.ok("stop", PEER, orderer)
        fabric_network.net.ok("start", PEER, orderer)

    for name, (part, section, switch) in changes.items():
        path = fabric_network.dir / "nodes" / name
        originals[path] = path.read_text()
        settings = yaml.safe_load(originals[path])
        settings[part][section][switch] = True
        path.write_text(yaml.safe_dump(settings))
    try:
        restart()
        yield nodes[PEER]["address"], nodes[orderer]["address"]
    finally:
        for path, text in originals.items():
            path.write_text(text)
        restart()


def test_transactions_and_blocks_pass(selvage, serve, fabric_network, tmp_path, key, request):
    consortium = Consortium(selvage, serve, fabric_network, tmp_path)
    consortium.new_client("user1")
    peer, orderer = request.getfixturevalue("demanding")
    (tls,) = fabric_network.dir.glob("identities/**/users/User1@org1*/tls")
    ours = {"tls_client_cert": str(tls / "client.crt"), "tls_client_key": str(tls / "client.key")}
    user1, peer_ca = fabric_network.profile(), tls / "ca.crt"
    with Caller(profile_at(peer, user1, tmp_path, tls_ca=peer_ca)) as direct:
        assert failure(direct.endorse, direct.write(key)).code().name == "UNAVAILABLE"

    profile = profile_at(peer, user1, tmp_path, tls_ca=peer_ca, **ours)
    to_orderer = {"address": orderer, "tls_ca": fabric_network.env()["ORDERER_CA"]} | ours
    proxy = Proxy(
        serve,
        consortium,
        channels=[{"trust": str(consortium.trust), "profile": str(profile)}],
        listeners=[{"listen": ANYWHERE, "orderer": to_orderer}],
    ).start()
    user, admin = proxy.caller(), proxy.caller("org1", "admin")

    def attempt(step):
        """The nodes have only just found each other again."""

        def once():
            try:
                return step()
            except grpc.RpcError:
                return None

        return eventually(once, timeout=120)

    first, second = user.write(f"{key}-1"), user.write(f"{key}-2")
    envelopes = [attempt(lambda each=each: user.envelope(each)) for each in (first, second)]
    attempt(lambda: user.send(envelopes[0]) == b"")
    attempt(lambda: user.broadcast(envelopes[1]) == [(200, "")])
    last = max((user.committed(each) for each in (first, second)), key=lambda c: c["block"])
    report = consortium.audit(last)
    assert (report["ok"], report["transactions"]["verified"]) == (True, 2)

    def status(caller, method, claimed=b""):
        return one(list(caller.stream(method, [caller.seek(0, claimed)]))[-1], 1)

    shared = hashlib.sha256(ssl.PEM_cert_to_DER_cert((tls / "client.crt").read_text())).digest()
    for method in DELIVERS:
        assert (status(user, method), status(admin, method, shared)) == (200, 200)
        assert refusal(status, admin, method) == ("FAILED_PRECONDITION", "tls_binding")

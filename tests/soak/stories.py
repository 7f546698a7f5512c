"""The two ways to run Selvage that are soaked: their parts, and how their clients write."""

from soak.parts import FollowerPart, GuardPart, NodePart, SignerPart
from soak.traffic import new_asset
from support import gate, guard
from support.consortium import Consortium
from support.gated_site import GatedSite

MODES = ("inline", "rollup")


class GuardStory:
    """Clients seal their requests, each mode with the key of that name, and a guard enforces."""

    chaincode_node = "asset-upstream"
    during_upsets = ()
    refusal_in = staticmethod(guard.refusal_in)

    def __init__(self, selvage, serve, network, folder):
        self.consortium = consortium = Consortium(selvage, serve, network, folder)
        self.signer = SignerPart(serve, consortium)
        for mode in MODES:
            consortium.run.ok("signer", "create-key", mode, "--seal-mode", mode)
            consortium.enrol("--key", mode)
        self.relays = (GuardPart(serve, consortium, serve.enter_context(network.vacated())),)
        self.follower = FollowerPart(serve, consortium)
        self.writes = {mode: ("--seal", mode) for mode in MODES}


class GateStory:
    """Clients only dial the proxy. The whole channel is covered, and three gates enforce."""

    chaincode_node = "asset"
    during_upsets = ("endorse.rejected",)  # the proxy's ABORTED, when an endorser has no signer
    refusal_in = staticmethod(gate.code_in)

    def __init__(self, selvage, serve, network, folder):
        site = GatedSite(selvage, serve, network, folder).enforce()
        self.consortium = consortium = site.consortium
        self.signer = SignerPart(serve, consortium)
        consortium.run.ok("signer", "create-key", "rollup", "--seal-mode", "rollup")
        consortium.enrol("--key", "rollup", "--profile", network.profile(user="admin"))
        nodes = (site.gates[0], site.endorsers["peer0.org1"], site.proxy)
        self.relays = [NodePart(folder, node) for node in nodes]
        self.follower = FollowerPart(serve, consortium)
        self.writes = {
            "inline": ("--profile", network.dir / "org1-user1-proxy.yaml"),
            "rollup": ("--profile", network.dir / "org1-admin-proxy.yaml"),
        }
        # A proxy keeps 8 MiB of the seals that it has submitted, those of some 1,200 transactions.
        # Until it has as many, that looks like a leak.
        burst = ("load", *self.writes["rollup"], "--rate", 70, "--duration", "20s")
        consortium.run.ok(*burst, *new_asset("{key}"), "linen", timeout=300)

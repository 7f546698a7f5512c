"""The commands that change keys, through a peer that has no blocks from before its snapshot."""

import shutil

import pytest

from support.consortium import Consortium, refusal
from support.guard import eventually
from support.network import Network
from support.sites import rejoin_from_snapshot


@pytest.mark.slow
@pytest.mark.fabric
def test_enrols_rotates_and_revokes(selvage, serve, tmp_path):
    with Network(tmp_path / "network") as network:
        network.up("--leveldb", "--chaincodes", "selvage-registry")
        consortium = Consortium(selvage, serve, network, tmp_path)
        issuer = consortium.new_issuer_on_signer("issuer")
        for name in ("gone", "kept", "late", "last"):
            consortium.new_client(name, issuer=issuer)
        consortium.revoke("--key", "gone", issuer=issuer)
        rejoin_from_snapshot(network)
        shutil.rmtree(consortium.cache)
        eventually(lambda: consortium.run("submit", "selvage-registry", "head").returncode == 0, 90)

        consortium.new_client("new", issuer=issuer)
        code, message = refusal(consortium.record("enrol", "--key", "gone", issuer=issuer))
        assert (code, "is revoked from block" in message) == (1, True)
        waits = ("--announce", "0s", "--drain", "0s")
        assert consortium.rotate("--key", "kept", *waits, issuer=issuer)["version"] == 2
        assert consortium.revoke("--key", "late", issuer=issuer)["checked"]

        network.net.ok("stop", "selvage-registry")
        shutil.rmtree(consortium.cache)
        result = consortium.record("revoke", "--key", "last", issuer=issuer)
        assert (result.returncode, result.json()["checked"]) == (3, False)

        whole_ledger = ("--profile", network.profile("org2"), "--trust", consortium.trust)

        def accepted():
            return consortium.run("audit", "--json", *whole_ledger).json()["records"]["accepted"]

        eventually(lambda: accepted() == 11)

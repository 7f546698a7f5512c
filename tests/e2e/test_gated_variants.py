"""Gates in front of SmartBFT, and under mutual TLS."""

import pytest

from support.endorsed_site import MODES
from support.gate import code_in
from support.gated_site import GatedSite, needs_tools
from support.network import Network
from support.program import Program
from support.proxy import failure
from support.retrying_load import RetryingLoad, text_of

pytestmark = [pytest.mark.fabric, needs_tools]


@pytest.mark.parametrize(
    "options",
    [
        "--mutual-tls",
        pytest.param("--bft", marks=pytest.mark.slow),
        pytest.param("--bft --mutual-tls", marks=pytest.mark.slow),
    ],
)
def test_a_sealed_write_commits_and_a_refusal_reaches_the_application(
    selvage, serve, tmp_path, options
):
    if "--bft" in options and "Version: v2." in Program("orderer").ok("version").stdout:
        pytest.skip("Fabric 2.5 has no SmartBFT")
    network = serve.enter_context(Network(tmp_path / "network"))
    network.up("--leveldb", "--batch-timeout", "50ms", *options.split())
    site = GatedSite(selvage, serve, network, tmp_path).enforce()
    assert len(site.gates) == (4 if "--bft" in options else 3)

    direct = site.caller_at(network.nodes()["peer0.org1"]["address"])
    unsealed = direct.write("unsealed")
    envelope = direct.envelope(unsealed)
    assert code_in(text_of(failure(direct.send, envelope))) == ("missing_seal", "no")
    command = selvage("submit", "--profile", network.profile(), "asset", "CreateAsset", *"abc")
    assert (command.returncode != 0, code_in(command.stderr)) == (True, ("missing_seal", "no"))
    if "--mutual-tls" in options:
        for gate in site.gates:
            with site.caller_at(gate.settings["listen"], shows_certificate=False) as stranger:
                assert failure(stranger.broadcast, envelope).code().name == "UNAVAILABLE"

    with RetryingLoad(site, clients=1) as load:
        for mode in MODES:
            site.seal_in(mode)
            load.await_commits(2)
    report, classes = site.audit()
    assert (report["ok"], report["findings"]) == (True, [])
    load.check(classes)
    assert not [e for block in site.blocks() for e in block.envelopes if unsealed.tx_id in e]

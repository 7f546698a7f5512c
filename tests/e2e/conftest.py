"""One suite, two networks: each test that uses `network` runs on the sandbox and on real Fabric.

A network lasts for the whole session, so a test makes its own keys and expects no given height.
"""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.consortium import Consortium
from support.courier import Courier
from support.node import PROBE, Client, NodeProcess, start_probe
from support.ports import free_port
from support.proxied import CHAINCODE, Proxied
from support.service import Services
from support.twins import SHARED_COLLECTION


@dataclass
class Network:
    """Channel `mychannel`, with the chaincodes `selvage-registry` and `asset` running."""

    kind: str
    dir: Path
    start_probe: Callable[[Services], None]

    @property
    def ledger(self):
        return self.dir / "ledger"

    @property
    def genesis(self):
        return self.dir / "genesis.block"

    def profile(self, org="org1", user="user1"):
        return self.dir / f"{org}-{user}.yaml"


@pytest.fixture(scope="session")
def on_sandbox(selvage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sandbox")
    anywhere = ("--listen", "127.0.0.1:0")
    with Services() as serve:
        chaincodes = {
            "selvage-registry": serve("registry", *anywhere, "--id", "registry").address,
            "asset": serve("demo", "chaincode", *anywhere).address,
            PROBE: f"127.0.0.1:{free_port()}",
        }
        options = (f"--chaincode={name}={address}" for name, address in chaincodes.items())
        serve("sandbox", "--dir", folder, *anywhere, *options)
        yield Network("sandbox", folder, lambda owner: start_probe(owner, chaincodes[PROBE]))


@pytest.fixture(scope="session")
def on_fabric(fabric_network):
    def deploy_probe(owner):
        address = f"127.0.0.1:{free_port()}"
        start_probe(owner, address, fabric_network.deploy(PROBE, address))

    return Network("fabric", fabric_network.dir, deploy_probe)


@pytest.fixture(
    scope="session", params=["sandbox", pytest.param("fabric", marks=pytest.mark.fabric)]
)
def network(request):
    return request.getfixturevalue(f"on_{request.param}")


@pytest.fixture(scope="session")
def node():
    with NodeProcess() as process:
        yield process


@pytest.fixture(scope="session")
def sdk(network, node):
    """Org1's user1 on the official Node SDK, calling the Node chaincode `probe`.

    For another user or chaincode: `dataclasses.replace(sdk, chaincode="asset")`.
    """
    with Services() as serve:
        network.start_probe(serve)
        yield Client(node, network.profile())


@pytest.fixture
def key():
    """A ledger key, or a prefix of keys, that no other test uses."""
    return uuid.uuid4().hex


@pytest.fixture
def trust_version():
    return 2


@pytest.fixture
def consortium(selvage, serve, network, tmp_path, trust_version):
    return Consortium(selvage, serve, network, tmp_path, trust_version=trust_version)


@pytest.fixture
def courier(consortium, selvage):
    return Courier(consortium, selvage)


@pytest.fixture(scope="session")
def _proxied_chaincode(fabric_network, tmp_path_factory):
    address = f"127.0.0.1:{free_port()}"
    collections = tmp_path_factory.mktemp("proxied") / "collections.json"
    collections.write_text(json.dumps([SHARED_COLLECTION]))
    package_id = fabric_network.deploy(CHAINCODE, address, "--collections", collections)
    with Services() as serve:
        start_probe(serve, address, package_id)
        yield


@pytest.fixture(scope="module", params=["transactions", "everything"])
def proxy_on_fabric(request, selvage, fabric_network, _proxied_chaincode, tmp_path_factory):
    """Under each rule. It has TLS under the first only, so clients are tried both ways."""
    with Services() as serve:
        consortium = Consortium(selvage, serve, fabric_network, tmp_path_factory.mktemp("proxy"))
        yield Proxied(serve, consortium, request.param, tls=request.param == "transactions")


@pytest.fixture
def proxied(proxy_on_fabric):
    proxy_on_fabric.forget()
    return proxy_on_fabric

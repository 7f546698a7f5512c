"""Caliper and fabric-network, from tests/node-slow, and the connection profile that both read."""

import pytest

from support.node import FOLDER, require_node
from support.paths import ROOT
from support.program import Program

MODULES = ROOT / "tests/node-slow/node_modules"
SOURCES = FOLDER / "slow"
TIMEOUT_S = 180


def node_with(sdk, folder):
    """Node.js, which finds this one of the two SDKs under its true name."""
    require_node()
    if not MODULES.is_dir():
        pytest.skip(f"the Node packages are missing: run npm ci in {MODULES.parent}")
    link = folder / "bound" / sdk
    link.parent.mkdir(parents=True)
    link.symlink_to(MODULES / f"aliased-{link.name}")
    return Program("node", env={"NODE_PATH": f"{folder / 'bound'}:{MODULES}"}, timeout=TIMEOUT_S)


def connection_profile(org, peers, orderer):
    """For a client of `org`. `peers` has a listener for each organisation."""

    def node(listener):
        if not listener.tls_ca:
            return {"url": f"grpc://{listener.address}"}
        return {
            "url": f"grpcs://{listener.address}",
            "tlsCACerts": {"path": str(listener.tls_ca)},
            "grpcOptions": {"ssl-target-name-override": "localhost"},
        }

    return {
        "name": "proxied",
        "version": "1.0.0",
        "client": {"organization": org},
        "organizations": {name: {"mspid": f"{name.title()}MSP", "peers": [name]} for name in peers},
        "channels": {"mychannel": {"peers": {name: {} for name in peers}, "orderers": ["orderer"]}},
        "peers": {name: node(listener) for name, listener in peers.items()},
        "orderers": {"orderer": node(orderer)},
    }

"""Changes a real channel's configuration with Fabric's own commands."""

import json

from support.program import Program
from support.wire import field, one

CONFIG_UPDATE = 2


def add_policy(network, name, folder, orderer=None):
    """A configuration update by Org1's administrator, which changes nothing for other tests.

    `orderer` is the options with which `peer` reaches one.
    """
    env = network.env("org1")
    peer, configtxlator = Program("peer", "channel", env=env), Program("configtxlator")
    orderer = orderer or ("-o", env["ORDERER_ADDRESS"], "--tls", "--cafile", env["ORDERER_CA"])
    peer.ok("fetch", "config", folder / "config.block", "-c", network.channel, *orderer)
    original = one((folder / "config.block").read_bytes(), 2, 1, 1, 2, 1)
    config = configtxlator.ok("proto_decode", "--type=common.Config", stdin=original).json()
    orgs = config["channel_group"]["groups"]["Application"]["groups"]
    (policies,) = (org["policies"] for label, org in orgs.items() if "Org1" in label)
    policies[name] = policies["Readers"]
    updated = configtxlator.ok("proto_encode", "--type=common.Config", stdin=json.dumps(config))
    (folder / "original").write_bytes(original)
    (folder / "updated").write_bytes(updated.stdout_bytes)
    both = ("--original", folder / "original", "--updated", folder / "updated")
    update = configtxlator.ok("compute_update", "--channel_id", network.channel, *both).stdout_bytes
    header = field(1, field(1, CONFIG_UPDATE) + field(4, network.channel))
    (folder / "update").write_bytes(field(1, field(1, header) + field(2, field(1, update))))
    peer.ok("update", "-f", folder / "update", "-c", network.channel, *orderer)

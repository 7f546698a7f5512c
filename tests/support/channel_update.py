"""Changes a real channel's configuration with Fabric's own commands."""

import json

from support.program import Program
from support.wire import field, one

CONFIG_UPDATE = 2


def policy_update(network, name, folder, org="Org1"):
    """A ConfigUpdate that gives the organisation a policy, and changes nothing for others."""
    peer, configtxlator = Program("peer", env=network.env("org1")), Program("configtxlator")
    peer.ok("channel", "fetch", "config", folder / "config.block", "-c", network.channel)
    original = one((folder / "config.block").read_bytes(), 2, 1, 1, 2, 1)
    config = configtxlator.ok("proto_decode", "--type=common.Config", stdin=original).json()
    sides = config["channel_group"]["groups"].values()
    orgs = (each for side in sides for label, each in side["groups"].items() if org in label)
    (policies,) = (each["policies"] for each in orgs)
    policies[name] = policies["Readers"]
    updated = configtxlator.ok("proto_encode", "--type=common.Config", stdin=json.dumps(config))
    (folder / "original").write_bytes(original)
    (folder / "updated").write_bytes(updated.stdout_bytes)
    both = ("--original", folder / "original", "--updated", folder / "updated")
    return configtxlator.ok("compute_update", "--channel_id", network.channel, *both).stdout_bytes


def add_policy(network, name, folder, orderer=None):
    """That update, by Org1's administrator. `orderer` is how `peer` reaches one."""
    env = network.env("org1")
    orderer = orderer or ("-o", env["ORDERER_ADDRESS"], "--tls", "--cafile", env["ORDERER_CA"])
    update = policy_update(network, name, folder)
    header = field(1, field(1, CONFIG_UPDATE) + field(4, network.channel))
    (folder / "update").write_bytes(field(1, field(1, header) + field(2, field(1, update))))
    words = ("channel", "update", "-f", folder / "update", "-c", network.channel, *orderer)
    Program("peer", env=env).ok(*words)

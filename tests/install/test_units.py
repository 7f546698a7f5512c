"""The systemd units: systemd accepts them, and their command lines run the real services."""

import os
import re
import shlex
import signal

import pytest

from support.installed import require
from support.paths import RECORDED
from support.ports import free_port
from support.service import LISTENING

UNITS = ("signer", "registry", "guard@", "proxy@", "endorser@", "gate@", "audit@")


def unit_file(installed, name):
    return installed.prefix / f"lib/systemd/system/selvage-{name}.service"


@pytest.mark.parametrize("name", UNITS)
def test_systemd_accepts_it_and_finds_it_hardened(installed, name):
    analyze = require("systemd-analyze", "--man=no")
    assert analyze.ok("verify", unit_file(installed, name)).stderr == ""
    if "--offline" not in analyze.ok("--help").stdout:
        pytest.skip("this systemd rates only units that it has loaded")
    analyze.ok("security", "--offline=true", "--threshold=15", unit_file(installed, name))


@pytest.fixture
def start(installed, serve, tmp_path):
    """Runs a unit's ExecStart, as the instance `asset`, with /etc and /var under tmp_path."""
    users = (installed.prefix / "lib/sysusers.d/selvage.conf").read_text()

    def start(name, options="", **variables):
        text = unit_file(installed, name).read_text().replace("\\\n", "").replace("%i", "asset")
        unit = dict(re.findall(r"^(\w+)=(.*)", text, re.MULTILINE))
        assert f"\nu {unit['User']} " in users
        if "StateDirectory" in unit:
            (tmp_path / "var/lib" / unit["StateDirectory"]).mkdir(parents=True, exist_ok=True)
        program, *words = shlex.split(unit["ExecStart"].replace("$OPTIONS", options))
        words = [f"{tmp_path}{word}" if word.startswith("/") else word for word in words]
        return serve.other(program, *words, env=variables, cwd="/")

    return start


def test_the_signer_serves_a_keystore_and_survives_a_reload(installed, start, tmp_path):
    key, keystore = tmp_path / "etc/selvage/signer", tmp_path / "var/lib/selvage-signer"
    for folder in (key, keystore):
        folder.mkdir(parents=True)
    (key / "keystore.key").write_bytes(os.urandom(32))
    files = ("--keystore", keystore / "signer.db", "--key-file", key / "keystore.key")
    token = installed.selvage.ok("signer", "init", *files).stdout.strip()

    signer = start("signer", "--listen 127.0.0.1:0")
    client = {"SELVAGE_SIGNER": signer.wait_for(LISTENING)[1], "SELVAGE_TOKEN": token}
    signer.process.send_signal(signal.SIGHUP)
    installed.selvage.ok("signer", "create-key", "shop", env=client)
    assert signer.stop() == 0


def test_the_services_of_a_channel_work_together(installed, start, serve, tmp_path):
    registry = start("registry", "--listen 127.0.0.1:0", CHAINCODE_ID="registry:1")
    chaincode = f"selvage-registry={registry.wait_for(LISTENING)[1]}"
    folder = tmp_path / "etc/selvage/audit/asset"
    serve("sandbox", "--dir", folder, "--listen", "127.0.0.1:0", "--chaincode", chaincode)
    (folder / "org1-user1.yaml").rename(folder / "profile.yaml")
    installed.selvage.ok("root", "create", "--out", "root.key", cwd=folder)
    trust = "--profile profile.yaml --root Org1MSP=root.pub --require asset --out trust.yaml"
    installed.selvage.ok("trust", "create", *trust.split(), cwd=folder)

    config = tmp_path / "etc/selvage/guard/asset/guard.yaml"
    config.parent.mkdir(parents=True)
    config.write_text(f"""
chaincode: asset
listen: 127.0.0.1:0
upstream: unix:{tmp_path}/none
package_id: asset:1
state: {tmp_path}/var/lib/selvage-guard/asset.db
channels: [{{trust: {folder}/trust.yaml, profile: {folder}/profile.yaml}}]
""")
    config = tmp_path / "etc/selvage/endorser/asset/endorser.yaml"
    config.parent.mkdir(parents=True)
    config.write_text(f"{{listen: '127.0.0.1:0', peer: 'unix:none', trust: {folder}/trust.yaml}}")
    endorser = start("endorser@", f"--signer 127.0.0.1:{free_port()}", SELVAGE_TOKEN="unused")
    endorser.wait_for(LISTENING)
    assert endorser.stop() == 0

    config = tmp_path / "etc/selvage/proxy/asset/proxy.yaml"
    config.parent.mkdir(parents=True)
    config.write_text(f"""
listeners: [{{listen: '127.0.0.1:0'}}]
state: {tmp_path}/var/lib/selvage-proxy/asset.db
channels: [{{trust: {folder}/trust.yaml, profile: {folder}/profile.yaml}}]
""")
    proxy = start("proxy@", f"--signer 127.0.0.1:{free_port()}", SELVAGE_TOKEN="unused")
    proxy.wait_for(LISTENING)
    assert proxy.stop() == 0

    config = tmp_path / "etc/selvage/gate/asset/gate.yaml"
    config.parent.mkdir(parents=True)
    config.write_text(f"""
mode: observe
listen: 127.0.0.1:0
orderer: unix:none
msp_id: Org1MSP
msp_dir: {next(folder.glob("*/*/org1*/users/*/msp"))}
trust: {RECORDED}/gate/trust.yaml
state: {tmp_path}/var/lib/selvage-gate/asset
""")
    gate = start("gate@")
    gate.wait_for(LISTENING)
    assert gate.stop() == 0

    guard, audit = start("guard@", "--mode enforce"), start("audit@", "--json")
    guard.wait_for(LISTENING)
    audit.wait_for("caught_up")
    assert [service.stop() for service in (guard, audit, registry)] == [0, 0, 0]
    assert (tmp_path / "var/lib/selvage-audit/asset.db").exists()

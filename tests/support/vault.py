"""HashiCorp's `vault` command and a development server, kept to loopback and a folder."""

import shutil

import pytest

from support.paths import ROOT
from support.ports import free_port
from support.program import Program
from support.signer import Signer

ROOT_TOKEN = "root-token-for-tests"


def vault_path():
    path = shutil.which("vault", path=ROOT / "build/vault/bin") or shutil.which("vault")
    if not path:
        pytest.skip("there is no vault command: see scripts/install-vault")
    return path


def environment(home):
    """Drivers linked into `vault` look for a cloud and a desktop session whenever it starts."""
    return {
        "HOME": home,
        "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    }


def vault_command(signer, home):
    target = {"VAULT_ADDR": f"http://{signer.service.address}", "VAULT_TOKEN": signer.token}
    return Program(vault_path(), env=environment(home) | target)


def dev_vault(serve, home):
    """A server with Transit mounted, to be called as a signer is."""
    address = f"127.0.0.1:{free_port()}"
    options = ["-dev-no-store-token", f"-dev-root-token-id={ROOT_TOKEN}"]
    options += [f"-dev-listen-address={address}"]
    service = serve.other(vault_path(), "server", "-dev", *options, env=environment(home))
    service.wait_for("^Root Token: ")
    service.address = address
    vault = Signer(service, ROOT_TOKEN)
    assert vault.call("POST", "/v1/sys/mounts/transit", {"type": "transit"}).status == 204
    return vault

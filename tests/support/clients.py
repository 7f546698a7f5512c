"""The packages of clients/, installed and built as an application would have them."""

import json
import os
import shutil

import pytest

from support.node import FOLDER, require_node
from support.paths import ROOT
from support.program import Program

NODE_CLIENT = ROOT / "clients/node"
BUILD_TIMEOUT_S = 300


def node_project(folder):
    """Installs the archive that `npm pack` makes, beside the SDK of tests/node."""
    require_node()
    if not (NODE_CLIENT / "node_modules").is_dir():
        pytest.skip(f"the Node packages are missing: run npm ci in {NODE_CLIENT}")
    npm = Program("npm", "--offline", "--no-update-notifier", timeout=BUILD_TIMEOUT_S)
    npm.ok("pack", "--pack-destination", folder, cwd=NODE_CLIENT)
    (folder / "package.json").write_text("{}")
    npm.ok("install", "--legacy-peer-deps", "--no-audit", *folder.glob("*.tgz"), cwd=folder)
    (folder / "node_modules/@hyperledger").symlink_to(FOLDER / "node_modules/@hyperledger")
    return folder


def go_driver(folder):
    """Builds tests/go. Gives a function from its request to its answer."""
    if not shutil.which("go"):
        pytest.skip("Go is not on PATH")
    settings = {name: value for name, value in os.environ.items() if name.startswith("GO")}
    go = Program("go", env=settings | {"GOPROXY": "off"}, timeout=BUILD_TIMEOUT_S)
    go.ok("build", "-buildvcs=false", "-o", folder / "driver", cwd=ROOT / "tests/go")
    return lambda **request: Program(folder / "driver").ok(stdin=json.dumps(request)).json()

"""The Node and Go packages, as an application gets them."""

import json
import os
import re
import shutil

from support.clients import BUILD_TIMEOUT_S, NODE_CLIENT
from support.installed import VERSION, require
from support.paths import ROOT
from support.program import Program

LICENCE = (ROOT / "LICENSE").read_bytes()

GO_SOURCE = """package main

import (
	"fmt"

	"selvage.example/selvage"
)

func main() {
	config := selvage.Config{Signers: []string{"unix:s"}, Token: "t", Key: "k"}
	sealer, err := selvage.NewSealer(config)
	fmt.Printf("%T %v", sealer, err)
}
"""


def test_the_node_package_has_the_projects_version_and_licence():
    npm = require("npm", "--offline", "--no-update-notifier")
    (archive,) = npm.ok("pack", "--dry-run", "--ignore-scripts", "--json", cwd=NODE_CLIENT).json()
    assert archive["version"] == VERSION
    assert "LICENSE" in [file["path"] for file in archive["files"]]
    assert (NODE_CLIENT / "LICENSE").read_bytes() == LICENCE
    assert json.loads((NODE_CLIENT / "package-lock.json").read_text())["version"] == VERSION


def test_a_copy_of_the_go_module_serves_a_new_one_as_its_readme_says(tmp_path):
    require("go")
    module = shutil.copytree(ROOT / "clients/go", tmp_path / "clients/go")
    assert (module / "LICENSE").read_bytes() == LICENCE
    command = re.search(r"```sh\n(.*)\n", (module / "README.md").read_text())[1]
    assert f"@v{VERSION} " in command

    app = tmp_path / "app"
    app.mkdir()
    (app / "main.go").write_text(GO_SOURCE)
    settings = {name: value for name, value in os.environ.items() if name.startswith("GO")}
    shell = Program("sh", "-ec", env=settings | {"GOPROXY": "off"}, timeout=BUILD_TIMEOUT_S)
    script = f"go mod init app; {command.replace('PATH/TO', '..')}; go mod tidy; go run ."
    assert shell.ok(script, cwd=app).stdout == "*selvage.Sealer <nil>"

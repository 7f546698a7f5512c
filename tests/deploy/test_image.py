"""The image's build sees what it needs, and the other files ask for the image that it makes."""

import re

from support import manifests
from support.paths import ROOT


def test_the_context_has_every_folder_that_cmake_names():
    admitted = set(re.findall(r"^!(\S+)", (ROOT / ".dockerignore").read_text(), re.M))
    files = [ROOT / "CMakeLists.txt", *(ROOT / "cmake").glob("*.cmake")]
    code = re.sub(r'#.*|CACHE STRING ".*"', "", "".join(file.read_text() for file in files))
    first_parts = re.findall(r"(?:[ (]|SOURCE_DIR\}/)([\w.]+)(?=[/ )\n])", code)
    named = {name for name in first_parts if (ROOT / name).exists()}
    assert {"src", "docs", "packaging"} <= named
    assert named - admitted == {"tests"}  # the Dockerfile turns them off
    assert [name for name in admitted if not (ROOT / name).exists()] == []


def test_every_tag_is_the_programs_version(selvage):
    version = re.search(r"\d+\.\d+\.\d+", selvage.ok("--version").stdout)[0]
    for file in ("deploy/Dockerfile", "deploy/compose/compose.yaml", "docs/deploy.md"):
        assert set(re.findall(r"selvage:([\d.]+)", (ROOT / file).read_text())) == {version}, file
    assert [image["newTag"] for image in manifests.kustomization()["images"]] == [version]

import pytest

from support.installed import VERSION, Installed, make, require
from support.paths import OPTIMISED
from support.program import Program


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("installed") / "my tools"
    make.ok("install", f"PREFIX={prefix}")
    return Installed(prefix)


@pytest.fixture(scope="session")
def package():
    require("dpkg-shlibdeps")
    architecture = Program("dpkg").ok("--print-architecture").stdout.strip()
    path = OPTIMISED / f"selvage_{VERSION}_{architecture}.deb"
    path.unlink(missing_ok=True)
    make.ok("package")
    return path


@pytest.fixture(scope="session")
def unpacked(package, tmp_path_factory):
    root = tmp_path_factory.mktemp("unpacked")
    Program("dpkg-deb").ok("--extract", package, root)
    return Installed(root / "usr", sysroot=root)

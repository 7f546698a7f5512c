"""A PATH of the test's own making, for scripts that look for other programs."""

import shutil

from support.network import FABRIC_PROGRAMS

SYSTEM_PROGRAMS = (
    "awk bash cat cp cut dirname env grep gzip ln ls mkdir mv od realpath rm rmdir sed setsid sh "
    "sha256sum sleep tail tar timeout tr"
)


class Toolbox:
    """Holds the system's basic programs and only what a test adds."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {"PATH": folder}
        folder.mkdir()
        self.link(*SYSTEM_PROGRAMS.split())

    def link(self, *names):
        for name in names:
            (self.folder / name).symlink_to(shutil.which(name))

    def script(self, name, body):
        path = self.folder / name
        path.unlink(missing_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def mock_fabric(self, version="v3.1.5"):
        """Tools that do nothing, and nodes that note their pid and never become ready."""
        for name in FABRIC_PROGRAMS:
            self.script(name, "exit 0")
        node = f'echo $$ >>"{self.folder}/started"; exec sleep 300'
        self.script("peer", node)
        self.script("orderer", f'[ "$1" = version ] && echo " Version: {version}" && exit; {node}')

    def started(self):
        path = self.folder / "started"
        return path.read_text().split() if path.exists() else []

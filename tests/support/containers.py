"""Runs a container's command as a process, with its paths in a folder and its hosts on loopback."""

import http.client
import os
import re
import shutil
import ssl

from support.paths import SELVAGE_BIN
from support.ports import free_port
from support.program import Program

PATH = f"{SELVAGE_BIN.parent}:{os.environ['PATH']}"
ADDRESS = re.compile(r"([\w.-]+):(\d{4})\b")


class Container:
    """`hosts` maps each "HOST:PORT" that it may dial to loopback. Any other fails the test."""

    def __init__(self, root):
        self.root = root
        self.hosts = {}
        self.dialled = set()
        self.service = None
        self.ports = {}

    def address(self, port):
        if int(port) not in self.ports:
            self.ports[int(port)] = free_port()
        return f"127.0.0.1:{self.ports[int(port)]}"

    def _resolve(self, match):
        if match[1] == "0.0.0.0":
            return self.address(match[2])
        self.dialled.add(match[0])
        return self.hosts[match[0]]

    def localise(self, text):
        text = ADDRESS.sub(self._resolve, str(text))
        return re.sub(r"/(etc|var/lib)/selvage\b", lambda path: f"{self.root}{path[0]}", text)

    def mount(self, source, target, read_only):
        inside = self.root / target.lstrip("/")
        inside.parent.mkdir(parents=True, exist_ok=True)
        assert source.exists(), f"nothing to mount at {target}"
        if not read_only:
            inside.symlink_to(source)
        elif source.is_file():
            inside.write_text(self.localise(source.read_text()))
        else:
            shutil.copytree(source, inside, symlinks=True)
            for file in inside.rglob("*.yaml"):
                if not file.is_symlink():
                    file.write_text(self.localise(file.read_text()))

    def run(self, *command):
        return Program(env={"PATH": PATH}).ok(*map(self.localise, command))

    def start(self, serve, args, env):
        """As under the image's entry point."""
        env = {name: self.localise(value) for name, value in env.items()}
        self.service = serve.other(SELVAGE_BIN, *map(self.localise, args), env=env)
        self.service.wait_for("operations on" if "--follow" in args else "^listening")

    def get(self, port, path, tls=False):
        """The status and the body. Like a kubelet, it checks no certificate."""
        if tls:
            context = ssl.create_default_context()
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            link = http.client.HTTPSConnection(self.address(port), timeout=30, context=context)
        else:
            link = http.client.HTTPConnection(self.address(port), timeout=30)
        try:
            link.request("GET", path)
            response = link.getresponse()
            return response.status, response.read().decode()
        finally:
            link.close()

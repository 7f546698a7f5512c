"""A real nginx on loopback, in front of a gRPC service or a signer."""

import os
import shutil
import socket

import pytest

from support.guard import eventually
from support.ports import free_port

CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    log_format calls '$connection $server_protocol $status $uri';
    access_log access.log calls;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port} {ssl} http2;
        {settings}
        location / {{ {route}; }}
    }}
}}
"""


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Nginx:
    """`route` is such as "grpc_pass ADDRESS". `tls` is a folder with tls.crt and tls.key."""

    def __init__(self, serve, folder, route, settings="", tls=None):
        program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
        if not program:
            pytest.skip("nginx is not installed")
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._dir = folder / f"nginx-{self.port}"
        self._dir.mkdir()
        if tls:
            settings += f"ssl_certificate {tls}/tls.crt; ssl_certificate_key {tls}/tls.key;"
        config = CONFIG.format(
            port=self.port, ssl="ssl" * bool(tls), settings=settings, route=route
        )
        (self._dir / "nginx.conf").write_text("error_log stderr;" + config)
        self.service = serve.other(program, "-p", f"{self._dir}/", "-c", "nginx.conf")
        eventually(lambda: self.service.process.poll() is not None or _listens(self.port))
        assert self.service.process.poll() is None, self.service.stderr

    def calls(self):
        """The connection's number, the protocol, the status and the path of each that has ended."""
        return [line.split() for line in (self._dir / "access.log").read_text().splitlines()]

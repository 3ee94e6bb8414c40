"""A real nginx in front of a server."""

import contextlib
import os
import shutil
import socket
import subprocess

import pytest
from tests.support.server import wait_until

CONFIGURATION = """
daemon off; pid nginx.pid; user {user};
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen {address} http2; location / {{ grpc_pass {upstream}; {directives} }} }}
}}
"""


@contextlib.contextmanager
def nginx(folder, upstream, directives="", user="root"):
    """Gives its address. Its log is `nginx/error.log` in the folder."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("needs nginx")
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    address, folder = f"127.0.0.1:{port}", folder / "nginx"
    folder.mkdir()
    parts = {"user": user, "address": address, "upstream": upstream, "directives": directives}
    (folder / "nginx.conf").write_text(CONFIGURATION.format(**parts))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            wait_until(lambda: proxy.poll() is not None or (folder / "nginx.pid").exists())
            assert proxy.poll() is None, (folder / "error.log").read_text()
            yield address
        finally:
            proxy.terminate()

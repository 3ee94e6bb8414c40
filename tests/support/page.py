"""Talking to the page over plain HTTP, and `ltga view` in a process of its own."""

import contextlib
import csv
import http.client
import io
import json
import re
import signal
import subprocess
import sys
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Site:
    def __init__(self, url, token=None, tls=None):
        self.url, self.token, self.tls = url, token, tls

    @classmethod
    def of(cls, server, **more):
        """Its port stays the same across restarts."""
        url = re.findall(r'page served url="(.*?)"', server.log())[-1]
        server.options["web"] = urlsplit(url).netloc
        return cls(url, **more)

    def request(self, method, path, body=None, headers=None):
        address = urlsplit(self.url).netloc
        if self.tls:
            connection = http.client.HTTPSConnection(address, context=self.tls)
        else:
            connection = http.client.HTTPConnection(address)
        signed = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with contextlib.closing(connection):
            connection.request(method, path, body, signed | (headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path, **query):
        reply = self.request("GET", f"/api/{path}?{urlencode(query)}")
        assert reply.status == 200, reply.body
        return reply.json

    def post(self, path, body=None, headers=None):
        headers = {"Content-Type": "application/json"} | (headers or {})
        return self.request("POST", f"/api/{path}", json.dumps(body or {}), headers)

    def download(self, run_id, which="all"):
        """The rows of the CSV file, each by its columns' names."""
        reply = self.request("POST", f"/api/runs/{run_id}/download?which={which}", "", FORM)
        assert reply.status == 200, reply.body
        return list(csv.DictReader(io.StringIO(reply.body.decode())))

    def id_of(self, name):
        [run] = [run for run in self.get("runs")["runs"] if run["name"].endswith(name)]
        return run["id"]


@contextlib.contextmanager
def viewing(*arguments, command=("-m", "ltga.cli")):
    """Gives the Site, whose `process` has its stderr in a pipe."""
    command = [sys.executable, *command, "view", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            site = Site(process.stdout.readline().strip())
            assert site.url, process.stderr.read()
            site.process = process
            yield site
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()

"""Bare repositories served on loopback. Anyone may fetch, and a push needs the job's token."""

import os
import subprocess
from base64 import b64encode
from urllib.parse import urlsplit

from fake_github import TOKEN
from loopback import Handler, Reply, Server

LOGIN = b64encode(f"x-access-token:{TOKEN}".encode()).decode()


class GitHandler(Handler):
    def answer(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if "git-receive-pack" in self.path and LOGIN not in self.headers.get("Authorization", ""):
            self.send(Reply(b"", 401, {"WWW-Authenticate": 'Basic realm="git"'}))
            return
        url = urlsplit(self.path)
        variables = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "job",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        backend = subprocess.run(
            ["git", "http-backend"], input=data, env=os.environ | variables, capture_output=True
        )
        head, _, body = backend.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send(Reply(body, int(headers.pop("Status", "200")[:3]), headers))

    do_GET = do_POST = answer


class GitHost(Server):
    def __init__(self, root):
        super().__init__()
        self.root = root
        self.RequestHandlerClass = GitHandler

"""A local server with the part of the Hub's HTTP interface that uploads and downloads use."""

import base64
import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "stand-in-token"


def commit_of(files):
    return hashlib.sha1(b"".join(files.values())).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, content=b"", status=200, **headers):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: self.server.cut_after])

    def do_CONNECT(self):
        """As a proxy that wants a login."""
        self.reply(status=407)

    def do_PUT(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        _, _, kind, owner, name, _ = self.path.split("/")
        found = self.server.repositories[f"{owner}/{name}"]
        if kind != f"{found['asked'].get('type', 'model')}s":
            return self.reply(status=404, X_Error_Code="RepoNotFound")
        found["private"] = asked["visibility"] != "public"
        self.reply({})

    def do_POST(self):
        body, parts = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path.split("/")[2:]
        if self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        if refusal := self.server.refusals.get(parts[-1]):
            return self.reply(*refusal)
        if parts == ["repos", "create"]:
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            status = 409 if name in self.server.repositories else 200
            private = asked.get("private") or asked.get("visibility") == "private"
            self.server.repositories.setdefault(name, {"private": private, "commits": [], "asked": asked})
            return self.reply(
                {"url": f"{self.server.address}/{'spaces/' * (asked.get('type') == 'space')}{name}"}, status
            )
        if parts == ["validate-yaml"]:
            return self.reply({})
        if parts[3] == "preupload":
            files = [
                {"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in json.loads(body)["files"]
            ]
            return self.reply({"files": files})
        commits = self.server.repositories["/".join(parts[1:3])]["commits"]
        files = dict(commits[-1]) if commits else {}
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        commits.append(files)
        self.reply(
            {
                "commitUrl": f"{self.server.address}/{'/'.join(parts[1:3])}/commit/{commit_of(files)}",
                "commitOid": commit_of(files),
            }
        )

    def do_GET(self):
        parts = unquote(urlsplit(self.path).path).split("/")[1:]
        owner, name, action, revision, *path = (parts[2:] if parts[0] == "api" else parts) + ["revision", "main"] * (
            len(parts) == 4
        )
        self.server.asked.append("/".join(path))
        if refusal := self.server.refusals.get(action):
            return self.reply(*refusal, X_Error_Message=refusal[0]["error"])
        found = self.server.repositories.get(f"{owner}/{name}")
        if not found or (found["private"] and self.headers.get("Authorization") != f"Bearer {TOKEN}"):
            return self.reply(status=401, X_Error_Code="RepoNotFound")
        revisions = {commit_of(files): files for files in found["commits"]} | {"main": (found["commits"] or [{}])[-1]}
        if (files := revisions.get(revision)) is None:
            return self.reply(status=404, X_Error_Code="RevisionNotFound")
        if action == "revision":
            siblings = [{"rfilename": file} for file in files]
            return self.reply(
                {"id": f"{owner}/{name}", "sha": commit_of(files), "siblings": siblings, "private": found["private"]}
            )
        if action == "tree":
            return self.reply(
                [
                    {"type": "file", "path": p, "size": len(c), "oid": hashlib.sha1(c).hexdigest()}
                    for p, c in files.items()
                ]
            )
        if (content := files.get("/".join(path))) is None:
            return self.reply(status=404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit_of(files))
        self.reply(content, ETag=hashlib.sha1(content).hexdigest(), X_Repo_Commit=commit_of(files))

    do_HEAD = do_GET


@contextlib.contextmanager
def stand_in_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.address, server.repositories, server.asked = f"http://127.0.0.1:{server.server_port}", {}, []
        server.refusals, server.cut_after = {}, None  # (content, status) by action; bytes of any reply
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

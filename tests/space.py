"""The app as a Space runs it: the deployed files, in an environment of their own, behind a reverse proxy."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

from huggingface_hub import SpaceCard

from slr.benchmark.serving import running
from slr.hub.space import space_files

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
PROXY = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off; client_max_body_size 0;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream slr {{ hash $remote_addr consistent; {servers} }}
  server {{
    listen 127.0.0.1:{port};
    location / {{
      proxy_pass http://slr; proxy_http_version 1.1; proxy_buffering off;
      proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;
      proxy_set_header X-Forwarded-Host $http_host; proxy_set_header X-Forwarded-Proto $scheme;
    }}
  }}
}}"""


def uv(*arguments, cwd=None):
    """pip's stand-in here, since it links what it has once unpacked, where pip takes minutes over torch."""
    command = [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def new_environment(folder, *requirements, python=sys.executable):
    """Its Python."""
    for step in (["venv", "--python", python, folder], ["pip", "install", "--python", folder, *requirements]):
        done = uv(*step)
        assert done.returncode == 0, done.stderr
    return folder / "bin/python"


@contextlib.contextmanager
def space(folder):
    for name, source in space_files().items():
        (copy := folder / "app" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    card = SpaceCard.load(folder / "app/README.md").data
    added = [f"gradio[oauth,mcp]=={card.sdk_version}", "uvicorn", "spaces"]  # by the Space's builder
    python = new_environment(folder / "env", "-r", folder / "app/requirements.txt", *added)
    settings = {"SYSTEM": "spaces", "SPACE_ID": "someone/slr", "GRADIO_SSR_MODE": "true", "HF_HUB_OFFLINE": "1"}
    settings |= {"PATH": str(python.parent), "HOME": str(folder)}
    started = running([python, "-u", card.app_file], cwd=folder / "app", env=settings)
    with started as (address, _), proxied(folder, address) as outside:
        yield outside


@contextlib.contextmanager
def proxied(folder, *addresses):
    """One address for these servers, each visitor of which stays with one of them."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    servers = " ".join(f"server {urlsplit(address).netloc};" for address in addresses)
    (folder / "nginx.conf").write_text(PROXY.format(port=port, servers=servers))
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        while not (folder / "nginx.pid").exists():
            assert proxy.poll() is None
            time.sleep(0.05)
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            proxy.terminate()

"""Starting a browser, and cleaning up when the terminal closes."""

import mimetypes
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from urllib.request import urlopen

import pytest

from openends.review import desktop
from openends.review.app import create_app
from openends.review.workspace import Workspace


def test_scripts_are_scripts_whatever_the_registry_says(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    client = create_app(Workspace(tmp_path, tmp_path)).test_client()
    with client.get("/static/study.js") as response:
        assert response.mimetype == "text/javascript"


@pytest.mark.skipif(sys.platform == "win32", reason="permissions are POSIX's")
def test_the_browser_gets_a_private_file_where_a_snap_can_read_it(tmp_path, monkeypatch):
    opened, addresses = threading.Event(), []
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(desktop.platform, "release", lambda: "6.8.0-generic")
    monkeypatch.setattr(desktop.webbrowser, "open", lambda it: (addresses.append(it), opened.set()))
    with desktop.browser_at("http://127.0.0.1:1/secret/"):
        opened.wait()
        (file,) = tmp_path.glob("[!.]*")
        assert addresses == [file.as_uri()]
        assert "/secret/" in file.read_text()
        assert file.stat().st_mode & 0o077 == 0
    assert not file.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")
def test_under_wsl_windows_opens_the_file(tmp_path, monkeypatch):
    scripts = {"wslpath": 'echo "W:$2"', "explorer.exe": f'echo "$1" > "{tmp_path}/opened"; exit 1'}
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(desktop.platform, "release", lambda: "5.15.1-microsoft-standard-WSL2")
    desktop.show(Path("/home/me/page.html"))
    assert (tmp_path / "opened").read_text() == "W:/home/me/page.html\n"


@pytest.mark.skipif(sys.platform == "win32", reason="there is no such signal")
def test_closing_the_terminal_cleans_up(study, tmp_path):
    (scratch := tmp_path / "temporary").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "openends", "review", str(study.folder), "--no-browser"],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as server:
        try:
            urlopen(server.stdout.readline().split()[-1]).close()
            study.rename("1", 1, "Cost")
            assert list(scratch.glob("openends-*"))
        finally:
            server.send_signal(signal.SIGHUP)
    assert server.returncode == 0
    assert not list(scratch.glob("openends-*"))
    assert "Cost" in (study.folder / "codebook.csv").read_text("utf-8-sig")

"""A headless Chromium, and `openends review` in a process of its own."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

QUIET = "background-networking", "component-update", "gpu", "quic", "sync"


@contextmanager
def tab(width: int = 1280, height: int = 800, **options: Any) -> Iterator[Page]:
    chromium = shutil.which("chromium") or sys.exit("Install Chromium, and put it on PATH.")
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        yield browser.new_page(viewport={"width": width, "height": height}, **options)


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """The address of the app. The server is killed afterwards, so it rewrites no file."""
    command = [sys.executable, "-m", "openends", "review", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.findall(r"http\S+", server.stdout.readline())[0]
        finally:
            server.kill()

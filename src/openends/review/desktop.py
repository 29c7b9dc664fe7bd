"""The machine around the server: starting its browser, and being told to stop."""

from __future__ import annotations

import ctypes
import platform
import signal
import subprocess
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SIGNPOST_SECONDS = 120


@contextmanager
def browser_at(url: str) -> Iterator[None]:
    """Go through a private file: other users can read a browser's command line.

    It lies briefly in the home folder, since a browser from snap sees no temporary or hidden one.
    """
    try:
        with tempfile.NamedTemporaryFile(
            "w", prefix="openends-", suffix=".html", dir=Path.home(), delete=False
        ) as file:
            file.write(f'<meta http-equiv="refresh" content="0;url={url}">')
    except OSError:  # The address has been printed.
        yield
        return
    signpost = Path(file.name)
    expiry = threading.Timer(SIGNPOST_SECONDS, signpost.unlink, [True])
    expiry.start()
    threading.Thread(target=show, args=[signpost], daemon=True).start()
    try:
        yield
    finally:
        expiry.cancel()
        signpost.unlink(missing_ok=True)


def show(page: Path) -> None:
    """Under WSL the browser is a Windows program, which knows the file by another path."""
    if "microsoft" in platform.release().lower():
        with suppress(OSError, subprocess.CalledProcessError):
            path = subprocess.check_output(["wslpath", "-w", page], text=True).strip()
            subprocess.run(["explorer.exe", path], check=False)  # It returns 1 on success too.
            return
    webbrowser.open(page.as_uri())


@contextmanager
def closing_interrupts() -> Iterator[None]:
    """Within the block, closing the terminal or ending the process acts as one Ctrl+C."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

    def interrupt(*_: object) -> None:
        for ending in endings:  # A terminal and its shell each send one.
            signal.signal(ending, signal.SIG_IGN)
        raise KeyboardInterrupt

    for ending in endings:
        if signal.getsignal(ending) != signal.SIG_IGN:  # As under nohup.
            signal.signal(ending, interrupt)
    ended = threading.Event()
    if sys.platform == "win32":

        @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)
        def hold_console(event: int) -> bool:
            """Windows ends the process once this returns, or five seconds after the closing."""
            if event in (signal.CTRL_C_EVENT, signal.CTRL_BREAK_EVENT):
                return False
            signal.raise_signal(signal.SIGINT)
            return ended.wait()

        ctypes.windll.kernel32.SetConsoleCtrlHandler(hold_console, True)
    try:
        yield
    finally:
        ended.set()

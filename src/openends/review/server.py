"""Runs the app on this machine's loopback address."""

from __future__ import annotations

import logging
import secrets
import webbrowser
from pathlib import Path

from waitress import create_server

from openends.review.app import create_app
from openends.review.guard import Guard
from openends.review.start import UPLOAD_LIMIT
from openends.review.workspace import Workspace


class Server:
    """Listens from the moment it is made. A port of 0 takes any free one."""

    def __init__(self, workspace: Workspace, port: int = 0) -> None:
        token = secrets.token_urlsafe(24)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        try:
            self._waitress = create_server(
                Guard(create_app(workspace), token),
                host="127.0.0.1",
                port=port,
                threads=8,
                max_request_body_size=UPLOAD_LIMIT + 2**20,
            )
        except OSError as error:
            raise OSError(
                f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
            ) from error
        self._scratch = workspace.scratch
        self.url = f"http://127.0.0.1:{self._waitress.effective_port}/{token}/"

    def open_browser(self) -> None:
        """Go through a private file: other users can read a browser's command line."""
        page = Path(self._scratch, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={self.url}">', "utf-8")
        webbrowser.open(page.as_uri())

    def run(self) -> None:
        """Serve until interrupted."""
        self._waitress.run()

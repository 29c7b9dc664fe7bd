"""Runs the app on this machine's loopback address."""

from __future__ import annotations

import logging
import secrets

from waitress import create_server

from openends.errors import Fixable
from openends.review import uploads
from openends.review.app import create_app
from openends.review.guard import Guard
from openends.review.workspace import Workspace


class AppServer:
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
                max_request_body_size=uploads.LIMIT + 2**20,
            )
        except OSError as error:
            raise Fixable(f"Port {port} cannot be used ({error.strerror}).", "port") from error
        self.url = f"http://127.0.0.1:{self._waitress.effective_port}/{token}/"

    def run(self) -> None:
        """Serve until interrupted."""
        self._waitress.run()

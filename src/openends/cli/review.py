"""`openends review`."""

from pathlib import Path

import click

from openends.cli.group import main, progress_bar


@main.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(folder: Path | None, port: int, no_browser: bool) -> None:
    """Review and correct a study in the browser. Without FOLDER, start from an export there."""
    import sys
    import tempfile
    from contextlib import nullcontext

    from openends.review.desktop import browser_at, closing_interrupts
    from openends.review.server import AppServer
    from openends.review.workspace import Workspace

    # A request gives up Python's lock at each NumPy call, and waits this long to get it back from
    # the thread that relearns.
    sys.setswitchinterval(0.0005)
    with closing_interrupts():
        with tempfile.TemporaryDirectory(prefix="openends-", ignore_cleanup_errors=True) as scratch:
            workspace = Workspace(Path.cwd(), Path(scratch))
            address = workspace.open(folder).address if folder else ""
            server = AppServer(workspace, port)
            url = server.url + address
            click.echo(f"Open {url}\nEvery change is saved at once. Press Ctrl+C to stop.")
            with nullcontext() if no_browser else browser_at(url):
                server.run()
        with progress_bar():
            workspace.stop()
            kept = workspace.write_views()
    for path in kept:
        click.echo(f"{path} was edited by hand, so it was left as it is.")

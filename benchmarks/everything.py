"""Time and peak memory of every feature, as a command, in the library and on the page.

A size is a number of distinct answers; other inputs grow with it. "First" is the smallest size
with no compiled kernel on disk, and is empty where nothing is compiled. A command is timed as a
whole process. So is a library call at the smallest size; at the others, the same process times the
call alone, lest the start hide how it grows. The page is timed from request to reply, with the
server's peak memory so far, while its coder relearns in the background as it does for a user.
`review.py` times the browser, and `command.py` the topic models.
"""

import argparse
import compileall
import io
import json
import os
import pickle
import re
import resource
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import measure
import psutil
from browser import served
from everything_cases import COMMANDS, LIBRARY, PAGE, PEER
from everything_inputs import prepare, reset
from everything_limits import past_the_limits
from measure import Run
from playwright.sync_api import APIRequestContext, sync_playwright

import openends

OPENENDS = Path(sys.executable).with_name("openends")
NOISE = 0.1  # Seconds. A shorter time says nothing about growth.
Runs = list[Run]


def process(arguments: Sequence[object], cpu: bool, cwd: Path | None = None, gib: int = 8) -> Run:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run = measure.command(arguments, 300, gib, cwd=cwd)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return Run(used, run.mib, run.failure, run.value) if cpu else run


def command(line: str, folder: Path, cpu: bool) -> Runs:
    reset(folder)
    proposal = pickle.loads((folder / "proposal.pickle").read_bytes())
    arguments = shlex.split(line.format(proposal=shlex.quote(proposal)))
    return [process([OPENENDS, *arguments], cpu, folder)]


def library(call: str, folders: list[Path], cpu: bool) -> Runs:
    for folder in folders:
        reset(folder)
    clock = ("process_time", 0) if cpu else ("time", time.time())
    script = Path(__file__).with_name("everything_call.py")
    run = process([sys.executable, script, call, *clock, *folders], cpu)
    if run.failure:
        return [run] * len(folders)
    return [Run(*cost) for cost in json.loads(run.value.splitlines()[-1])]


def page(folder: Path, cpu: bool) -> Runs:
    """The server's start, then each request."""
    reset(folder)
    start = time.perf_counter()
    with served(folder / "study") as url:
        (server,) = psutil.Process().children()
        now = (lambda: sum(server.cpu_times()[:2])) if cpu else time.perf_counter
        runs = [Run(now() - (0 if cpu else start), measure.high_water_mib(server.pid))]
        with sync_playwright() as playwright:
            origin = {"Origin": f"http://{urlsplit(url).netloc}"}
            client = playwright.request.new_context(
                base_url=url, extra_http_headers=origin, timeout=0, fail_on_status_code=True
            )
            reply = ""
            for route, body in PAGE.values():
                start = now()
                if route == "change/apply":
                    body = {"plan": re.findall(r"\b[0-9a-f]{16}\b", reply)[0]}
                reply = request(client, route, folder / body if isinstance(body, str) else body)
                runs.append(Run(now() - start, measure.high_water_mib(server.pid)))
    return runs


def request(client: APIRequestContext, route: str, body: Any) -> str:
    asked = route + ("&" if "?" in route else "?") + "question=answer"
    if not isinstance(body, Path):
        reply = client.get(asked) if body is None else client.post(asked, form=body)
        return reply.body().decode(errors="replace")
    file = {"name": body.name, "mimeType": "text/csv", "buffer": body.read_bytes()}
    upload = client.post("../../upload", multipart={"export": file}).json()
    number = client.post(route, form=upload | {"weight": ""}).json()["job"]
    while (job := client.get(f"../../job/{number}").json())["running"]:
        time.sleep(0.05)
    assert not job["problem"], job
    return ""


def cold_and_warm(
    run: Callable[..., Runs], first: object, steps: Sequence[object]
) -> tuple[Runs | None, list[Runs]]:
    """Run `first` with no compiled kernel, then each step, and again if it compiled one."""

    def compiling(step: object) -> tuple[Runs, bool]:
        kernels = set(Path(cache).rglob("*.nbc"))
        return run(step), kernels != set(Path(cache).rglob("*.nbc"))

    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        cold, compiled = compiling(first)
        warm = []
        for step in steps:
            runs, again = (cold, False) if step == first and not compiled else compiling(step)
            warm.append(run(step) if again else runs)
    return cold if compiled else None, warm


def row(name: str, cold: Run | None, runs: Sequence[Run], sizes: list[int]) -> list[str]:
    """Growth is from the last size but one. Bold is more than the input's, or for time 1.5× it."""
    cells = [name, cold.time if cold else "", *(f"{run.time}, {run.memory}" for run in runs)]
    if len(runs) < 3 or any(run.failure for run in runs):
        return [*cells, ""]
    (usual, large), factor = runs[-2:], sizes[-1] / sizes[-2]
    slower, larger = large.seconds / max(usual.seconds, 0.001), large.mib / usual.mib
    growth = f"{slower:.1f}×, {larger:.1f}×"
    steep = (slower > 1.5 * factor and large.seconds > NOISE) or larger > factor
    return [*cells, f"**{growth}**" if steep and not name.startswith(PEER) else growth]


def starts(cpu: bool) -> None:
    """The target is three times Python's own start, plus what importing click adds to it."""
    lines = [sys.executable, "-c", "pass"], [sys.executable, "-c", "import click"], [OPENENDS, "-h"]
    bare, click, ours = (min(process(line, cpu).seconds for _ in range(10)) for line in lines)
    cells = [f"{1000 * seconds:.0f} ms" for seconds in (bare, click, ours, 2 * bare + click)]
    measure.table(["Python", "With `import click`", "`openends --help`", "Target"], [cells])


def refusals(folder: Path, cpu: bool) -> Iterator[list[str]]:
    """Each command is ended if it takes over 1 GiB."""
    reset(folder)
    for name, line in past_the_limits(folder).items():
        with redirect_stderr(io.StringIO()):
            run = process([OPENENDS, *line.split()], cpu, folder, gib=1)
        refused = run.failure and "Error: " in run.value and "Traceback" not in run.value
        yield [name, f"{run.seconds:.2f} s" if refused else f"**No** {run.failure}", run.memory]


def tables(folders: list[Path], sizes: list[int], only: list[str], cpu: bool) -> None:
    def wanted(interface: str, name: str = "") -> bool:
        return any(word.lower() in f"{interface} {name}".lower() for word in only)

    def commands() -> Iterator[list[str]]:
        for line in filter(partial(wanted, "command"), COMMANDS):
            cold, warm = cold_and_warm(partial(command, line, cpu=cpu), folders[0], folders)
            yield row(f"`{line}`", cold and cold[0], [runs[0] for runs in warm], sizes)

    def calls() -> Iterator[list[str]]:
        for name in filter(partial(wanted, "library"), LIBRARY):
            call = partial(library, LIBRARY[name], cpu=cpu)
            cold, warm = cold_and_warm(call, folders if PEER in name else folders[:1], [folders])
            yield row(name, cold and cold[0], warm[0], sizes)

    def requests() -> Iterator[list[str]]:
        cold, warm = cold_and_warm(partial(page, cpu=cpu), folders[0], folders)
        for i, name in enumerate(["Start the server", *PAGE]):
            yield row(name, cold and cold[i], [runs[i] for runs in warm], sizes)

    if wanted("start"):
        starts(cpu)
    header = ["First", *(f"n = {n:,}" for n in sizes), "Growth of time, memory"]
    for interface, names, rows in (
        ("Command", COMMANDS, commands),
        ("Library", LIBRARY, calls),
        ("Page", [""], requests),
    ):
        if any(wanted(interface, name) for name in names):
            measure.table([interface, *header], rows())
    if wanted("limits"):
        measure.table(["Past the limit", "Refused in", "Memory"], refusals(folders[0], cpu))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, default=measure.DATA)
    add("--sizes", type=int, nargs="+", default=[200, 1_000, 10_000], help="rising, from 200")
    add("--only", nargs="+", default=[""], help="start, command, library, page, limits or a name")
    add("--cpu", action="store_true", help="processor time, which a busy machine hardly disturbs")
    add("--keep", type=Path, help="a folder that keeps the inputs between runs")
    options = parser.parse_args()
    compileall.compile_dir(openends.__path__[0], quiet=1)  # As pip does when it installs.
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.keep or Path(scratch)).resolve()
        folders = [prepare(options.data, n, home / str(n)) for n in options.sizes]
        tables(folders, options.sizes, options.only, options.cpu)


if __name__ == "__main__":
    main()

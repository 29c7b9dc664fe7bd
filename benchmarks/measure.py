"""Time and peak memory of whole processes, under caps, and Markdown tables to show them in."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Run:
    """What a run cost. `failure` is empty if it ended well."""

    seconds: float
    mib: float  # Peak resident memory of the process and its children.
    failure: str = ""
    value: Any = None  # A command's output, or a function's result.

    @property
    def time(self) -> str:
        return self.failure or f"{self.seconds:.2f} s"

    @property
    def memory(self) -> str:
        return f"{self.mib:,.0f} MiB"


def command(
    arguments: Sequence[object],
    seconds: float = 180,
    gib: float = 8,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Run:
    """Run a command to its end, or until it passes a cap. `env` adds to the environment."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(argument) for argument in arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            env={**os.environ, **(env or {})},
            cwd=cwd,
        )
        with _Watch(process.pid, seconds, gib) as watch:
            code = process.wait()
            elapsed = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if code and not watch.failure:
        print(text[-2000:], file=sys.stderr)
    return Run(elapsed, watch.mib, watch.failure or (f"exit {code}" if code else ""), text)


def function(
    work: Callable[..., Any], *arguments: object, seconds: float = 180, gib: float = 8
) -> Run:
    """Call a module-level function in a fresh process. The time is that of the call alone."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_call, args=(sender, work, arguments))
    start = time.perf_counter()
    process.start()
    sender.close()
    result = None
    with _Watch(process.pid or 0, seconds, gib) as watch, suppress(EOFError):
        result = receiver.recv()
    process.join()
    if result is None:
        return Run(time.perf_counter() - start, watch.mib, watch.failure or "failed")
    return Run(result[0], watch.mib, "", result[1])


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several timings of a call in this process, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as it comes. Floats get three decimals."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()


def _call(sender: Any, work: Callable[..., Any], arguments: tuple[object, ...]) -> None:
    start = time.perf_counter()
    value = work(*arguments)
    sender.send((time.perf_counter() - start, value))


class _Watch(threading.Thread):
    """Samples the memory of a process and its children, and ends them past a cap."""

    def __init__(self, pid: int, seconds: float, gib: float) -> None:
        super().__init__(daemon=True)
        self.process, self.seconds, self.gib = psutil.Process(pid), seconds, gib
        self.mib, self.failure = 0.0, ""
        self.finished = threading.Event()

    def __enter__(self) -> "_Watch":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.finished.set()
        self.join()

    def run(self) -> None:
        deadline = time.monotonic() + self.seconds
        family, listed = [self.process], time.monotonic()
        while not self.finished.wait(0.01):
            with suppress(psutil.Error, OSError):
                if time.monotonic() > listed + 0.5:  # Listing children is slow.
                    family = [self.process, *self.process.children(recursive=True)]
                    listed = time.monotonic()
                now = sum(member.memory_info().rss for member in family) / 2**20
                self.mib = max(self.mib, now, high_water_mib(self.process.pid))
            if self.mib > self.gib * 1024:
                self.failure = f"over {self.gib:g} GiB"
            elif time.monotonic() > deadline:
                self.failure = f"over {self.seconds:g} s"
            if self.failure:
                for member in family:
                    with suppress(psutil.Error):
                        member.kill()
                return


def high_water_mib(pid: int) -> float:
    """Linux's record of a process's peak, which catches what falls between two samples."""
    status = Path(f"/proc/{pid}/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), 0)

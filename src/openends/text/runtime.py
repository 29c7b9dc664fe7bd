"""ONNX Runtime, with its telemetry off."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider")


def gpu_providers() -> list[str]:
    """The GPU providers of the installed ONNX Runtime. Its default build has none."""
    return [name for name in _runtime().get_available_providers() if name in GPUS]


def open_session(graph: Path | bytes, gpu: bool = False) -> Any:
    """A session that does each run on the calling thread. Several threads may share it."""
    runtime = _runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every shape of batch.
    options.log_severity_level = 4  # Errors come as exceptions.
    providers = [*(gpu_providers() if gpu else []), "CPUExecutionProvider"]
    return runtime.InferenceSession(graph, options, providers)


def cores() -> int:
    """How many threads to use: OMP_NUM_THREADS, or else one per core that we may run on."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _runtime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, when the library starts.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime

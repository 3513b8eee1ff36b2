"""What a command may do to its whole process, for speed, and a library may not."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn

GC_THRESHOLD = 200_000
SWITCH_SECONDS = 0.001
REUSED_BYTES = 30 << 20


def tune_process() -> None:
    # The sums here are too small to gain from BLAS threads, which are slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes a great many objects that all live to the end: collecting among them is wasted time.
    gc.set_threshold(GC_THRESHOLD)
    # Or else Ctrl-C, and each key, would wait over and over for a thread that is parsing a log.
    sys.setswitchinterval(SWITCH_SECONDS)
    # Once glibc has seen a block this big freed, it reuses the memory of smaller ones, such as numpy's temporaries.
    bytes(REUSED_BYTES)


def leave(code: int) -> NoReturn:
    """Exit without taking every module and array apart first. Scratch files are removed by the exit handlers."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(code)

"""What the benchmarks share: the program under test, and timing a command."""
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence

BUILD = Path(os.environ.get("GPUCRASH_BUILD", "build")).resolve()
GPUCRASH = str(BUILD / "gpucrash")


@dataclass
class Cost:
    seconds: float
    peak_mib: float


def measure(command: Sequence[str], runs: int = 5, before: Optional[Callable[[], None]] = None) -> Cost:
    """The median wall time of `runs` runs, after one that warms the caches and measures the peak resident memory.

    `before` prepares each run. Output goes to a file: some programs take short cuts when it is /dev/null.
    """
    times = []
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as usage:
        # GNU time starts the command because a child of this process would inherit its resident size.
        for wrapper in [["time", "-f", "%M", "-o", usage.name]] + [[]] * runs:
            if before:
                before()
            start = time.perf_counter()
            subprocess.run([*wrapper, *command], stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=True)
            times.append(time.perf_counter() - start)
        return Cost(statistics.median(times[1:]), int(usage.read()) / 1024)

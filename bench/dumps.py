"""explain beside cuda-gdb, and the cost of device memory in a dump.

    make bench-dumps DUMPS='a.nvcudmp b.nvcudmp'    uncompressed dumps; without any, a small bundled one
"""
import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

from measure import GPUCRASH, Cost, measure

FIXTURE = "tests/fixtures/dumps/scatter.nvcudmp.xz"
GLOBAL_MEMORY = 0x80000002


def explain(dump: Path) -> Cost:
    return measure([GPUCRASH, "explain", str(dump)], runs=21)


def compare(dump: Path) -> None:
    ours = explain(dump)
    peer = measure(["cuda-gdb", "-nx", "-batch", "-ex", f"target cudacore {dump}", "-ex", "bt"], runs=3)
    print(f"{dump.name:24} {ours.seconds * 1e3:9.1f} {ours.peak_mib:7.1f} {peer.seconds * 1e3:11.0f} {peer.peak_mib:7.0f}"
          f" {peer.seconds / ours.seconds:7.0f}x {ours.peak_mib / peer.peak_mib:7.1%}")


def with_more_memory(dump: Path, size: int, target: Path) -> Path:
    """A sparse copy with one more mapping, between the content and the section table as in a real dump."""
    content = bytearray(dump.read_bytes())
    (table,), (count,) = struct.unpack_from("<Q", content, 0x28), struct.unpack_from("<H", content, 0x3C)
    headers = content[table:] + struct.pack("<IIQQQQIIQQ", 0, GLOBAL_MEMORY, 0, 1 << 44, table, size, 0, 0, 0, 0)
    struct.pack_into("<Q", content, 0x28, table + size)
    if 0 < count < 0xFEFF:
        struct.pack_into("<H", content, 0x3C, count + 1)
    else:
        struct.pack_into("<H", content, 0x3C, 0)
        struct.pack_into("<Q", headers, 32, len(headers) // 64)
    with target.open("wb") as file:
        file.write(content[:table])
        file.seek(table + size)
        file.write(headers)
    return target


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        dumps = [Path(name) for name in os.environ.get("DUMPS", "").split()]
        if not dumps:
            # The fixtures lack the driver's code objects, which cuda-gdb misses only while they are still listed.
            dumps = [Path(folder, "scatter-shrunk")]
            subprocess.run([GPUCRASH, "shrink", FIXTURE, "-o", dumps[0]], check=True, stdout=subprocess.DEVNULL)
        if shutil.which("cuda-gdb"):
            print(f"{'dump':24} {'ours, ms':>9} {'MiB':>7} {'cuda-gdb, ms':>11} {'MiB':>6} {'speed':>8} {'memory':>7}")
            for dump in dumps:
                compare(dump)
        else:
            print("cuda-gdb is not on the PATH, so there is nothing to compare with")
        # Both are fresh copies, because how a file came into the page cache changes the resident size.
        for name, size in ("with 4 KiB more", 4 << 10), ("with 64 GiB more", 64 << 30):
            cost = explain(with_more_memory(dumps[0], size, Path(folder, "copy")))
            print(f"{dumps[0].name} {name}: {cost.seconds * 1e3:.1f} ms, {cost.peak_mib:.1f} MiB")


if __name__ == "__main__":
    main()

"""A million labelled allocations beside a real dump: how much later does the answer come?"""
import json
import lzma
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from measure import GPUCRASH, measure

ALLOCATIONS = 1_000_000
TARGET_SECONDS = 0.5
FIXTURES = Path(__file__).resolve().parent.parent / "tests" / "fixtures" / "dumps"


def events(frees: bool) -> Iterator[str]:
    """Allocations in a pool of their own. With `frees`, nine in ten are freed again and their addresses reused."""
    choose = random.Random(1)
    live: list[int] = []
    spare: list[int] = []
    for number in range(ALLOCATIONS):
        base = spare.pop() if spare else 0x7E0000000000 + 4096 * number
        live.append(base)
        yield f'{{"op":"alloc","base":"{base:#x}","size":{choose.randrange(1, 4096)},"label":"block {number}"}}\n'
        if frees and number % 10:
            at = choose.randrange(len(live))
            live[at], live[-1] = live[-1], live[at]
            spare.append(live.pop())
            yield f'{{"op":"free","base":"{spare[-1]:#x}"}}\n'


def main() -> None:
    own = FIXTURES / "gather-light.labels.jsonl"
    with tempfile.TemporaryDirectory() as folder:
        dump, labels = Path(folder, "core.nvcudmp"), Path(folder, "labels.jsonl")
        dump.write_bytes(lzma.decompress((FIXTURES / "gather-light.nvcudmp.xz").read_bytes()))
        alone = measure([GPUCRASH, "explain", str(dump), str(own)])
        print(f"labels: 3 allocations: {alone.seconds:.3f} s, {alone.peak_mib:.0f} MiB")
        for name, frees in (("all live", False), ("nine in ten freed", True)):
            with labels.open("w") as file:
                file.write(own.read_text())
                file.writelines(events(frees))
            command = [GPUCRASH, "explain", "--json", str(dump), str(labels)]
            report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
            if report["incidents"][0]["allocation"]["label"] != "pressure":
                raise SystemExit("labels: the array was not named")
            cost = measure(command)
            print(f"labels: a million allocations, {name} ({labels.stat().st_size >> 20} MiB): {cost.seconds:.3f} s, "
                  f"{cost.peak_mib:.0f} MiB (target: under {TARGET_SECONDS} s more)")


if __name__ == "__main__":
    main()

"""Storing beside only parsing, and a query on a large database beside the same on a small one."""
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from measure import BUILD, GPUCRASH, measure

LOGS = 10_000
BUGS = 200
INCIDENTS_PER_RUN = 5
RECENT_INCIDENTS = 1_000
RUNS_PER_FILE = 20_000
DAY = 86_400

RECORD = """\
========= Invalid __global__ write of size 4 bytes
=========     at kernel_{bug}(float *, const int *, const float *, int)+0x120 in /src/app/kernels.cu:{bug}
=========     by thread (13,0,0) in block ({number},0,0)
=========     Access to 0x7f554f565400 is out of bounds
=========     and is 513 bytes after the nearest allocation at 0x7f554f565000 of size 512 bytes
=========     Saved host backtrace up to driver entry point at kernel launch time
=========         Host Frame: main in main.cu:15 [0x8dec] in app
=========
"""


def gpucrash_json(*arguments: str) -> Any:
    return json.loads(subprocess.run([GPUCRASH, *arguments, "--json"], capture_output=True, check=True).stdout)


def verdict(ratio: float, target: int) -> str:
    return f"{ratio:.1f} times (target: {target} or less, {'met' if ratio <= target else 'MISSED'})"


def bench_ingest(folder: Path) -> None:
    """Every log has a fault, which is the costlier kind to store."""
    logs, database = folder / "logs", folder / "ingest.db"
    logs.mkdir()
    for number in range(LOGS):
        record = RECORD.format(bug=number % BUGS + 1, number=number)
        (logs / f"{number}.log").write_text(f"========= COMPUTE-SANITIZER\n{record}========= ERROR SUMMARY: 1 error\n")
    parse = measure([str(BUILD / "bench/parse_only"), *map(str, logs.iterdir())])
    ingest = measure([GPUCRASH, "ingest", "--db", str(database), str(logs)],
                     before=lambda: database.unlink(missing_ok=True))
    answer = gpucrash_json("query", "--db", str(database))
    assert (answer["runs"], len(answer["groups"])) == (LOGS, BUGS)
    print(f"{LOGS} logs: parsed in {parse.seconds:.2f} s, ingested in {ingest.seconds:.2f} s and "
          f"{ingest.peak_mib:.0f} MiB: {verdict(ingest.seconds / parse.seconds, 5)}")


def report_of(number: int, seconds: float) -> str:
    bugs = [(number * INCIDENTS_PER_RUN + i) % BUGS for i in range(INCIDENTS_PER_RUN)]
    incidents = [{"vendor": "nvidia", "kind": "illegal-address", "host": f"node{number % 64}", "count": 1,
                  "location": {"file": "kernels.cu", "line": bug + 1, "function": f"kernel_{bug}"}} for bug in bugs]
    run = {"id": f"{number:032x}", "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))}
    return json.dumps({"schema": 1, "run": run, "incidents": incidents})


def fill(database: Path, incidents: int) -> None:
    """The same number of incidents in the last hour, and the rest spread over the year before last week."""
    now, runs, recent = time.time(), incidents // INCIDENTS_PER_RUN, RECENT_INCIDENTS // INCIDENTS_PER_RUN
    ages = [(7 + 365 * (1 - i / runs)) * DAY for i in range(runs - recent)] + list(range(recent, 0, -1))
    reports = database.with_suffix(".json")
    for start in range(0, runs, RUNS_PER_FILE):
        numbers = range(start, min(start + RUNS_PER_FILE, runs))
        reports.write_text("\n".join(report_of(number, now - ages[number]) for number in numbers))
        gpucrash_json("ingest", "--db", str(database), str(reports))


def query_seconds(folder: Path, incidents: int) -> float:
    database = folder / f"{incidents}.db"
    fill(database, incidents)
    query = ["query", "--db", str(database), "--since", "yesterday"]
    assert sum(group["count"] for group in gpucrash_json(*query)["groups"]) == RECENT_INCIDENTS
    return measure([GPUCRASH, *query], runs=21).seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        bench_ingest(Path(name))
        small, large = query_seconds(Path(name), 10_000), query_seconds(Path(name), 1_000_000)
        print(f"query --since yesterday, {RECENT_INCIDENTS} in the window: {small * 1000:.1f} ms among 10,000 incidents, "
              f"{large * 1000:.1f} ms among 1,000,000: {verdict(large / small, 3)}")


if __name__ == "__main__":
    main()

"""`make gpu-test`: from `gpucrash run` to the report and on to `query`, on a real NVIDIA GPU. It needs nvcc."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("faults.cu")
GPUCRASH = str(Path(os.environ.get("GPUCRASH_BUILD", "build")).resolve() / "gpucrash")


def line_of(mark):
    return 1 + next(i for i, line in enumerate(SOURCE.read_text().splitlines()) if line.endswith("// " + mark))


def gpucrash_json(*arguments):
    return json.loads(subprocess.run([GPUCRASH, *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout)


def machine_has(name):
    return any(check["name"] == name and check["state"] == "ok" for check in gpucrash_json("doctor")["checks"])


class EndToEnd(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = folder.name + "/faults"
        include = SOURCE.parents[2] / "include"
        subprocess.run(["nvcc", "-arch=native", "-g", "-lineinfo", f"-I{include}", SOURCE, "-o", cls.program], check=True)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.out, self.db = folder.name + "/run", folder.name + "/bugs.db"

    def run_program(self, what, *options):
        command = [GPUCRASH, "run", "--db", self.db, "--out", self.out, *options, "--", self.program, what]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)

    def incident(self, what, *options):
        ended = self.run_program(what, *options)
        self.assertIn("error: ", ended.stderr)
        incidents = gpucrash_json("explain", self.out)["incidents"]
        self.assertEqual(len(incidents), 1, ended.stderr)
        groups = gpucrash_json("query", "--db", self.db)["groups"]
        self.assertEqual([group["signature"] for group in groups], [incidents[0]["signature"]])
        return incidents[0]

    def check_scatter(self, incident, label):
        self.assertEqual(incident["location"]["line"], line_of("SCATTER"))
        self.assertEqual(incident["allocation"]["label"], label)
        self.assertEqual(incident["thread"], [13, 0, 0])
        self.assertEqual(incident["launched_at"]["line"], line_of("LAUNCH"))

    def test_clean_run_leaves_nothing(self):
        ended = self.run_program("clean")
        self.assertEqual(ended.returncode, 0, ended.stderr)
        self.assertFalse(Path(self.out).exists())

    def test_light_dump(self):
        self.check_scatter(self.incident("far"), "density")

    def test_full_dump(self):
        self.check_scatter(self.incident("far", "--full", "--space", "1G"), "density")

    def test_stream_ordered_memory(self):
        self.check_scatter(self.incident("pooled"), "density")

    def test_unnamed_array(self):
        self.check_scatter(self.incident("unnamed"), f"faults.cu:{line_of('DENSITY')}")

    def test_assert(self):
        incident = self.incident("assert")
        self.assertEqual((incident["kind"], incident["location"]["line"]), ("assert", line_of("VALIDATE")))

    def test_hang(self):
        incident = self.incident("hang", "--timeout", "10s")
        self.assertEqual((incident["kind"], incident["location"]["line"]), ("hang", line_of("SPIN")))

    def test_log_sees_an_ignored_error(self):
        self.assertEqual(self.incident("careless", "--capture", "log")["noticed_at"]["line"], line_of("WAIT"))

    def test_cupti_saves_the_cubin(self):
        if any("without CUPTI" in check["text"] for check in gpucrash_json("doctor")["checks"]):
            self.skipTest("built without CUPTI")
        self.incident("far", "--capture", "log")
        self.assertTrue(list(Path(self.out).glob("gpu-code/*.cubin")))

    def test_escalation(self):
        self.check_scatter(self.incident("far", "--escalate"), "density")

    def test_sanitizer(self):
        if not machine_has("sanitizer"):
            self.skipTest("no compute-sanitizer")
        self.check_scatter(self.incident("near", "--capture", "sanitizer"), "density")


if __name__ == "__main__":
    if not shutil.which("nvcc") or not any(
            check["state"] == "ok" and check["text"].startswith("NVIDIA") for check in gpucrash_json("doctor")["checks"]):
        sys.exit("gpu-test needs an NVIDIA GPU and nvcc on the PATH; `make test` needs neither")
    unittest.main(verbosity=2)

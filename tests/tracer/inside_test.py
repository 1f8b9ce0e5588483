"""Holds --inside-kernels to the truth, on a GPU. Usage: inside_test.py COFACTOR [TEST...]"""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
COFACTOR = sys.argv[1]
PROGRAMS = Path(__file__).parent / "programs"
SOURCE = PROGRAMS / "inside.cu"


def output_of(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout


class Recorded(unittest.TestCase):
    def setUp(self):
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "profile.cprof"

    def recording(self, *command):
        return [COFACTOR, "record", "--inside-kernels", "-o", self.path, "--", *command]

    def report(self, *arguments):
        return json.loads(output_of(COFACTOR, "report", "--json", *arguments, self.path))

    def kernel(self, name):
        """Its own row, and those of its lines."""
        rows = [row for row in self.report("--gpu")["inside_kernels"] if name in row["kernel"]]
        return rows[0], rows[1:]


class CudaC(Recorded):
    @classmethod
    def setUpClass(cls):
        cls.program = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "inside"
        output_of("nvcc", "-arch=native", "-lineinfo", "-O2", SOURCE, "-o", cls.program)

    def record(self, *tasks):
        output_of(*self.recording(self.program, *tasks))
        return self.report()

    def errors(self, name):
        """How many points each of the three lines is off."""
        kernel, _ = self.kernel(name)
        lines = self.report("--metric", "gpu", "--lines", kernel["kernel"])["lines"]
        marked = [row for row in lines if row["total"] and "// " in row["source"]]
        shares = [100 * row["total"] / kernel["time_ns"] for row in marked]
        doubts = [round(100 * row["total_uncertainty"] / kernel["time_ns"], 1) for row in marked]
        print(name, [round(share, 1) for share in shares], "+/-", doubts, flush=True)
        return [abs(share - truth) for share, truth in zip(shares, [60, 30, 10], strict=True)]

    def test_lines_get_their_shares(self):
        report = self.record("shares")
        for name in ["one_loop<1>", "three_loops<1>", "one_loop<2>"]:
            self.assertLess(max(self.errors(name)), 3, name)
        self.errors("three_loops<2>")
        self.assertNotIn("memory-bound", [finding["kind"] for finding in report["findings"]])
        self.assertRegex(" ".join(report["notes"]), "three_loops.* may be off")

    def test_stalls_have_their_reasons_across_a_reset(self):
        self.record("stalls", "reset", "shares")
        self.assertGreater(self.kernel("copy")[0]["memory_percent"], 80)
        self.assertGreater(self.kernel("one_warp_works")[0]["barrier_percent"], 50)
        self.assertLess(max(self.errors("one_loop<1>")), 3)
        lines = self.report("--metric", "gpu", "--lines", "divide")["lines"]
        division = next(row for row in lines if "x / divisor" in row["source"])
        self.assertGreater(division["total"], 0.8 * self.kernel("divide")[0]["time_ns"])

    def test_a_kernel_that_waits_for_memory_is_a_finding(self):
        findings = self.record("stalls", "shares")["findings"]
        found = [each for each in findings if each["kind"] == "memory-bound"]
        self.assertEqual([Path(each["file"]).name for each in found], [SOURCE.name])

    def test_cuptis_own_threads_are_left_out(self):
        self.record("shares")
        stacks = output_of(COFACTOR, "export", "-f", "collapsed", "--all-frames", self.path)
        in_cupti = [stack for stack in stacks.decode().splitlines() if "libcupti" in stack]
        self.assertNotEqual(in_cupti, [])
        self.assertEqual([stack for stack in in_cupti if "_start;" not in stack], [])

    def test_sixteen_threads_with_graphs(self):
        report = self.record("threads")
        self.assertEqual((report["gpu"]["kernels"], report["warnings"]), (16 * 200 * 4, []))
        self.assertGreater(self.kernel("one_loop")[0]["arithmetic_percent"], 25)

    def test_processes_that_start_together_all_get_their_kernels(self):
        output_of(*self.recording("sh", "-c", '"$0" stalls & "$0" stalls & "$0" stalls; wait',
                                  self.program))
        report = self.report()
        self.assertEqual((report["gpu"]["kernels"], report["warnings"]), (3 * 241, []))

    def test_a_second_process_gets_a_note_and_all_its_kernels(self):
        holder = self.recording(self.program, "stalls", "hold")
        with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            self.path = self.path.with_name("second.cprof")
            report = self.record("stalls")
        self.assertRegex(" ".join(report["notes"]), "another process holds")
        self.assertEqual((report["gpu"]["kernels"], report["warnings"]), (241, []))


class Languages(Recorded):
    def test_factor_words_stand_on_their_kernel(self):
        output_of(COFACTOR, PROGRAMS / "inside.factor", self.path)
        stacks = output_of(COFACTOR, "export", "-f", "collapsed", "--metric", "gpu", self.path)
        self.assertRegex(stacks.decode(), r"settle-all;.*gmap.*;settle;step[; ]")
        _, lines = self.kernel("")
        self.assertEqual((lines[0]["name"], lines[0]["line"]), ("step", 6))

    @unittest.skipUnless(importlib.util.find_spec("triton"), "no Triton for this GPU")
    def test_triton_has_lines_and_pytorch_has_reasons(self):
        output_of(*self.recording(sys.executable, PROGRAMS / "inside_triton.py"))
        _, lines = self.kernel("scale")
        self.assertEqual(Path(lines[0]["file"]).name, "inside_triton.py")
        self.assertGreater(lines[0]["memory_percent"], 50)
        negation, lines = self.kernel("neg_kernel")
        self.assertGreater(negation["memory_percent"], 50)
        self.assertEqual(lines, [])

    @unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch for this GPU")
    def test_torch_profiler_takes_its_turns_while_we_sample(self):
        program = [sys.executable, PROGRAMS / "frameworks.py", "torch_profiler"]
        sessions = json.loads(output_of(*self.recording(*program)))
        self.assertEqual([len(kernels) for kernels in sessions], [50, 50])
        report = self.report("--gpu")
        spins = next(row for row in report["gpu_kernels"] if "spin_kernel" in row["name"])
        self.assertEqual((spins["count"], report["warnings"]), (60, []))
        self.assertEqual(self.kernel("spin_kernel")[0]["time_ns"], spins["time_ns"])


if __name__ == "__main__":
    if not os.path.exists("/dev/nvidiactl") or not shutil.which("nvcc"):
        print("Skipped: this takes a GPU and nvcc.")
        sys.exit(SKIPPED)
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])

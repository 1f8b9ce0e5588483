"""Records GPU programs with the cofactor command, and checks what its reports say of them."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

SKIPPED = 77
PROGRAMS = Path(__file__).parent / "programs"
EXAMPLES = Path(__file__).parents[2] / "examples" / "gpu"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cofactor")
parser.add_argument("cuda_program")
parser.add_argument("--fake", type=Path, help="a fake driver and CUPTI, to use in place of a GPU")
parser.add_argument("--linked-profiler", help="a program that is linked to that CUPTI")
parser.add_argument("--decoder", help="a library that stands for CUPTI's own threads")
options, unittest_arguments = parser.parse_known_args()


def column(rows: list[dict[str, Any]], key: str, by: str = "name") -> dict[str, Any]:
    return {row[by]: row[key] for row in rows if row[key]}


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.path = os.path.join(folder, "profile.cprof")
        self.environment = {**os.environ, "XDG_CACHE_HOME": folder}
        if options.fake:
            self.environment["LD_LIBRARY_PATH"] = str(options.fake.parent)
            self.environment["COFACTOR_CUPTI"] = str(options.fake)

    def cofactor(self, *arguments: Any, status: int = 0) -> str:
        command = [options.cofactor, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout

    def report(self, *arguments: Any) -> Any:
        return json.loads(self.cofactor("report", "--gpu", "--json", *arguments, self.path))

    def assert_nothing_lost(self, report: Any) -> None:
        self.assertEqual(report["warnings"], [])
        self.assertEqual(report["profile"]["gpu_issued"], report["profile"]["gpu_delivered"])


class NativeProgram(CommandTest):
    def record(self, ending: str, status: int = 0) -> Any:
        self.cofactor("record", "-o", self.path, "--", options.cuda_program, ending, status=status)
        return self.report()

    def counter_in_file(self, counter: str) -> int:
        command = [options.cofactor, "report", "--json", self.path]
        result = subprocess.run(command, capture_output=True)
        return json.loads(result.stdout)["profile"][counter] if result.returncode == 0 else 0

    def record_until(self, ending: str, counter: str, count: int) -> int:
        """Holds the program's ending back until the file's counter is there. Gives the status."""
        command = [options.cofactor, "record", "-o", self.path, "--", options.cuda_program, ending]
        with subprocess.Popen(command, env=self.environment, stdin=subprocess.PIPE) as process:
            deadline = time.monotonic() + 60
            while self.counter_in_file(counter) < count and time.monotonic() < deadline:
                time.sleep(0.2)
        return process.returncode

    def test_each_function_gets_exactly_its_launches(self) -> None:
        report = self.record("return")
        launchers = column(report["gpu_launchers"], "kernels")
        self.assertEqual(launchers, {"launch_300": 300, "launch_100": 100})
        self.assertEqual(column(report["gpu_labels"], "kernels", by="label"), {"second": 100})
        self.assert_nothing_lost(report)

    def test_exit_and_fork_wait_for_work_in_flight(self) -> None:
        for ending in ["exit", "fork"]:
            with self.subTest(ending):
                report = self.record(ending)
                kernels = column(report["gpu_kernels"], "count")
                self.assertEqual(kernels, {"empty": 400, "spin(unsigned long)": 5})
                self.assert_nothing_lost(report)

    def test_a_kernel_fault_is_reported(self) -> None:
        # A fault takes with it the times of all work that CUPTI has not yet handed over.
        self.assertEqual(self.record_until("fault", "gpu_delivered", 400), 3)
        report = self.report()
        self.assertIn("a kernel faulted", " ".join(report["notes"]))
        self.assertEqual(column(report["gpu_kernels"], "count")["empty"], 400)
        counters = report["profile"]
        settled = counters["gpu_delivered"] + counters["gpu_dropped"] + counters["gpu_untimed"]
        self.assertEqual((counters["gpu_issued"], settled), (401, 401))

    def assert_shows_unfinished_kernels(self, report: Any) -> None:
        self.assertRegex(" ".join(report["warnings"]), "of 405 GPU operations .* still in flight")

    def test_an_abrupt_exit_shows_what_it_lost(self) -> None:
        self.assert_shows_unfinished_kernels(self.record("_exit"))

    def test_a_killed_program_shows_what_it_lost(self) -> None:
        self.record_until("kill", "gpu_issued", 405)
        self.assert_shows_unfinished_kernels(self.report())


class InsideKernels(CommandTest):
    def divided_kernels(self, *arguments: Any) -> set[str]:
        self.cofactor("record", "-o", self.path, *arguments)
        report = self.report()
        self.assert_nothing_lost(report)
        times = column(report["gpu_kernels"], "time_ns")
        rows = [row for row in report.get("inside_kernels", []) if row["line"] is None]
        for row in rows:
            self.assertEqual(row["time_ns"], times[row["kernel"]])
        return {row["kernel"] for row in rows}

    def test_a_command_is_sampled_only_with_the_flag(self) -> None:
        command = ["--", options.cuda_program, "exit"]
        self.assertIn("spin(unsigned long)", self.divided_kernels("--inside-kernels", *command))
        self.assertEqual(self.divided_kernels(*command), set())

    def test_a_factor_program_is_sampled_too(self) -> None:
        kernels = self.divided_kernels("--inside-kernels", PROGRAMS / "endings.factor", "c-exit")
        self.assertEqual(kernels, {"spin(unsigned long)"})

    @unittest.skipUnless(options.decoder, "inside_test.py checks the real CUPTI")
    def test_cuptis_own_threads_are_left_out(self) -> None:
        def functions(*flags: str) -> dict[str, str]:
            program = [sys.executable, PROGRAMS / "decoder_in_memory.py", options.decoder]
            self.cofactor("record", "-o", self.path, *flags, "--", *program)
            return column(self.report("--flat")["words"], "module")

        self.assertEqual(functions()["decode_samples"], "memfd:libcupti.so.13")
        sampled = functions("--inside-kernels")
        self.assertIn("set_up_sampling", sampled)
        self.assertNotIn("decode_samples", sampled)

    def test_a_running_factor_program_is_sampled_on_request(self) -> None:
        command = [options.cofactor, str(PROGRAMS / "endless.factor")]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout
                process.stdout.readline()
                kernels = self.divided_kernels("--inside-kernels", "-p", process.pid, "--duration", "2s")
            finally:
                process.kill()
        self.assertEqual(kernels, {"spin(unsigned long)"})

    def test_cuda_c_from_a_string_shows_its_text(self) -> None:
        self.divided_kernels("--inside-kernels", EXAMPLES / "launches.factor")
        lines = self.report("--metric", "gpu", "--lines", "add_one")["lines"]
        self.assertRegex(lines[0]["file"], "^<source [0-9a-f]{8}>$")
        self.assertRegex(" ".join(row["source"] for row in lines if row["self"]), r"\+= 1")


class OtherTools(CommandTest):
    def test_only_a_paused_recording_follows_the_programs_start_and_stop(self) -> None:
        for flags, kernels in [(["--paused"], 200), ([], 1200)]:
            self.cofactor("record", *flags, "-o", self.path, "--", options.cuda_program, "ranges")
            report = self.report()
            self.assertEqual(report["gpu"]["kernels"], kernels)
            self.assert_nothing_lost(report)

    def test_a_process_that_ends_has_stopped_its_range(self) -> None:
        job = ["sh", "-c", '"$0" unstopped; "$0" return', options.cuda_program]
        self.cofactor("record", "--paused", "-o", self.path, "--", *job)
        self.assertEqual(self.report()["gpu"]["kernels"], 100)

    def test_a_range_waits_for_a_recorder_that_is_slow(self) -> None:
        command = [options.cofactor, "record", "--paused", "-o", self.path, "--"]
        with subprocess.Popen(
            [*command, options.cuda_program, "held"],
            env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        ) as recorder:
            self.assertEqual(recorder.stdout.readline(), b"ready\n")
            recorder.send_signal(signal.SIGSTOP)
            recorder.stdin.close()
            time.sleep(1.5)
            recorder.send_signal(signal.SIGCONT)
        self.assertEqual(self.report()["gpu"]["kernels"], 100)

    @unittest.skipUnless(options.linked_profiler, "it is linked to the fake driver")
    def test_a_linked_profiler_gets_its_kernels_and_we_get_the_rest(self) -> None:
        for start, kernels in [("late", 60), ("early", 50)]:
            output = self.cofactor("record", "-o", self.path, "--", options.linked_profiler, start)
            self.assertEqual(output, "50\n50\n")
            report = self.report()
            self.assertEqual(report["gpu"]["kernels"], kernels)
            self.assertGreaterEqual(len(report["gpu_gaps"]), 2)
            self.assert_nothing_lost(report)


class Ranks(CommandTest):
    def ranks(self, *arguments: Any) -> dict[Any, str]:
        return column(self.report(*arguments)["gpu_ranks"], "name", by="rank")

    def test_each_launchers_variable_names_a_process(self) -> None:
        variables = [
            "RANK=0 SLURM_PROCID=9", "OMPI_COMM_WORLD_RANK=1 SLURM_PROCID=9", "PMI_RANK=2",
            "PMIX_RANK=3", "RANK=first SLURM_PROCID=4", "RANK=-1", "SLURM_PROCID=0 SLURM_JOB_ID=7",
            "SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1",
        ]
        job = "; ".join(f'{variable} "$0" wait' for variable in variables)
        self.cofactor("record", "-o", self.path, "--", "sh", "-c", job, options.cuda_program)
        self.assertEqual(self.ranks(), {rank: f"rank {rank} (cuda_program)" for rank in range(5)})
        self.assertEqual(self.report("--process", "rank 0")["gpu"]["kernels"], 400)

    def test_each_rank_gets_a_file_and_the_files_merge(self) -> None:
        folder = Path(self.path).parent
        for rank in ["0", "1"]:
            self.environment["SLURM_PROCID"] = rank
            name = folder / "%r on %h, 100%%, 5%.%p"
            self.cofactor("record", "-o", name, "--", options.cuda_program, "wait")
        files = sorted(folder.glob("* on *"))
        self.assertEqual(
            [file.stem for file in files], [f"{r} on {os.uname().nodename}, 100%, 5%" for r in "01"]
        )
        self.assertTrue(all(file.suffix[1:].isdigit() for file in files))
        self.cofactor("merge", "--parallel", *files, "-o", self.path)
        self.assertEqual(list(self.ranks()), [0, 1])


class FactorProgram(CommandTest):
    def record(self, program: Path) -> Any:
        self.output = self.cofactor("record", "-o", self.path, program)
        report = self.report()
        self.assert_nothing_lost(report)
        return report

    def gpu_stacks(self) -> str:
        return self.cofactor("export", "--format", "collapsed", "--metric", "gpu", self.path)

    def test_two_words_get_exactly_their_launches(self) -> None:
        report = self.record(EXAMPLES / "launches.factor")
        launchers = report["gpu_launchers"]
        self.assertEqual(column(launchers, "kernels"), {"add-300": 300, "add-100": 100})
        self.assertEqual(column(launchers, "bytes"), {"upload": 4_000_000, "download": 4_000_000})
        self.assertEqual(column(report["gpu_kernels"], "count"), {"add_one(float*, int)": 400})
        if not options.fake:
            self.assertEqual(self.output, "400.0\n")
        self.assertRegex(self.gpu_stacks(), r"main;.*add-300;.*;cuLaunchKernel;add_one\(float")

    def test_idling_is_blamed_on_the_stall(self) -> None:
        report = self.record(EXAMPLES / "stall.factor")
        self.assertIn("process-batch", column(report["gpu_waits"], "time_ns"))
        blamed = column(report["gpu_idle"], "total")["prepare-batch"]
        # 600 of 2,000 samples fall in the stall, and each of its 400 edges is off by under one: the
        # bound is 7 standard deviations. The fake's machine may be too busy to keep the pace.
        if not options.fake:
            watched = report["gpu"]["busy_ns"] + report["gpu"]["idle_ns"]
            self.assertAlmostEqual(100 * blamed / watched, 30, delta=3)

    def test_a_graph_names_who_replayed_it_and_who_captured_it(self) -> None:
        report = self.record(PROGRAMS / "graph.factor")
        self.assertEqual(column(report["gpu_launchers"], "kernels"), {"replay-40": 200})
        capturers = column(report["gpu_capturers"], "kernels")
        self.assertEqual(capturers, {"capture-3": 120, "capture-2": 80})
        self.assertEqual(column(report["gpu_labels"], "kernels", by="label"), {"replaying": 200})

    @unittest.skipIf(options.fake, "cuBLAS needs a real driver")
    def test_a_library_called_through_the_ffi_is_traced(self) -> None:
        self.record(PROGRAMS / "cublas.factor")
        self.assertEqual(self.report("--label", "scaling")["gpu"]["kernels"], 25)
        self.assertRegex(self.gpu_stacks(), r"main;.*scale-25;.*cublasSscal_v2;.*scal_kernel")

    def test_each_way_of_ending_waits_for_work_in_flight(self) -> None:
        program = PROGRAMS / "endings.factor"
        for ending, status in [("return", 0), ("throw", 1), ("c-exit", 0), ("profiling", 0)]:
            with self.subTest(ending):
                self.cofactor("record", "-o", self.path, program, ending, status=status)
                report = self.report()
                self.assertEqual(column(report["gpu_launchers"], "kernels"), {"launch-5": 5})
                self.assert_nothing_lost(report)
        self.cofactor(program, "profiling")

    def test_a_program_reads_and_prints_its_own_records(self) -> None:
        output = self.cofactor(PROGRAMS / "samples.factor")
        self.assertRegex(output, r" 30 +launch-30\n.* 30 +void nothing<int>\(\)\n")
        self.assertRegex(output, r" 10 +launch-10\n")
        self.assertRegex(output, r" 1 +upload\n.* 1 +copy to device\n")


if __name__ == "__main__":
    if not options.fake and not os.path.exists("/dev/nvidiactl"):
        print("Skipped: no GPU")
        sys.exit(SKIPPED)
    unittest.main(argv=[sys.argv[0], *unittest_arguments])

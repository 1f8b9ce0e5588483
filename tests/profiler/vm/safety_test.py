"""The faults that other profilers have shipped, tried on the VM at the top rate.

../stress/ tries those that do not depend on the runtime.
"""

import os
import unittest

from harness import MILLISECOND, ProfilerTest

TOP_RATE = ["--rate", "10000"]
STRESS = {"COFACTOR_GC_STRESS": "1"}


class Safety(ProfilerTest):
    def survive(self, source, *flags, **options):
        self.assertEqual(self.record(source + ' "done" print', *TOP_RATE, *flags, **options), "done\n")
        self.assertEqual([w for w in self.report()["warnings"] if not w.endswith(" lost")], [])

    def test_storms_of_loading_allocating_and_throwing(self):
        self.survive("start_storm 200 [ take_every_lock ] repeat-for join_helper")
        self.assertGreater(self.stacks().under("take_every_lock"), 100 * MILLISECOND)

    def test_errno_is_kept(self):
        self.survive("USE: libc 100 [ 77 set-errno 100,000 churn errno 77 assert= ] repeat-for")

    def test_no_wait_ends_early_or_never(self):
        for clock in ("wall", "cpu"):
            self.survive("""FUNCTION: int usleep ( uint microseconds )
                start_storm 100 [ 10,000 churn 100 usleep 0 assert= ] times
                50 count_interruptions 0 assert= join_helper
                nano-count 30 milliseconds sleep nano-count swap - 30,000,000 >= t assert=""", "--clock", clock)

    def test_children_leave_the_parents_file_alone(self):
        self.survive("20 [ 2 burn even? fork_and_wait 0 assert= ] each-integer")
        self.assertEqual({row["process"] for row in self.report()["threads"]}, {"cofactor"})
        self.assertEqual(len({row["pid"] for row in self.report()["threads"]}), 1)

    def test_collecting_at_every_allocation(self):
        self.survive(""": litter ( -- ) 200 [ 100 <iota> [ 0.5 * 1array ] map length 100 assert= ] repeat-for ;
            litter""", "--alloc", "--all-frames", env=STRESS)
        self.assertGreater(self.kinds()["gc"], 20 * MILLISECOND)

    def test_redefining_in_a_loop(self):
        self.survive("""USE: math.parser : answer ( -- n ) 0 ;
            : redefine ( n -- ) number>string "IN: program : answer ( -- n ) " " ;" surround eval( -- ) ;
            60 [ dup redefine 10,000 churn answer assert= ] each-integer""")
        self.assertGreater(self.kinds()["jit"], 0)
        self.assertEqual(self.stacks().under("[unknown]"), 0)

    def test_throws_overflows_and_continuations(self):
        self.survive(""": bottomless ( n -- n' ) 1 + bottomless 1 + ;
            150 [
                [ 0 bottomless drop ] ignore-errors
                1000 [ [ "x" throw ] ignore-errors [ continue ] callcc0 ] times
                [ [ throw ] int-function 0 call_back drop ] ignore-errors
            ] repeat-for""")

    def test_threads_that_switch_inside_callbacks_and_sleep(self):
        self.survive("""150 [
                20 [ [ [ yield 100 microseconds sleep ] int-function 0 call_back drop ] "t" spawn drop ] times
                1 milliseconds sleep
            ] repeat-for""")

    def test_a_library_that_takes_the_signal_is_reported(self):
        self.survive("replace_sigurg_handler 100 burn")
        self.assertIn("replaced the profiler's SIGURG handler", " ".join(self.report()["notes"]))

    def test_profiles_inside_a_recording_leave_it_whole(self):
        self.survive("start_storm 100 [ [ 1 burn ] profile ] times join_helper")
        self.assert_close(self.stacks("--metric", "cpu").under("burn"), 110 * MILLISECOND, 50)

    def test_off_means_no_thread_timer_or_perf_event(self):
        process = self.start(self.program('[ 20 burn ] profile "ready" print flush readln drop'))
        self.assertEqual(process.stdout.readline(), "ready\n")
        self.wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) == 1)
        for name, sign in (("timers", "ID:"), ("maps", "perf_event")):
            with open(f"/proc/{process.pid}/{name}", encoding="utf-8") as listing:
                self.assertNotIn(sign, listing.read())


if __name__ == "__main__":
    unittest.main()

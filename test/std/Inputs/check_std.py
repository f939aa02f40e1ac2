"""usage: check_std.py SUFFIX [CASE...]

Runs program, tests and kernels, each a module with that suffix in the working
folder, with the ptxrun and ptxlaunch that are there. The same checks hold on a GPU
and on the CPU driver, where the grids are smaller.
"""

import os
import re
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path
from subprocess import PIPE

SUFFIX = sys.argv.pop(1)
ON_GPU = SUFFIX != "so"
PROGRAM = f"program.{SUFFIX}"


def run(*command, status=0, text="", **variables):
    done = subprocess.run(
        [f"./{command[0]}", *map(str, command[1:])],
        input=text,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        # On one core, the driver takes a minute over the kernels.
        timeout=180,
        check=False,
    )
    assert done.returncode == status, done
    return done


def program(*arguments, options=(), **more):
    return run("ptxrun", *options, PROGRAM, *arguments, **more)


def start(task):
    command = ["./ptxrun", PROGRAM, task]
    return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True)


class Program(unittest.TestCase):
    def test_environment(self):
        def ask():
            odd = os.fsdecode(b"\xffa\xc0\x80")
            words = ["two words", "--stack", "", odd]
            done = program("environment", *words, WHO="mé", LONG="x" * 50_000)
            return done.stdout.splitlines()

        words, who, long, now, keys = ask()
        self.assertEqual(words, '["two words", "--stack", "", "\ufffda\ufffd\ufffd"]')
        self.assertEqual((who, long), ('Ok("mé") true', "50000"))
        self.assertAlmostEqual(int(now), time.time(), delta=60)
        self.assertNotEqual(keys, ask()[-1])

    def test_streams(self):
        done = program("streams", text="one\n" + "x" * 40_000 + "\n")
        self.assertEqual(done.stdout, "ONE\n" + "X" * 40_000 + "\nno end of line")
        self.assertEqual(done.stderr, "to the errors\n")

    def test_prompt(self):
        with start("prompt") as child:
            self.assertEqual(child.stdout.readline(), "name?\n")
            self.assertEqual(child.communicate("you\n")[0], "hello you\n")

    def test_files(self):
        self.assertEqual(
            program("files").stdout.splitlines(),
            [
                '[("b", true), ("copié", false), ("moved", false)]',
                "No such file or directory (os error 2)",
                "AlreadyExists",
                "Directory not empty (os error 39)",
                "false",
            ],
        )

    def test_unsupported(self):
        said = program("unsupported").stdout
        self.assertEqual(said, "Not supported on a GPU (os error 38)\n")

    def test_scoped(self):
        said = program("scoped").stdout
        self.assertEqual(said, "[0, 1, 4, 9, 16, 25, 36, 49] 8 40\n2016\n11\n")

    def test_threads(self):
        workers = ["worker 0 100", "dropped 0", "worker 1 100", "dropped 1"]
        self.assertEqual(
            program("threads").stdout.splitlines(),
            [*workers, "480", f"{list(range(16))} 1"],
        )

    def test_crowd(self):
        full = "All threads are in use; ptxrun --threads allows more"
        self.assertIn(f"{128 if ON_GPU else 31}: {full}", program("crowd").stdout)
        self.assertIn(f"3: {full}", program("crowd", options=["--threads=3"]).stdout)

    def test_status(self):
        program("return", 7, status=7)
        program("exit", 9, status=9)
        program("leave")
        self.assertIn("it went wrong", program("error", status=1).stderr)
        said = program("abort", status=134).stderr
        self.assertEqual(said, "ptxrun: error: the program aborted\n")

    def test_panic(self):
        self.assertRegex(
            program("panic", 5, status=101).stderr,
            r"^\nthread 'main' panicked at .*program.rs:\d+:\d+:\n"
            "index out of bounds: the len is 2 but the index is 5\n$",
        )
        said = program("hook", status=101)
        self.assertEqual(said.stdout + said.stderr, 'hook: Some("unknown task") true\n')

    def test_stack(self):
        depth = 5_000 if ON_GPU else 20_000
        said = program("recurse", depth, options=["--stack=8K"], status=139).stderr
        self.assertIn("stack of 8K ran out\n>>> help: raise it with --stack", said)
        program("recurse", depth, options=["--stack=128K"])

    def test_heap(self):
        said = program("allocate", 50_000_000, options=["--heap=16M"], status=134)
        self.assertEqual(
            said.stderr,
            "ptxrun: error: the heap of 16M ran out, at a request for 50000000 bytes\n"
            ">>> help: raise it with --heap\n",
        )
        program("allocate", 50_000_000)
        program("allocate", 1, options=["--heap=8"], status=134)
        program("churn", 14 << 20, options=["--heap=16M"])

    def test_copies(self):
        program("copies")

    def test_timeout(self):
        done = program("spin", status=124, PTXRUN_OPTIONS="--timeout=0.5")
        self.assertEqual(done.stdout, "spinning\n")
        self.assertIn("ptxrun: error: stopped after 0.5 s", done.stderr)

    def test_interrupt(self):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with start("spin") as child:
            self.assertEqual(child.stdout.readline(), "spinning\n")
            child.send_signal(signal.SIGINT)
            # The output ends only once the worker has gone too.
            child.communicate(timeout=20)
            self.assertEqual(child.returncode, -signal.SIGINT)


class Tests(unittest.TestCase):
    maxDiff = None

    def run_tests(self, *arguments, **more):
        command = [
            "ptxrun",
            "--timeout=1",
            "--stack=16K",
            f"tests.{SUFFIX}",
            *arguments,
        ]
        said = run(*command, **more).stdout
        return re.sub(r"\S*tests.rs:\d+:\d+", "PLACE", re.sub(r"\d+\.\d\ds", "T", said))

    def test_all(self):
        expected = Path("tests.txt").read_text()
        self.assertEqual(self.run_tests(status=101), expected)

    def test_side_by_side(self):
        def verdicts(text):
            return sorted(re.findall(r"^test .*", text, re.M))

        said = self.run_tests("--test-threads=4", status=101)
        self.assertEqual(verdicts(said), verdicts(Path("tests.txt").read_text()))
        self.assertIn("_held stdout ----\nsaid\ncomplained\n", said)

    def test_fails_only_in_company(self):
        self.run_tests("--ignored", "::m_")
        said = self.run_tests("--ignored", "::m_", "--test-threads=2", status=101)
        self.assertIn("this passes alone, but failed beside other tests", said)

    def test_outlives_a_failure(self):
        said = self.run_tests("--ignored", "::n_", status=101, RUST_TEST_THREADS="2")
        self.assertIn("n_goes_on ... ok\ntest tests::n_gives_up ... FAILED", said)

    def test_choice(self):
        def listed(*arguments):
            said = self.run_tests("--list", "--format=terse", *arguments)
            return "".join(re.findall(r"^tests::(.)\w+: test$", said, re.M))

        self.assertEqual(listed("passes", "hangs"), "afl")
        self.assertEqual(listed("panic", "--skip", "wise"), "gi")
        self.assertEqual(listed("--exact", "tests::g_panics", "passes"), "g")
        self.assertEqual(listed("--ignored"), "jmmnn")
        self.assertIn("\n\n16 tests, 0 benchmarks\n", self.run_tests("--list"))
        self.assertEqual(
            self.run_tests("-q", "--include-ignored", "j_is", "l_passes"),
            "\nrunning 2 tests\n..\ntest result: ok. 2 passed; 0 failed; 0 ignored; "
            "0 measured; 14 filtered out; finished in T\n\n",
        )

    def test_output(self):
        line = "quiet, from tests::a_passes\n"
        self.assertIn(f"... {line}ok\n", self.run_tests("a_p", "--nocapture"))
        self.assertIn(f"stdout ----\n{line}", self.run_tests("a_p", "--show-output"))


class Kernels(unittest.TestCase):
    def launch(self, kernel, blocks, threads, *more, status=0):
        """The output, and the number of threads."""
        if not ON_GPU:
            blocks, threads = 3, 32
        module = f"kernels.{SUFFIX}"
        done = run("ptxlaunch", module, kernel, blocks, threads, *more, status=status)
        return done.stderr + done.stdout, blocks * threads

    def test_lines(self):
        said, count = self.launch("lines", 16, 256)
        lines = [f'line {i} has {i / 4:.2f} and Some(({i}, "x"))' for i in range(count)]
        self.assertEqual(sorted(said.splitlines()), sorted(lines))

    def test_files(self):
        self.assertEqual(self.launch("files", 8, 128)[0], 'Some("files") wrote files\n')

    def test_no_host_is_needed(self):
        self.assertEqual(self.launch("locks", 8, 128, "alone")[0], "")
        self.assertEqual(self.launch("locals", 400_000, 256, "alone")[0], "")

    def test_host_is_missing(self):
        said, _ = self.launch("lines", 1, 32, "alone", status=1)
        self.assertIn("needs its host: start it with ptxrun, or call ptxforge_", said)

    def test_drops(self):
        said, count = self.launch("drops", 16, 128)
        self.assertEqual(said, f"dropped {count}\n")

    def test_channels(self):
        said, count = self.launch("channels", 4, 64)
        self.assertEqual(said, f"received {sum(range(count))}\n")

    def test_panics(self):
        self.assertRegex(
            self.launch("panics", 3, 32, status=1)[0],
            r"^\nthread \(31, 0, 0\) of block \(2, 0, 0\) panicked at .*kernels.rs.*\n"
            "only 3 of 0.500\nended: 3 0 only 3 of 0.500\nfailed: ",
        )


if __name__ == "__main__":
    unittest.main()

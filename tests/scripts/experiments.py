"""njvl experiment, as a user meets it: figures, failures, odd names, mistakes, resuming and stored results."""
import csv
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import NJVL, ROOT, SANITIZED, has_module, skip

sys.path.append(str(ROOT / "experiments"))
from runner.document import Mistake  # noqa: E402
from runner.model import passes_of  # noqa: E402
from runner.plan import read_jobs  # noqa: E402
from runner.summary import Series, estimate  # noqa: E402

# It prints 1 and then 2, from two loads that a store separates. `cse` forwards both stores.
LOADS = """(njvl 1 high)
(proc main
  (var xs (new-list (array int) +0))
  (asgn (at xs +0) +1) (var a int (at xs +0)) (call io:print-int a)
  (asgn (at xs +0) +2) (var b int (at xs +0)) (call io:print-int b))
"""
# It makes as many cells as the file says, with two stores each. It uses no stream, since those allocate.
CELLS = """#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
void *volatile last;
int main(int count, char **words) {
    char digit;
    if (count != 2 || read(open(words[1], O_RDONLY), &digit, 1) != 1) return 1;
    for (int i = '0'; i < digit; i++) *(int *)(last = malloc(4)) = i;
    return STATUS;
}
"""
FOR_EVER = "(njvl 1 high) (proc main (loop . true (stmts)))"
SIMPLE = """programs: [loads.njvl]
pipelines: {none: {level: 0}, cse: {passes: [cse, dce]}}
measures: [executed_loads]
"""


class InFolder(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="it's {1} $(touch hit) ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.results = self.folder / "results" / "mine"
        self.write("loads.njvl", LOADS)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())

    def run_file(self, *options, status=0):
        done = subprocess.run([NJVL, "experiment", self.folder / "mine.yaml", *options],
                              cwd="/", capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def table(self, name, *columns):
        with (self.results / name).open(newline="") as stream:
            return [tuple(line[column] for column in columns) for line in csv.DictReader(stream)]


class Running(InFolder):
    def test_every_probe_gives_its_figures(self):
        self.write("mine.yaml", "\ufeff" + SIMPLE.replace("executed_loads", """executed_loads, form_loads, releases,
            executed_stores, executed_allocations, counter.cse.stored values, counter.cse.stored value,
            object_bytes, run_seconds""").replace("\n", "\r\n") + "repetitions: 2")
        warning = ("warning: programs: no pass reported 'counter.cse.stored value'; "
                   "the nearest is 'counter.cse.stored values'\n")
        self.assertEqual(self.run_file().stderr.partition("time\n")[2], warning)
        self.assertIn(warning, (self.results / "summary.txt").read_text())
        self.assertEqual(self.table("results.csv", "executed_stores", "executed_allocations")[:2], [("2", "1")] * 2)
        self.assertEqual(self.table("results.csv", "pipeline", "repetition", "status", "executed_loads", "form_loads",
                                    "releases", "counter.cse.stored values"),
                         [("none", "1", "ok", "2", "2", "1", "0"), ("cse", "1", "ok", "0", "0", "1", "2"),
                          ("none", "2", "ok", "", "", "", ""), ("cse", "2", "ok", "", "", "", "")])
        self.assertNotIn(("",), self.table("results.csv", "run_seconds"))
        self.assertIn(("releases", "cse", "1", "1"),
                      self.table("summary.csv", "measure", "pipeline", "total", "geomean"))
        record = json.loads((self.results / "run.json").read_text())
        self.assertEqual((record["format"], len(record["hardware"])), (1, 1))
        self.assertRegex(record["versions"]["njvl"], r"^njvl \d")
        self.assertEqual(len(list((self.results / "plots").glob("*.svg"))), 9)

    def test_native_measures_are_exact_and_tell_identical_code(self):
        self.write("early.c", "int main(int count, char **words) {\n    for (int i = 0; i < 1000; i++)\n"
                   "        for (int j = 0; j < 10; j++) if (words[0][0] == i + j + 200) return 1;\n    return 0;\n}\n")
        self.write("mine.yaml", "programs: [early.c]\nrepetitions: 1\n"
                   "pipelines: {O1: {level: 1}, same: {level: 1}, flags: {level: 1, switches: real-flags},\n"
                   "  stack: {passes: [regalloc-stack]}}\n"
                   "measures: [native_instructions, differs, code_bytes, spills, run_seconds]")
        self.assertIn("same (x64) is byte-identical to O1 (x64) in 1 of 1 programs", self.run_file().stderr)
        columns = ("differs", "native_instructions", "code_bytes", "spills")
        first, same, flags, stack = ([int(cell) for cell in row] for row in self.table("results.csv", *columns))
        self.assertEqual((same, first[0], first[3]), (first, 0, 0))
        self.assertEqual((flags[0], stack[0]), (1, 1))
        self.assertGreaterEqual(flags[1] - first[1], 10000, "each round tests the flag")
        self.assertGreater(flags[2], first[2])
        self.assertGreater(stack[3], 0)

    def test_a_test_that_is_skipped_is_not_counted(self):
        self.write("both.njvl", """(njvl 1 machine)
            (proc main (params (count i32)) (result status i32) :public (var i int 0)
              (loop . (lt i 1000000)
                (stmts (ite (lt i count) (ite (lt 5 i) (call getpid) .) .) (asgn i (wadd i 1)))))
            (proc getpid :external)""")
        self.write("mine.yaml", "programs: [both.njvl]\npipelines: {O0: {level: 0}}\nmeasures: [native_instructions]")
        self.run_file()
        (counted,), = self.table("results.csv", "native_instructions")
        self.assertEqual(int(counted) // 1000000, 5, "two tests with their jumps, and the step")

    def test_timed_jobs_run_alone_and_jobs_that_never_ran_are_lost(self):
        self.write("mine.yaml", SIMPLE.replace("executed_loads", "run_seconds"))
        self.write("parallel", '#!/bin/sh\necho "$*" >&2\n')
        (self.folder / "parallel").chmod(0o755)
        done = subprocess.run([ROOT / "experiments" / "run", "mine.yaml", "--njvl", NJVL, "--parallel=--jobs",
                               "--parallel=8"], cwd=self.folder, env={"PATH": f"{self.folder}:/usr/bin:/bin"},
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, set(self.table("results.csv", "status"))), (1, {("lost",)}))
        self.assertIn("--jobs 8 --jobs 1 ", done.stderr)

    def test_failures_are_marked_and_kept(self):
        subprocess.run(["cc", "-shared", "-fPIC", "-I", NJVL.parent / "include", "-o", self.folder / "stale.so",
                        ROOT / "examples/stale-load/stale_load.c"], check=True)
        self.write("for-ever.njvl", FOR_EVER)
        self.write("for-ever.out", "")
        self.write("mine.yaml", "programs: ['*.njvl']\nplugins: [stale.so]\nmeasures: [nodes]\ntimeout: 2\n"
                   "pipelines: {none: {level: 0}, stale: {passes: stale-load}}")
        self.assertIn("WRONG: loads.njvl, stale (x64): the output differs", self.run_file(status=1).stdout)
        self.assertEqual(self.table("results.csv", "program", "status"),
                         [("for-ever.njvl", "timeout")] * 2 + [("loads.njvl", "ok"), ("loads.njvl", "wrong")])
        self.assertEqual(self.table("summary.csv", "programs", "failed"), [("1", "1"), ("0", "2")])

    def test_a_library_is_not_run_but_junk_is_an_error(self):
        self.write("library.njvl", "(njvl 1 high) (proc helper)")
        self.write("junk.njvl", "junk")
        self.write("mine.yaml", "programs: [library.njvl, junk.njvl]\npipelines: {O2: {}}\nmeasures: [executed_loads]")
        self.run_file(status=1)
        self.assertEqual(self.table("results.csv", "status"), [("not-run",), ("error",)])

    @unittest.skipUnless(has_module("llvm"), "C needs LLVM")
    def test_c_and_packages_get_their_arguments(self):
        self.write("cells.c", CELLS)
        self.write("number", "3")
        self.write("mine.yaml", f"""
            programs:
              - {ROOT}/tests/corpus/packages/arguments
              - {{file: {ROOT}/tests/corpus/packages/arguments, name: other, args: [2, ab, 1.5, 10]}}
              - {{file: cells.c, name: three, args: [number], options: -DSTATUS=0}}
              - {{file: cells.c, name: failing, args: [number], options: -DSTATUS=3}}
            pipelines: {{none: {{level: 0}}}}
            measures: [executed_stores, executed_allocations]""")
        self.assertEqual(self.run_file().stderr.splitlines()[1:],
                         ["warning: failing fails even with no passes, so its figures are of that run"])
        self.assertEqual(self.table("results.csv", "status"), [("ok",)] * 4)
        self.assertEqual(self.table("results.csv", "program", "executed_stores", "executed_allocations")[2],
                         ("three", "6", "3"))

    def test_a_plot_names_its_outliers(self):
        for name in ("first", "second"):
            self.write(f"{name}.njvl", "(njvl 1 high) (proc main (call io:print-int +1))")
        self.write("mine.yaml", SIMPLE.replace("loads.njvl", ".").replace("executed_loads", "operations"))
        self.run_file()
        plot = (self.results / "plots" / "01-programs-operations.svg").read_text()
        self.assertEqual([name for name in ("first", "second", "loads") if f"{name}.njvl" in plot], ["loads"])

    def test_odd_names_stay_text(self):
        self.write("=1+1,\"; touch hit; `touch hit` {}\n.njvl", LOADS)
        self.write("-O0.njvl", LOADS)
        self.write("mine.yaml", "programs: [.]\npipelines: {'@$\\frac$': {}, 007: {}}\nmeasures: [nodes]")
        self.run_file()
        self.assertEqual(self.table("results.csv", "program", "pipeline", "status")[:3],
                         [("'-O0.njvl", "'@$\\frac$", "ok"), ("'-O0.njvl", "'007", "ok"),
                          ("'=1+1,\"; touch hit; `touch hit` {}\\n.njvl", "'@$\\frac$", "ok")])
        self.assertEqual(list(self.folder.rglob("hit")), [])

    def test_resuming_runs_only_what_is_missing(self):
        self.write("other.njvl", LOADS)
        self.write("mine.yaml", SIMPLE.replace("loads.njvl", "loads.njvl, other.njvl"))
        self.run_file("--parallel=--jobs=1")
        jobs = self.results / "jobs" / "suite-1"
        (jobs / "log").write_text("".join((jobs / "log").read_text().splitlines(keepends=True)[:2]))
        (jobs / "2.out").unlink()
        (jobs / "1.out").write_text((jobs / "1.out").read_text().replace('"executed_loads": 2', '"executed_loads": 9'))
        self.run_file("--resume")
        self.assertEqual(self.table("results.csv", "executed_loads"), [("9",), ("0",), ("2",), ("0",)])

        self.write("other.njvl", LOADS + "\n")
        self.assertIn("have changed", self.run_file("--resume", status=2).stderr)
        (self.results / "run.json").write_text('{"format": 2}')
        self.assertIn("in format 2", self.run_file("--report", status=2).stderr)


class Reading(InFolder):
    def jobs(self, text):
        self.write("mine.yaml", text)
        return read_jobs(self.folder / "mine.yaml", str(NJVL), None)

    def test_mistakes_have_their_line_and_the_nearest_name(self):
        for old, new, message in [
                ("measures", "mesures", ":3: unknown key 'mesures'; the nearest is 'measures'"),
                ("executed_loads", "executed_lods", ":3: unknown measure .* nearest is 'executed_loads'"),
                ("dce]", "dse]", ":2: .*'dse'; the nearest is"),
                ("level: 0", "without: inlin", ":2: .*'inlin'; the nearest is 'inline'"),
                ("level: 0", "backends: x86", ":2: unknown back end 'x86'; the nearest is 'x64'"),
                ("level: 0", "backends: interp, registers: 4", ":2: 'registers' would do nothing on interp"),
                ("level: 0", "after: {cs: dce}", ":2: .*'cs'; the nearest is 'cse'"),
                ("level: 0", "after: {cse: dse}", ":2: .*'dse'; the nearest is"),
                ("level: 0", "after: {inline: select}", ":2: .*cannot run after 'lower'"),
                ("loads.njvl", "{file: loads.njvl, arg: 1}", ":1: unknown key 'arg'; the nearest is 'args'"),
                ("loads.njvl", "{file: loads.njvl, options: -O3}", ":1: expected -IFOLDER"),
                ("loads.njvl", "{file: loads.njvl, stdin: loads.njvl}, loads.njvl", ":1: two programs are called"),
                ("none", "cse", ":2: 'cse' is given twice"),
                ("loads.njvl", "absent.bir", ":1: no program matches 'absent.bir'"),
                ("measures", "repetitions: 0\nmeasures", ":3: expected a whole number from 1"),
                ("measures: [executed_loads]\n", "", ":1: 'measures' is missing"),
                ("dce]", "dce", ":2: expected ',' or ']'"),
                (SIMPLE, "", ":1: the file is empty")]:
            with self.subTest(new), self.assertRaisesRegex(Mistake, "mine.yaml" + message):
                self.jobs(SIMPLE.replace(old, new))

    def test_edits_reach_into_shared_walks_and_suites_inherit(self):
        self.write("base.yaml", "passes: [inline, {repeat: {times: 2, passes: [copyprop+fold+cse, dce]}}, licm, paths]")
        first, second = self.jobs(SIMPLE + "---\nsuite: edited\npipelines: {edited: {file: base.yaml, until: licm,\n"
                                  "  without: [fold, dce], set: {cse: {heap: 1}}, replace: {inline: ranges}}}")
        self.assertEqual(second.variants[0].steps, ["ranges", "copyprop+cse:heap=1", "copyprop+cse:heap=1"])
        self.assertEqual((second.program, second.measures), (first.program, first.measures))

    def test_a_pass_is_added_wherever_its_stage_allows(self):
        job, = self.jobs(SIMPLE.replace("level: 0", "passes: [fold+cse, borrow, lower, cse], "
                                        "after: {cse: [dce]}, before: {cse: select}"))
        self.assertEqual(job.variants[0].steps, ["fold+cse", "dce", "borrow", "lower", "select", "cse", "dce"])

    @unittest.skipUnless(has_module("llvm"), "they use LLVM")
    def test_the_shipped_experiments_fit_todays_pipelines(self):
        files = sorted(ROOT.glob("experiments/*.yaml"))
        self.assertEqual(len(files), 7)
        for file in files:
            self.assertTrue(read_jobs(file, str(NJVL), None))

    def test_the_ablation_leaves_out_each_optional_pass(self):
        whole, *others = read_jobs(ROOT / "experiments" / "7-passes.yaml", str(NJVL), None)[0].variants
        optional = {name for step in whole.steps for name in passes_of(step)} - {"destroy", "lower", "regalloc"}
        self.assertEqual({variant.pipeline for variant in others}, {f"no {name}" for name in optional})


class Statistics(unittest.TestCase):
    def test_the_interval_is_students(self):
        # The base-2 logarithms 0, 1 and 2 have a deviation of 1, and t is 4.303 for two degrees of freedom.
        for found, exponent in zip(estimate([1, 2, 4]), (1, 1 - 4.3027 / 3**0.5, 1 + 4.3027 / 3**0.5)):
            self.assertAlmostEqual(found, 2**exponent, places=2)

    def test_ratios_pair_the_least_of_each_program(self):
        ours = Series({"a": [3, 2], "zero": [0], "alone": [5]}, set())
        self.assertEqual(ours.ratios(Series({"a": [8, 9], "zero": [1]}, {"alone"})), {"a": 0.25})


if SANITIZED:
    skip("this tests Python, which the plain build covers")
unittest.main()

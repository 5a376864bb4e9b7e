"""Runs njvl on one program under one variant, checks what the program prints, and reads the figures."""
import hashlib
import json
import os
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from measure import Usage

from .expected import Expectation, Failure, complaint, is_njvls_own, run_within, sources
from .measures import COUNTER, Probe, is_timed
from .model import COUNTS_FOLDER, ERROR, NATIVE, WRONG, Job, Variant, steps_before

Figures = dict[str, float]
EXECUTED = {"operations": ["operations"], "loads": ["at", "dot", "get", "length", "global", "load"],
            "stores": ["set-at", "push", "put", "set-dot", "set-global", "store"], "copies": ["copy", "move"],
            "branches": ["ite", "while", "branch"], "guards": ["guard"]}


@dataclass(eq=False)
class Trial:
    job: Job
    variant: Variant
    expected: Expectation | Failure
    scratch: Path
    siblings: list["Trial"]  # the job's, in order, with this one
    counters: set[str] = field(default_factory=set)  # those that njvl has reported

    def plugins(self) -> list[str]:
        return [word for plugin in self.job.plugins for word in ("--plugin", plugin)]

    def njvl(self, command: str, *options: str, steps: list[str] | None = None) -> list[str]:
        """The variant's other options are for its own back end."""
        own = self.variant.options if self.variant.backend in options else []
        return [self.job.njvl, command, *sources(self.job.program, command), *own, *self.variant.switches,
                *self.plugins(), *options,
                "--passes", ",".join(self.variant.steps if steps is None else steps), *["--"] * (command == "run")]

    def succeed(self, command: list[str]) -> Usage:
        usage = run_within(command, self.job.timeout)
        if usage.status:
            raise Failure(ERROR, complaint(usage))
        return usage

    def execute(self, command: list[str], addition: bytes = b"") -> Usage:
        """Runs the program and checks it. `addition` is a pattern for what the probe may print after its output."""
        if isinstance(self.expected, Failure):
            raise self.expected
        usage = run_within([*command, *self.job.program.args], self.job.timeout, self.job.program.stdin)
        stdout, status, panic = self.expected
        if usage.status != status and is_njvls_own(usage):
            raise Failure(ERROR, complaint(usage))
        if usage.status != status or not usage.stderr.startswith(panic):
            due = "panic as recorded" if panic else f"end with status {status}"
            raise Failure(WRONG, f"it should {due}; {complaint(usage)}")
        if not usage.stdout.startswith(stdout) or not re.fullmatch(addition, usage.stdout[len(stdout):]):
            raise Failure(WRONG, "the output differs")
        return usage

    def build(self, *options: str) -> None:
        """For an interpreter, what x64 makes after the same passes."""
        backend = self.variant.backend
        on_ssa = ["--via-ssa", ",".join(self.variant.steps)] if backend == "ssa" else []
        self.succeed(self.njvl("build", "--backend", backend if backend in NATIVE else "x64", *on_ssa, *options,
                               steps=[] if on_ssa else None))

    def executable(self) -> str:
        if isinstance(self.expected, Failure):
            raise self.expected
        if not (self.scratch / "program").exists():
            self.build("-o", str(self.scratch / "program"))
        return str(self.scratch / "program")

    def digest(self) -> bytes | None:
        """Of the executable, if it has been built."""
        file = self.scratch / "program"
        return hashlib.sha256(file.read_bytes()).digest() if file.exists() else None

    def twins(self) -> list["Trial"]:
        """The variants that have the same executable so far, this one included."""
        own = self.digest()
        return [trial for trial in self.siblings if own and trial.digest() == own]

    def identity(self) -> Figures:
        self.siblings[0].executable()
        self.executable()
        return {"differs": self.twins()[0] is not self.siblings[0]}

    def valgrind(self) -> Figures:
        """A run is counted once, whichever variant or experiment asks. Its name and environment are the same in
        length for all. If Valgrind chases branches, it also counts the second test of an `a && b` that skips it."""
        executable, log = self.executable(), self.scratch / "valgrind.out"
        run = repr((self.digest(), self.job.program, self.job.folder, self.expected)).encode()
        known = Path(os.environ.get(COUNTS_FOLDER, self.scratch.parent)) / hashlib.sha256(run).hexdigest()
        if not known.exists():
            self.execute(["valgrind", "--tool=cachegrind", "--cache-sim=no", "--vex-guest-chase=no",
                          "--log-file=/dev/null", "--cachegrind-out-file=" + str(log).replace("%", "%%"), executable])
            with tempfile.NamedTemporaryFile(dir=known.parent, delete=False) as count:
                count.write(log.read_bytes().rpartition(b"\nsummary:")[2].split()[0])
            os.replace(count.name, known)
        return {"native_instructions": int(known.read_text())}

    def code(self) -> Figures:
        file = self.scratch / "code.json"
        self.build("--emit", "obj", "--stats", str(file), "-o", str(self.scratch / "program.o"))
        stats = json.loads(file.read_bytes())
        return {"code_instructions": stats.get("instructions", 0),
                **{name: stats.get(name, 0) for name in ("code_bytes", "spills", "reloads")}}

    def run(self) -> Figures:
        is_built = self.variant.backend in NATIVE and not isinstance(self.expected, Failure)
        command = [self.executable()] if is_built else self.njvl("run", "--backend", self.variant.backend)
        return {"run_seconds": self.execute(command).seconds}

    def check(self, natively: bool) -> None:
        """A long program takes minutes to interpret, which is wasted if no measure came from the interpreter."""
        is_slow = natively and self.variant.backend not in NATIVE
        self.execute([self.executable()] if is_slow else self.njvl("run", "--backend", self.variant.backend))

    def compile(self) -> Figures:
        made = self.scratch / "program.o"
        usage = self.succeed(self.njvl("build", "--backend", self.variant.backend, "--emit", "obj", "-o", str(made)))
        return {"compile_seconds": usage.seconds, "object_bytes": made.stat().st_size}

    def stats(self) -> Figures:
        backend, file = self.variant.backend, self.scratch / "stats.json"
        if isinstance(self.expected, Failure):
            form = "ssa" if backend == "ssa" else "nj"
            self.succeed(self.njvl("opt", "--emit", form, "--stats", str(file), "-o", "/dev/null"))
        else:
            self.execute(self.njvl("run", "--backend", backend, "--stats", str(file)))
        stats = json.loads(file.read_bytes())
        reported = {f"{COUNTER}{owner}.{name}": amount
                    for owner, counters in stats["counters"].items() for name, amount in counters.items()}
        self.counters.update(reported)
        figures: Figures = {name: reported.get(name, 0) for name in self.job.measures if name.startswith(COUNTER)}
        return figures | {name: value for name, value in stats.items() if isinstance(value, int)}

    def count(self) -> Figures:
        backend = "interp" if self.variant.backend in NATIVE else self.variant.backend
        report = self.execute(self.njvl("run", "--backend", backend, "--count")).stderr.decode(errors="replace")
        counts = dict(re.findall(r"^count: (\S+) (\d+)$", report, re.MULTILINE))
        return {f"executed_{name}": sum(int(counts.get(op, 0)) for op in ops) for name, ops in EXECUTED.items()}

    def heap(self) -> Figures:
        """Ballerina's runtime counts for itself. For C, glibc's libmemusage does."""
        counting = ["env", "NJVL_HEAP_STATS=1", "LD_PRELOAD=libmemusage.so", "MEMUSAGE_PROG_NAME=program"]
        report = self.execute([*counting, self.executable()]).stderr
        if cells := re.findall(rb"^heap: allocations=(\d+)", report, re.MULTILINE):
            return {"executed_allocations": int(cells[-1])}
        calls = re.findall(rb"(?:malloc|realloc|calloc)\|\S* +(\d+)", report)
        return {"executed_allocations": sum(map(int, calls))} if calls else {}

    def tally(self) -> Figures:
        """A program that panics never prints its tally, and so has no figures."""
        pattern = rb"retains=(\d+) releases=(\d+)\n"
        steps = steps_before(self.variant.steps, ["lower"])
        steps = [*steps, "tally", *self.variant.steps[len(steps):]]
        usage = self.execute(self.njvl("run", "--backend", self.variant.backend, steps=steps), b"(%s)?" % pattern)
        found = re.search(pattern + rb"\Z", usage.stdout)
        return {"retains": int(found[1]), "releases": int(found[2])} if found else {}

    def compare(self) -> Figures:
        side, other = ("ssa", "njvl") if self.variant.backend == "ssa" else ("njvl", "ssa")
        repeat = "3" if any(map(is_timed, self.job.measures)) else "0"
        usage = self.succeed([self.job.njvl, "compare", *sources(self.job.program, "compare"), "--json",
                              "--repeat", repeat, *self.plugins(), *self.variant.switches,
                              f"--{side}-passes", ",".join(steps_before(self.variant.steps, ["lower"])),
                              f"--{other}-passes", ""])
        total = json.loads(usage.stdout)["total"][side]
        times = {name: total.get(name, 0) for name in ("build_seconds", "optimize_seconds", "leave_seconds")}
        return {**times, "form_seconds": sum(times.values()), "form_bytes": total["build_bytes"],
                "form_merges": sum(total.get(name, 0) for name in ("joins", "eithers", "phis")),
                "form_cfvars": total.get("cfvars_built", 0), "form_booleans": total.get("materialized_cfvars", 0),
                **{f"form_{name}": total[name] for name in ("nodes", "operations", "loads", "copies")}}


PROBES: dict[Probe, Callable[[Trial], Figures]] = {
    Probe.RUN: Trial.run, Probe.COMPILE: Trial.compile, Probe.STATS: Trial.stats, Probe.COUNT: Trial.count,
    Probe.VALGRIND: Trial.valgrind, Probe.IDENTITY: Trial.identity, Probe.CODE: Trial.code,
    Probe.HEAP: Trial.heap, Probe.TALLY: Trial.tally, Probe.COMPARE: Trial.compare}

"""What the runner and its jobs pass to each other. All of it can be written as JSON."""
import json
from typing import NamedTuple

NATIVE = ("x64", "llvm")
BACKENDS = (*NATIVE, "interp", "bir", "ssa")
CLANG, C_SUFFIXES = "clang-19", (".c", ".ll", ".bc")
OK, NOT_RUN, WRONG, TIMEOUT, ERROR, LOST = "ok", "not-run", "wrong", "timeout", "error", "lost"
# The variable that names where this machine's jobs share their counts of instructions.
COUNTS_FOLDER = "NJVL_EXPERIMENT_COUNTS"
# Of two statuses for one row, the later one here is kept.
STATUSES = (OK, NOT_RUN, LOST, ERROR, TIMEOUT, WRONG)


class Program(NamedTuple):
    name: str
    files: tuple[str, ...] = ()  # which are linked. Every path here is absolute.
    shape: str = ""  # with `size`, the arguments of dumps.py, for a program that has no file
    size: int = 0
    options: tuple[str, ...] = ()  # -I, -D, -l and -L, a word each
    args: tuple[str, ...] = ()
    stdin: str = ""
    inputs: tuple[str, ...] = ()  # the files that it reads as it runs
    out: str = ""  # the file of its expected output, if it has one
    needs: tuple[str, ...] = ()  # every file that a job reads for it
    workload: str = ""  # of workloads.py, which makes its files


class Variant(NamedTuple):
    """A pipeline on a back end."""
    pipeline: str
    backend: str
    steps: list[str]  # in the short form of --passes
    options: list[str]  # for njvl: the level, and any others
    switches: list[str]  # options that hold whichever back end a probe uses


class Job(NamedTuple):
    """One program under all variants, so that they meet the same machine and the same noise."""
    njvl: str
    plugins: list[str]
    suite: str
    program: Program
    variants: list[Variant]
    measures: list[str]
    repetitions: int
    timeout: float
    folder: str  # of the experiment's file

    @staticmethod
    def parse(text: str) -> "Job":
        job = Job(*json.loads(text))
        return job._replace(program=Program(*job.program), variants=[Variant(*variant) for variant in job.variants])


class Row(NamedTuple):
    suite: str
    program: str
    pipeline: str
    backend: str
    repetition: int
    status: str
    detail: str
    figures: dict[str, float]

    @property
    def failed(self) -> bool:
        return self.status not in (OK, NOT_RUN)


def passes_of(step: str) -> list[str]:
    return step.partition(":")[0].split("+")


def steps_before(steps: list[str], names: list[str]) -> list[str]:
    """Those before the first that has one of the named passes."""
    return steps[:next((index for index, step in enumerate(steps) if set(names) & set(passes_of(step))), None)]


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)

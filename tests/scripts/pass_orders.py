"""Seeded random orders of the passes keep each corpus program's result, also once its versions are erased."""
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import fault, programs_in, run
from harness import NJVL, PROGRAMS

ANY_ORDER = ["inline", "copyprop", "cse", "fold", "dce", "licm", "ranges", "paths", "notnil", "unroll-short",
             "copyprop+fold+cse"]
OWNERSHIP = ["borrow", "move", "destroy"]
ALLOCATORS = ["regalloc", "regalloc-linear", "regalloc-stack"]


def faults(program: Path, chooser: random.Random, erased: Path) -> list[str]:
    high = chooser.choices(ANY_ORDER, k=chooser.randint(1, 10))
    late = [*chooser.sample(OWNERSHIP, chooser.randint(0, 3)), "lower",
            *chooser.choices(["copyprop", "cse", "fold", "dce"], k=chooser.randint(0, 5)), chooser.choice(ALLOCATORS)]
    whole = ["--verify-each", "--passes", ",".join(high + late), "--registers", str(chooser.randint(4, 16))]
    erase = ["--verify-each", "--passes", ",".join(high), "--emit", "nj"]
    results = {"run " + " ".join(whole): run(program, whole)}
    printed = subprocess.run([str(NJVL), "opt", str(program), *erase, "-o", str(erased)], capture_output=True)
    for backend in "interp", "x64":
        results[f"opt {' '.join(erase)}, then run -O0 --backend {backend}"] = (
            printed if printed.returncode else run(erased, ["-O0", "--backend", backend]))
    return [f"{program.name}: {how}: {why}" for how, result in results.items() if (why := fault(program, result))]


def main(seed: str = "1") -> int:
    programs = programs_in(PROGRAMS)
    with tempfile.TemporaryDirectory() as folder:
        found = [fault for program in programs
                 for fault in faults(program, random.Random(f"{seed} {program.name}"), Path(folder, "erased.nj"))]
    print(*found, f"{len(programs)} programs, {len(found)} faults", sep="\n")
    return int(bool(found) or not programs)


sys.exit(main(*sys.argv[1:]))

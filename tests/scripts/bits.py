"""`bits` keeps the result of seeded chains of shifts, masks and merges, at every width."""
import json
import random
import tempfile
from pathlib import Path

from harness import NJVL, output_of

WIDTHS = {"i8": 8, "i16": 16, "i32": 32, "int": 64}
rng = random.Random(1)


def mask():
    return rng.choice([((1 << rng.randint(1, 9)) - 1) << rng.choice([0, 0, 1, 4, 7, 8, 15, 24, 31, 32, 53]),
                       -1 << rng.randint(1, 40)])


def chain(number):
    lines, names = [], ["a", "b"]

    def add(operation):
        names.append(f"v{len(names)}")
        lines.append(f"(var {names[-1]} {rng.choice([*WIDTHS, 'i32', 'int', 'int'])} ({operation}))")
        return names[-1]

    def narrowed(name):
        count = rng.choice([0, 1, 4, 7, 8, 9, 16, 24, 31, 32, 56, 63])
        return add(rng.choice([f"bitand {name} {mask()}", f"bitand {mask()} {name}", f"shl {name} {count}",
                               f"shr {name} {count}", f"ushr {name} {count}", f"wrap {name}"]))

    for _ in range(rng.randint(1, 3)):
        operands = [narrowed(names[-1]), narrowed(rng.choice(names))]
        rng.shuffle(operands)
        merged = add(f"{rng.choice(['bitor', 'bitxor'])} {' '.join(operands)}")
        merged = narrowed(merged) if rng.random() < 0.5 else merged
    lines.append(f'(call printf (global-address format) (wadd {add(f"bitand {merged} {mask()}")} 0) :variadic 1)')
    return f"(proc f{number} (params (a int) (b int)) {' '.join(lines)})"


COUNT = 1500
calls = [f"(call f{number} {rng.getrandbits(64) - 2**63} {rng.getrandbits(64) - 2**63})"
         for number in range(COUNT) for _ in range(3)]
with tempfile.TemporaryDirectory() as folder:
    path, stats = Path(folder) / "bits.njvl", Path(folder) / "stats.json"
    path.write_text("\n".join(['(njvl 1 machine) (data format 5 :constant "%lx\\n") (proc printf :external)',
                               *map(chain, range(COUNT)), "(proc main (result status i32) :public", *calls, ")"]))
    run = [NJVL, "run", path, "--backend", "interp", "--verify-each", "--passes"]
    assert output_of(*run, "bits", "--stats", stats) == output_of(*run, "")
    assert json.loads(stats.read_text())["counters"]["bits"]["masks"] > COUNT / 10

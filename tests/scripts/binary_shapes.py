"""Binary BIR in shapes that real compilers write and the corpus lacks, from a small writer of format 75."""
import struct
import subprocess
import sys
from typing import Callable

from harness import NJVL

NO, YES = b"\0", b"\1"
GOTO, CALL, BRANCH, RETURN, FP_CALL, MOVE, CONST_LOAD, NEW_STRUCTURE, MAP_LOAD = 1, 2, 3, 4, 7, 20, 21, 22, 24
ALT_RECEIVE, MULTIPLE_RECEIVE, NEW_ARRAY, FP_LOAD, NEW_TYPEDESC, RECORD_DEFAULT = 15, 16, 25, 36, 52, 102
NO_ANNOTATIONS, NO_DOCUMENTATION = struct.pack(">qi", 4, 0), struct.pack(">i", 1) + NO


def word(number: int) -> bytes:
    return struct.pack(">i", number)


def long(number: int) -> bytes:
    return struct.pack(">q", number)


def listed(*items: bytes) -> bytes:
    return word(len(items)) + b"".join(items)


class Writer:
    """A module. Each variable is declared by its first use, and a call ends its block."""

    def __init__(self) -> None:
        self.pool: list[bytes] = []
        self.functions: list[bytes] = []
        self.variables: dict[str, bytes] = {}
        self.blocks: list[list[bytes]] = [[]]
        self.width = 0  # in the source, of the instructions to come
        self.own = self.package("$anon", ".")
        self.integer, self.decimal, self.text, self.boolean, self.json, self.nil, self.any = (
            self.type(tag) for tag in (1, 4, 5, 6, 7, 10, 18))

    def entry(self, content: bytes) -> bytes:
        if content not in self.pool:
            self.pool.append(content)
        return word(self.pool.index(content))

    def string(self, text: str) -> bytes:
        return self.entry(b"\4" + word(len(text)) + text.encode())

    def package(self, organization: str, module: str) -> bytes:
        return self.entry(b"\5" + b"".join(map(self.string, (organization, module, module, "0.0.0"))))

    def type(self, tag: int, layout: bytes = b"") -> bytes:
        content = bytes([tag]) + self.string("") + long(0) + layout
        return self.entry(b"\7" + word(len(content)) + content)

    def array(self, member: bytes) -> bytes:
        return self.type(20, b"\3" + word(-1) + member)

    def signature(self, result: bytes, *parameters: bytes) -> bytes:
        return self.type(17, NO + listed(*parameters) + NO + result + NO)

    def position(self) -> bytes:
        return self.string("shapes.bal") + word(len(self.blocks)) * 3 + word(len(self.blocks) + self.width)

    def variable(self, type_: bytes, name: str = "") -> bytes:
        name = name or f"%{len(self.variables) + 1}"
        self.variables[name] = b"\3" + type_ + self.string(name)
        return NO + b"\3\1" + self.string(name)

    def module_name(self, kind: int, name: str, type_: bytes) -> bytes:
        return NO + bytes([kind, 2]) + self.string(name) + self.own + type_

    def add(self, opcode: int, *fields: bytes) -> None:
        self.blocks[-1].append(self.position() + bytes([opcode]) + b"".join(fields))

    def block(self, ahead: int = 0) -> bytes:
        return self.string(f"bb{len(self.blocks) + ahead}")

    def end_block(self, opcode: int, *fields: bytes) -> None:
        self.add(opcode, *fields)
        self.blocks.append([])

    def constant(self, value: int | str, dst: bytes = b"") -> bytes:
        type_, payload = (self.text, self.string(value)) if isinstance(value, str) else (
            self.integer, self.entry(b"\1" + long(value)))
        dst = dst or self.variable(type_)
        self.add(CONST_LOAD, type_, dst, payload)
        return dst

    def new_list(self, member: bytes, *members: bytes) -> bytes:
        size, dst = self.constant(-1), self.variable(self.array(member))
        self.add(NEW_ARRAY, self.array(member), dst, NO, NO, size, listed(*members))
        return dst

    def new_mapping(self, type_: bytes, dst: bytes, **entries: int) -> bytes:
        descriptor = self.variable(self.type(13, self.any))
        self.add(NEW_TYPEDESC, descriptor, type_)
        pairs = [YES + self.constant(key) + self.constant(value) for key, value in entries.items()]
        self.add(NEW_STRUCTURE, descriptor, dst, listed(*pairs))
        return dst

    def call(self, module: str, name: str, result: bytes, *arguments: bytes) -> bytes:
        owner, dst = self.package("ballerina", module) if module else self.own, self.variable(result)
        self.end_block(CALL, NO, owner, self.string(name), listed(*arguments), YES, dst, self.block())
        return dst

    def call_value(self, function: bytes, result: bytes, *arguments: bytes) -> bytes:
        dst = self.variable(result)
        self.end_block(FP_CALL, function, listed(*arguments), YES, dst, NO, NO_ANNOTATIONS, self.block())
        return dst

    def println(self, *values: bytes) -> None:
        self.call("io", "println", self.nil, self.new_list(self.any, *values))

    def end_function(self, name: str, result: bytes, *parameters: bytes) -> None:
        self.add(RETURN)
        arguments = [b"\2" + type_ + self.string(f"%{100 + i}") + self.string("a") + NO
                     for i, type_ in enumerate(parameters)]
        blocks = [self.string(f"bb{i}") + listed(*code) for i, code in enumerate(self.blocks)]
        body = (word(len(arguments)) + YES + b"\4" + result + self.string("%0") + listed(*arguments)
                + listed(*self.variables.values()) + listed(*blocks) + listed() * 2)
        self.functions.append(
            self.position() + self.string(name) * 3 + long(1) + b"\3" + self.signature(result, *parameters) + NO
            + NO_ANNOTATIONS * 2 + listed() + NO * 2 + NO_DOCUMENTATION + listed() + long(4) + listed()
            + long(len(body)) + body)
        self.variables, self.blocks = {}, [[]]

    def file(self) -> bytes:
        module = self.own + listed() * 5 + listed(*self.functions) + listed() * 2
        return b"\xba\x10\xc0\xde" + word(75) + listed(*self.pool) + module


def record_default(out: Writer) -> None:
    out.constant(7, out.variable(out.integer, "%0"))
    out.end_function("$R_y", out.integer)
    fields = [out.string(name) + long(1 << 8) + NO_DOCUMENTATION + out.integer + NO_ANNOTATIONS for name in "xy"]
    default = out.string("y") + out.string("$R_y") + long(0) + out.signature(out.integer) + out.own + listed()
    record = out.type(12, out.own + out.string("R") + YES + out.type(24) + listed(*fields) + listed() + listed(default))
    function = out.module_name(5, "$R_y", out.signature(out.integer))
    out.add(FP_LOAD, function, out.own, out.string("$R_y"), out.signature(out.integer), listed(), listed())
    out.add(RECORD_DEFAULT, function, record, out.string("y"))
    out.println(out.new_mapping(record, out.variable(record), x=1),
                out.new_mapping(record, out.variable(record), x=1, y=2), out.call_value(function, out.integer))


def library_as_value(out: Writer) -> None:
    type_ = out.signature(out.integer, out.integer)
    function = out.variable(type_)
    out.add(FP_LOAD, function, out.package("ballerina", "lang.int"), out.string("abs"), type_, listed(), listed())
    numbers = out.new_list(out.integer, out.constant(-2), out.constant(3))
    out.println(out.call("lang.array", "map", out.array(out.integer), numbers, function))


def spread_list(out: Writer) -> None:
    inner = out.new_list(out.integer, out.constant(2), out.constant(3))
    out.println(out.new_list(out.integer, out.constant(1), inner, out.constant(4), inner))


def written_as(source: str) -> Callable[[Writer], None]:
    """An any[] of two entries, each an int[] that takes three columns."""
    def spaced_list(out: Writer) -> None:
        out.width = len("[1]")
        entries = [out.new_list(out.integer, out.constant(number)) for number in (1, 2)]
        out.width = len(source)
        outer = out.new_list(out.any, *entries)
        out.width = 0
        out.println(outer)
    return spaced_list


def list_with_template(out: Writer) -> None:
    out.width = len("[1]")
    entries = out.constant("abc"), out.new_list(out.integer, out.constant(1))
    out.width = len("[string `abc`, [1]]")
    outer = out.new_list(out.any, *entries)
    out.width = 0
    out.println(outer)


def mapping_constant(out: Writer) -> None:
    type_ = out.type(16, out.integer)
    out.println(out.new_mapping(type_, out.module_name(7, "LIMITS", type_), low=1))


def json_field(out: Writer) -> None:
    value = out.new_mapping(out.type(16, out.json), out.variable(out.json), a=1)
    results = [out.variable(out.type(21, NO * 2 + listed(out.json, out.type(38)) + listed() + NO)) for _ in range(3)]
    for result, optional, key in zip(results, (NO, YES, NO), "abb"):
        out.add(MAP_LOAD, optional, NO, result, out.constant(key), value)
    out.println(results[0], results[1], out.call("lang.error", "message", out.text, results[2]))


def configurable(out: Writer) -> None:
    setting = out.module_name(5, "port", out.integer)
    given = out.call("lang.__internal", "hasConfigurableValue", out.boolean, out.constant("port"))
    out.end_block(BRANCH, given, out.block(), out.block(2))
    out.add(MOVE, out.call("lang.__internal", "getConfigurableValue", out.integer, out.constant("port")), setting)
    out.end_block(GOTO, out.block(1))
    out.constant(8080, setting)
    out.end_block(GOTO, out.block())
    out.println(setting)


def annotation(out: Writer) -> None:
    out.add(CONST_LOAD, out.decimal, out.variable(out.decimal), out.string("1.5"))
    type_ = out.type(16, out.any)
    out.new_mapping(type_, out.variable(type_, "%0"))
    out.end_function("$annot_func$_0", type_)
    out.call("", "$annot_func$_0", type_)
    out.println(out.constant("ran"))


def uncounted_channels(out: Writer) -> None:
    first, second = out.string("w1->function"), out.string("w2->function")
    out.end_block(ALT_RECEIVE, first, second, out.variable(out.integer), NO, out.block())
    out.end_block(MULTIPLE_RECEIVE, out.string("a"), first, out.any, out.variable(out.any), NO, out.block())


def other_module(out: Writer) -> None:
    out.println(out.constant("never printed"))
    out.call("time", "utcNow", out.any)


def ill_typed(out: Writer) -> None:
    out.add(MOVE, out.constant("text"), out.variable(out.integer))


CASES: list[tuple[Callable[[Writer], None], int, str]] = [
    (record_default, 0, '{"x":1,"y":7}{"x":1,"y":2}7\n'),
    (library_as_value, 0, "[2,3]\n"),
    (spread_list, 0, "[1,2,3,4,2,3]\n"),
    (written_as("[[1], [2]]"), 0, "[[1],[2]]\n"),
    (written_as("[[1],[2]]"), 0, "[[1],[2]]\n"),
    (written_as("[...[1], ...[2]]"), 0, "[1,2]\n"),
    (written_as("[[1],...[2]]"), 3, "some lists may be spread"),
    (written_as("[ ...[1], ...[2] ]"), 3, "some lists may be spread"),
    (list_with_template, 0, '["abc",[1]]\n'),
    (mapping_constant, 0, '{"low":1}\n'),
    (json_field, 0, "1{ballerina/lang.map}KeyNotFound\n"),
    (configurable, 0, "8080\n"),
    (annotation, 0, "ran\n"),
    (uncounted_channels, 3, "shapes.bal:2:2: cannot execute a message between workers"),
    (other_module, 3, "cannot execute a call to ballerina/time:utcNow"),
    (ill_typed, 2, "type error: a string where an int is needed"),
]


def main() -> int:
    failures = 0
    for shape, status, expected in CASES:
        out = Writer()
        shape(out)
        out.end_function("main", out.nil)
        for backend in ("bir", "x64"):
            done = subprocess.run([NJVL, "run", "-", "--backend", backend], input=out.file(), capture_output=True)
            output, message = done.stdout.decode(), done.stderr.decode()
            if done.returncode != status or (output or expected not in message if status else output != expected):
                print(f"{shape.__name__} on {backend}: status {done.returncode}, {output!r}, {message!r}")
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())

"""Turns the call of a built-in kernel into that of a user's function: its `arguments`, `scratch` and `status`."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from kernproof.errors import UnsupportedError
from kernproof.inputs.entry import Entry
from kernproof.inputs.own.code import Code
from kernproof.inputs.own.outputs import put_in_place, read_tolerance
from kernproof.inputs.own.repack import read_repacks
from kernproof.inputs.own.values import Arguments, Size
from kernproof.spec.any_api import any_api
from kernproof.spec.api import Api, CType
from kernproof.spec.call import Call, Nullable, Present, Scratch, SizeOf
from kernproof.spec.data import Data
from kernproof.spec.operator import Case, Kernel


class Translation:
    def __init__(self, entry: Entry, base: Kernel, function: str, code: Code) -> None:
        self._entry, self._base, self._function = entry, base, function
        self._follows_library, self._words = code.library.uses is not None, code.words
        self._arguments, self._status = Arguments(entry), entry.text("status", "")
        self._repacks, self.tolerance = read_repacks(entry, code, base.name), read_tolerance(entry)
        # By the names that arguments know them by. The first stands in for the built-in kernel's scratch.
        self._sizes: dict[str, Size] = {}
        if isinstance(several := entry.get("scratch"), Entry):
            self._sizes = {name: Size(several, name, code.declared) for name in several}
        elif "scratch" in entry:
            self._sizes = {"scratch": Size(entry, "scratch", code.declared)}
        conventional = f"{function}_get_buffer_size"
        self._getter = conventional if conventional in code.declared and not self._sizes else None

    def _first_scratch(self, call: Call, api: Api) -> Scratch:
        """The call's own, if it has one. Other buffers keep a getter only if it is declared."""
        buffers = call.buffers()
        scratch = next((buffer for buffer in buffers if isinstance(buffer, Scratch)), None)
        for buffer in buffers:
            if not isinstance(buffer, Scratch) and buffer.getter not in api.functions:
                buffer.getter = None
        if scratch is None:
            scratch = Scratch("scratch", size=0)
            context = call.arguments.get("ctx")
            if isinstance(context, dict) and context.get("buf") is None and (self._getter or self._sizes):
                context.update(buf=scratch, size=SizeOf(scratch))
        if self._getter:
            scratch.getter, scratch.size = self._getter, None
        elif scratch.getter and scratch.getter not in api.functions:
            scratch.getter, scratch.size = None, 0
        elif scratch.getter:
            # Only the library's float kernels make do with less than their getters ask for.
            scratch.size = None
        return scratch

    def _values(self, call: Call) -> dict[str, Any]:
        """What an expression may name: the arguments, also as the built-in kernel's prototype calls them."""
        # A struct that is NULL in other cases has its members named like any other.
        given = {
            name: Present(value.fields) if isinstance(value, Nullable) and value.fields else value
            for name, value in call.arguments.items()
        }
        return {name: given[key] for name, key in self._base.aliases.items() if key in given} | given

    def _scratches(self, call: Call, api: Api) -> dict[str, Scratch]:
        scratches = {"scratch": self._first_scratch(call, api)}
        for position, (name, size) in enumerate(self._sizes.items()):
            scratches[name] = size.give_to(Scratch(name) if position else scratches["scratch"], self._values(call))
            if name != "scratch":
                scratches[name].name = name
        return scratches

    def _check_new_names(self, call: Call) -> None:
        for key, names in (("scratch", self._sizes.keys() - {"scratch"}), ("repack", self._repacks.keys())):
            for name in sorted(names & call.arguments.keys()):
                raise self._entry.error(key, f"{self._base.name} has a '{name}' already. Choose another name.")

    def _takes(self, scratch: Scratch, call: Call, api: Api) -> bool:
        prototype = api.functions.get(self._function)
        return bool(prototype and any(call.arguments.get(name) is scratch for name in prototype.parameters))

    def _as_the_operator_sees_it(self, api: Api) -> Api:
        """The user's prototype stands in for the built-in one. Code that uses no library lacks none of its features."""
        prototype = api.functions.get(self._function)
        if prototype is None:
            return any_api(tuple(api.defines))
        parameters = defaultdict(lambda: CType("int32_t", "int32"), prototype.parameters)
        functions = api.functions | {self._base.symbol: replace(prototype, parameters=parameters)}
        return replace(api, functions=functions, structs=(api if self._follows_library else any_api()).structs)

    def prepare(self, case: Case, data: Data, api: Api) -> Call:
        if case.params.get("refused") or case.params.get("misuse"):
            raise UnsupportedError(f"the call is illegal, and only {self._base.name} promises to refuse it")
        call = self._base.operator.prepare(replace(case, kernel=self._base), data, self._as_the_operator_sees_it(api))
        self._check_new_names(call)
        if self.tolerance:
            self.tolerance.apply(call)
        if self._entry.get("in-place"):
            put_in_place(self._entry, call)
        scratches = self._scratches(call, api)
        call.arguments = (
            scratches | {f"{name}_bytes": SizeOf(item) for name, item in scratches.items()} | call.arguments
        )
        # Before a header is parsed, any word in it may turn out to be an enum constant.
        constants = {**{name: name for name in (api.constants if api.functions else self._words)}, "NULL": None}
        for name, repack in self._repacks.items():
            repack.add_to(call, constants | self._values(call), api)
            call.arguments[f"{name}_bytes"] = SizeOf(call.arguments[name])
        call.arguments |= self._arguments.evaluate(constants | self._values(call))
        functions = (self._function, self._getter, *(size.getter for size in self._sizes.values()))
        parameters = {name: api.functions[name].parameters for name in functions if name and name in api.functions}
        self._arguments.check(parameters, {*call.arguments, *self._base.aliases}, self._base.name)
        scratch = scratches["scratch"]
        if scratch.size == 0 and "scratch" not in self._entry and self._takes(scratch, call, api):
            advice = "Name the function that gives its size, or give the size in bytes, or false for NULL."
            raise self._entry.error("scratch", f"{self._function} takes scratch, and this key is missing. {advice}")
        if self._status:
            call.status = int(self._status) if self._status.removeprefix("-").isdecimal() else self._status
        return call

"""A stored case must give the same bytes in every later release.

stored_cases.jsonl only ever grows. To add new kernels, run this file as a script, with tests/ on the path.
"""

import json
from contextlib import suppress
from pathlib import Path

from kernproof.errors import KernproofError
from kernproof.inputs.cases import parse_cases
from kernproof.ops import built_in
from kernproof.spec.any_api import any_api
from kernproof.spec.call import Input, Output, State
from kernproof.spec.generate import free_parameters, sweep_case
from kernproof.spec.operator import COMMON_PARAMETERS
from kernproof.spec.parameters import Varied
from kernproof.storage import digest
from support import built_in_kernels

STORED = Path(__file__).with_name("stored_cases.jsonl")


def fingerprint(case):
    """Of the inputs, and of the outputs that are exact: with the inputs alike, those show any change of scales."""
    tensors = {}
    for buffer in case.prepare(any_api()).buffers():
        if isinstance(buffer, Input | State):
            tensors[buffer.name] = buffer.data if isinstance(buffer, Input) else buffer.initial
        if isinstance(buffer, Output) and buffer.bounds is None:
            tensors[f"expected {buffer.name}"] = buffer.expected
    return digest(*(tensors[name].tobytes() for name in sorted(tensors)))[:12]


def stored():
    return [json.loads(line) for line in STORED.read_text().splitlines()]


def data_choices(kernel):
    varied = [(key, item) for key, item in free_parameters(kernel).items() if type(item) is Varied]
    return [(key, option) for key, item in varied for option in item.options]


def test_stored_cases_give_the_bytes_that_they_gave():
    records = stored()
    cases = parse_cases(json.dumps([record["case"] for record in records]), built_in())
    assert [record for record, case in zip(records, cases, strict=True) if fingerprint(case) != record["bytes"]] == []


def test_every_kernel_has_stored_cases():
    assert {kernel.name for kernel in built_in_kernels()} <= {record["case"]["kernel"] for record in stored()}


def test_every_key_for_hard_inputs_has_stored_cases():
    keys = {key for record in stored() for key in record["case"]}
    assert {"data_pattern", "whole_range", "subtract", "calls", "recurrent_reach", "like_micro", "patches"} <= keys
    values = {item for record in stored() for item in record["case"].items() if isinstance(item[1], str)}
    assert {choice for kernel in built_in_kernels() for choice in data_choices(kernel)} <= values
    assert {("others_structure", option) for option in COMMON_PARAMETERS["others_structure"].options} <= values


if __name__ == "__main__":
    STORED.touch()
    known = {record["case"]["kernel"] for record in stored()}
    with STORED.open("a") as file:
        for kernel in (kernel for kernel in built_in_kernels() if kernel.name not in known):
            # The first relies on every default, as a short case file does.
            entries = [{"kernel": kernel.name}, *(sweep_case(kernel, 0, index).entry() for index in range(3))]
            for entry in entries:
                # The defaults lie outside the domain of some specialised kernels.
                with suppress(KernproofError):
                    (case,) = parse_cases(json.dumps(entry), built_in())
                    print(json.dumps({"bytes": fingerprint(case), "case": entry}), file=file)

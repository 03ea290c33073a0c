"""Models and their inputs, in the forms that users have them in."""

import re

import numpy as np
import pytest

from kernproof.errors import KernproofError
from kernproof.inputs.models import files, tflite_file
from kernproof.inputs.models.files import model_bytes, parse_model, read_model
from kernproof.inputs.models.samples import MAX_STEPS, choose_samples
from kernproof.inputs.models.walk import Invocation, Walk
from kernproof.spec.any_api import any_api
from support.pte_models import build_pte, conv_call, image
from support.small_models import Layers, mixed_model
from support.tflite_models import Layer, Tensor, build_model, flatbuffers, schema

TFLITE = build_model(*mixed_model())
PTE = build_pte([source := image(1, 3, 4, 5)], conv_call(source, image(1, 2, 2, 3), (3, 3)))
SHAPE = (1, 6, 7, 4)
INPUT = Tensor(SHAPE, "int8", 0.5, 3)


def lines(content, form="0x{:02x}", end="\n"):
    rows = (", ".join(map(form.format, content[at : at + 12])) for at in range(0, len(content), 12))
    return f",{end}  ".join(rows)


XXD = f"unsigned char m_tflite[] = {{\n  {lines(TFLITE)}\n}};\nunsigned int m_tflite_len = {len(TFLITE)};\n"
SIGNED = np.frombuffer(TFLITE, np.int8).tolist()
C_SOURCES = {
    "xxd": XXD.encode(),
    "xxd of standard input": f"  {lines(TFLITE)}\n".encode(),
    "TFLM's script": (
        '#include <cstdint>\n\n#include "m_model_data.h"\n\n'
        f"alignas(16) const unsigned char g_m_model_data[] = {{{','.join(map(hex, TFLITE))}}};\n"
    ).encode(),
    "comments, attributes and other arrays": (
        "/* © {0x00, 0x01} */\n#ifdef X\n#define ALIGN __attribute__((aligned(4)))\n#endif\n// old[] = {1, 2};\n"
        'const char *labels[] = {"a}", "// b"};\nconst float mean[] = {0.5f};\n'
        "const int sizes[] = {1,2,3,4,5,6,7,800};\n"
        f'const uint8_t g[{len(TFLITE)}] ALIGN __attribute__((section(".m"))) =\n{{ /* 0 */\n'
        f"  {lines(TFLITE, '0X{:02X}U', ' // {row}, 0x00' + chr(10))},\n}};"
    ).encode("cp1252"),
    "signed decimals": f"static const int8_t m[]{{{lines(SIGNED, '{}')}}};".encode(),
    "PowerShell's redirection": XXD.replace("\n", "\r\n").encode("utf-16"),
    "a byte order mark": f'#include "m.h"\r{XXD}'.replace("\n", "\r").encode("utf-8-sig"),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


def opened(path, content):
    path.write_bytes(content)
    return read_model(path)


@pytest.mark.parametrize("name", C_SOURCES)
def test_c_source_gives_the_very_bytes(name, path):
    path.write_bytes(C_SOURCES[name])
    assert model_bytes(path) == TFLITE


def test_a_pte_file_may_be_c_source_too(path):
    model = opened(path, f"__attribute__((aligned(16))) char model_pte[] = {{{lines(PTE)}}};".encode())
    assert [layer.operator for layer in model.layers] == ["cortex_m::quantized_conv2d"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"PK\3\4 a zip file", "not a TensorFlow Lite model, nor an ExecuTorch one"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (PTE.replace(b"ET12", b"ET13"), "format ET13"),
        (b"extern const unsigned char g_model[];", "only declares an array"),
        (b"alignas(16) const std::array<uint8_t, 8> model = {28, 0, 0, 0, 84, 70, 76, 51};", "in a std::array"),
        (rb'const char model[] = "\x1c\x00\x00\x00TFL3";', "in a string literal"),
        (b'const char *model =\n    "\\034\\0\\0\\0TFL3";', "in a string literal"),
        (b"char wav[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};", "none holds a model: wav"),
        ((XXD + XXD.replace("m_tflite", "second")).encode(), "holds 2 models: m_tflite, second"),
        (XXD[:2000].encode(), "m_tflite has no closing brace"),
        (f"{XXD[:2000]}... {XXD[2000:]}".encode(), "not a byte"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_one_model_is_refused_with_its_cause(path, content, words):
    with pytest.raises(KernproofError, match=re.escape(words)):
        opened(path, content)


@pytest.mark.parametrize("content", [TFLITE, PTE], ids=["tflite", "pte"])
def test_a_truncated_file_is_refused(path, content):
    for length in range(8, len(content) - 8, 97):
        with pytest.raises(KernproofError, match="truncated"):
            opened(path, content[:length])


def walked(model):
    walk = Walk(model, 0, any_api())
    walk.invoke(choose_samples(model, [], 1, 0).invocations[0])
    return walk.layers


@pytest.mark.parametrize(("content", "counts"), [(TFLITE, {5, 6}), (PTE, {0, 1})], ids=["tflite", "pte"])
def test_a_damaged_file_never_crashes(path, content, counts):
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(150):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[random.integers(8, damaged.size, 2)] = random.choice([0, 1, 2, 5, 128, 255], 2)
        try:
            model = parse_model(damaged.tobytes(), path)
            assert len(model.live_bytes()) == len(model.layers)
            outcomes.add(sum(bool(item.calls) for item in walked(model)))
        except KernproofError:
            outcomes.add("refused")
    assert {"refused", *counts} <= outcomes


def test_limits(path, monkeypatch):
    monkeypatch.setattr(tflite_file, "MAX_PARTS", 20)
    with pytest.raises(KernproofError, match="damaged"):
        opened(path, TFLITE)
    monkeypatch.setattr(files, "MAX_MODEL_BYTES", 100)
    with pytest.raises(KernproofError, match="is over"):
        read_model(path)


def edited(edit):
    """The model after `edit` has changed its objects."""
    model, builder = schema.ModelT.InitFromPackedBuf(TFLITE, 0), flatbuffers.Builder()
    edit(model)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _cases(model):
    cases = [call.choices[0][0] for item in walked(model) for call in item.calls]
    return [(case.entry(), {name: tensor.tobytes() for name, tensor in case.tensors.items()}) for case in cases]


def test_buffers_stored_by_offset_and_a_dynamic_batch_change_nothing(path):
    tail, start = bytearray(), 1 << 14

    def edit(model):
        for buffer in model.buffers[1:]:
            buffer.offset, buffer.size = start + len(tail), len(buffer.data)
            tail.extend(buffer.data)
            buffer.data = None
        for tensor in model.subgraphs[0].tensors:
            if not tensor.buffer:
                tensor.shapeSignature = tensor.shape = [-1, *tensor.shape[1:]]

    content = edited(edit).ljust(start, b"\0") + tail
    assert _cases(opened(path, content)) == _cases(opened(path, TFLITE))
    with pytest.raises(KernproofError, match="truncated"):
        opened(path, content[:-1])


def test_every_subgraph_is_checked(path):
    model = opened(path, edited(lambda model: model.subgraphs.append(model.subgraphs[0])))
    assert [item.layer.index for item in walked(model) if item.calls and item.layer.subgraph] == [9, 11, 12, 13, 14, 15]


def test_weights_and_live_tensors_are_counted(path):
    make, x = Layers(), Tensor((1, 4, 4, 4), "int8", 0.1)
    first = make.conv(x, taps=(1, 1), channels=8, stride=(1, 1))
    second = make.conv(first.outputs[0], taps=(1, 1), channels=4, stride=(1, 1))
    model = opened(path, build_model(first, second, make.binary("ADD", x, second.outputs[0])))
    # The input lives on until the addition.
    assert model.live_bytes() == [64 + 128, 64 + 128 + 64, 3 * 64]
    assert model.weight_bytes == 32 + 4 * 8 + 32 + 4 * 4


@pytest.fixture
def invoked(tmp_path):
    """The inputs of each invocation of a model with these inputs, and the notes."""

    def invoke(*arrays, inputs=(INPUT,), steps=None, **named):
        model = opened(tmp_path / "m", build_model(Layer("CUSTOM", inputs, [Tensor((1,), "int8")])))
        paths = [tmp_path / f"{position}.npy" for position in range(len(arrays))]
        for file, array in zip(paths, arrays, strict=True):
            np.save(file, array)
        if named:
            np.savez_compressed(tmp_path / "all.npz", **named)
        samples = choose_samples(model, paths or [tmp_path / "all.npz"] * bool(named), steps, 0)
        return [[*invocation.inputs.values()] for invocation in samples.invocations], " ".join(samples.notes)

    return invoke


FRAMES = Layers().values((3, *SHAPE), "int8")


def test_samples_come_in_any_plain_layout_and_the_ends_of_the_range_follow(invoked):
    expected = [*FRAMES, np.full(SHAPE, -128), np.full(SHAPE, 127)]
    for inputs, _ in (
        invoked(FRAMES),
        invoked(np.asfortranarray(FRAMES[:, 0]).astype(">i8")),
        invoked(FRAMES.reshape(3, -1)),
        invoked(x=FRAMES, labels=np.arange(3)),
        invoked(a=FRAMES[0], b=FRAMES[1:]),
    ):
        assert np.array_equal(np.array(inputs)[:, 0], expected)
    assert "'labels' did not fit" in invoked(x=FRAMES, labels=np.arange(3))[1]
    assert np.array_equal(invoked(FRAMES, steps=5)[0][4], [FRAMES[1]])
    assert "all but the first 2 of 3" in invoked(FRAMES, steps=2)[1]


def test_float_features_are_quantised_and_whole_floats_are_stored_values(invoked):
    inputs, notes = invoked(np.resize([0.25, -0.25, 1.1, 900], SHAPE))
    assert (inputs[0][0].ravel()[:4].tolist(), "25.0% of them lay outside" in notes) == ([4, 2, 5, 127], True)
    inputs, notes = invoked(FRAMES.astype("f"))
    assert (np.array_equal(inputs[1][0], FRAMES[1]), "taken as the stored int8 values" in notes) == (True, True)


def test_several_inputs_come_in_a_file_each_or_in_one_archive(invoked):
    two = (Tensor(SHAPE, "int8", 0.5), Tensor((2,), "float32"))
    for inputs, _ in (invoked(FRAMES, [1, 2], inputs=two), invoked(arr_0=FRAMES, arr_1=[1, 2], inputs=two)):
        assert (np.array_equal(inputs[2][0], FRAMES[2]), inputs[2][1].tolist()) == (True, [1, 2])
    with pytest.raises(KernproofError, match="have 2 and 3 samples"):
        invoked(FRAMES, np.ones((2, 2)), inputs=two)
    with pytest.raises(KernproofError, match="once for each"):
        invoked(FRAMES, inputs=two)


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.zeros(3, np.int16), "holds int16 of shape [3], and the model's input"),
        (FRAMES.transpose(0, 1, 4, 2, 3), "of shape [3, 1, 4, 6, 7], and"),
        (np.full(SHAPE, 200, np.uint8), "uint8 values from 200 to 200"),
        (np.full(SHAPE, np.nan), "a NaN"),
        (np.zeros((MAX_STEPS + 1, *SHAPE), np.int8), "the limit is 2,000"),
        (np.array([{}]), "Python objects"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_samples_that_do_not_fit_are_refused(invoked, array, words):
    with pytest.raises(KernproofError, match=re.escape(words)):
        invoked(x=array)


def test_samples_that_were_saved_one_after_another_are_refused_and_not_cut_short(path, tmp_path):
    model = opened(path, TFLITE)
    with (tmp_path / "x.npy").open("wb") as file:
        for _ in range(2):
            np.save(file, np.zeros(model.inputs[0].shape, "f"))
    with pytest.raises(KernproofError, match="several arrays"):
        choose_samples(model, [tmp_path / "x.npy"], None, 0)


def test_a_float_input_spans_what_the_model_quantises_it_to(path):
    model = opened(path, TFLITE)
    for invocation, ends in zip(choose_samples(model, [], 1, 0).invocations[1:], (-128, 127), strict=True):
        walk = Walk(model, 0, any_api())
        walk.invoke(Invocation("", invocation.inputs))
        assert set(walk.values.known[model.layers[0].outputs[0]].flat) == {ends}

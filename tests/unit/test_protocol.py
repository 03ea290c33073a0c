import struct
import zlib

from hypothesis import given
from hypothesis import strategies as st

from kernproof.devices.protocol import SYNC, Frame, FrameReader, FrameType, observe

RUN = 0x1234ABCD
frames = st.lists(
    st.builds(Frame, st.integers(0, 4), st.integers(0, 99), st.binary(max_size=40)), min_size=1, max_size=6
)


def encode(frame, run=RUN):
    body = struct.pack("<BBBH", SYNC, frame.type, len(frame.payload), frame.case) + frame.payload
    return body + struct.pack("<I", zlib.crc32(body, run))


@given(frames, st.integers(1, 30), st.binary(max_size=20))
def test_frames_survive_any_chunking_and_noise_between_them(sent, step, noise):
    stream, reader = noise.join(map(encode, sent)), FrameReader(RUN)
    received = [frame for start in range(0, len(stream), step) for frame in reader.feed(stream[start : start + step])]
    assert received + list(reader.feed(b"", last=True)) == sent


@given(frames, st.data())
def test_a_flipped_bit_costs_one_frame_and_forges_none(sent, data):
    victim = data.draw(st.integers(0, len(sent) - 1))
    encoded = [bytearray(encode(frame)) for frame in sent]
    encoded[victim][data.draw(st.integers(0, len(encoded[victim]) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    assert list(FrameReader(RUN).feed(b"".join(encoded), last=True)) == sent[:victim] + sent[victim + 1 :]


def test_another_runs_frames_are_ignored():
    assert list(FrameReader(RUN).feed(encode(Frame(0, 0, b"old"), run=RUN + 1), last=True)) == []


def done(flags, frames, expected, *more):
    payload = b""
    for number in (flags, frames, zlib.crc32(expected) >> 4, *more):
        groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
        payload += bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])
    return Frame(FrameType.DONE, 3, payload)


def test_a_case_that_lost_a_frame_has_no_observation():
    output, end = Frame(FrameType.OUTPUT, 3, b"ab"), done(0b1100, 2, b"wxyz")
    assert observe([output], end, b"wxyz") is None
    assert observe([output, output], end, b"wxyz").results[0].outputs == b"abab"


def test_a_run_of_one_byte_takes_its_place_among_the_outputs():
    parts = [(FrameType.OUTPUT, b"ab"), (FrameType.REPEAT, b"\xa5\x01\xac\x02"), (FrameType.OUTPUT, b"c")]
    seen = observe([Frame(kind, 3, payload) for kind, payload in parts], done(0b1100, 3, b""), b"")
    assert seen.results[0].outputs == b"ab" + b"\xa5" * 300 + b"c"


def test_a_block_that_is_right_is_taken_from_the_expected_outputs():
    expected = b"".join(bytes([byte]) * 1024 for byte in b"abc")
    frames = [Frame(FrameType.OUTPUT, 3, b"x"), Frame(FrameType.RIGHT, 3, b"\x80\x08")]
    assert observe(frames, done(0b1100, 2, expected), expected).results[0].outputs == b"x" + b"b" * 1024


def test_withheld_outputs_stand_only_for_the_bytes_that_the_table_held():
    frames, end = [Frame(FrameType.OUTPUT, 3, b"ax")], done(0b10101, 1, b"ab")
    assert [result.outputs for result in observe(frames, end, b"ab").results] == [b"ab", b"ax"]
    assert observe(frames, end, b"ac") is None


@given(st.lists(st.integers(0, 2**32 - 1), min_size=6, max_size=6), st.integers(-(2**31), 2**31 - 1))
def test_the_summary_carries_any_numbers(numbers, status):
    seen = observe([], done(0b1101, 0, b"", *numbers, status % 2**32), b"")
    assert [*seen.cost[:4], seen.scratch_requested, seen.scratch_touched, seen.results[0].status] == [*numbers, status]


def test_a_last_frame_that_lost_a_byte_is_noticed():
    reader, whole = FrameReader(RUN), encode(Frame(FrameType.DONE, 0, b"payload"))
    assert len(list(reader.feed(b"noise" * 9 + whole + b"\0"))) == 1
    assert not reader.ends_in_damage
    assert list(reader.feed(whole[:-1], last=True)) == []
    assert reader.ends_in_damage

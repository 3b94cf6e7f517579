"""TensorBoard's event files: protobuf messages, each in a checksummed TFRecord frame.

A run needs so few of the messages that they are encoded here, and training needs no package for them.
"""

import struct
from collections.abc import Mapping

import numpy as np

# Protobuf's wire types.
_VARINT, _FIXED_64, _SIZED, _FIXED_32 = 0, 1, 2, 5
# The numbers of fields in TensorBoard's `event.proto` and `summary.proto`.
_EVENT_WALL_TIME, _EVENT_STEP, _EVENT_FILE_VERSION, _EVENT_SUMMARY, _EVENT_SESSION_LOG = 1, 2, 3, 5, 7
_SUMMARY_VALUE, _VALUE_TAG, _VALUE_SIMPLE_VALUE, _SESSION_LOG_STATUS = 1, 1, 2, 1
_STATUS_START = 1

_CASTAGNOLI = 0x82F63B78
_CRC_MASK = 0xA282EAD8


def opening_records(seconds: float, first_step: int) -> bytes:
    """The start of a file. It tells TensorBoard to drop what earlier files hold from `first_step` on."""
    version = _event(seconds, 0, _sized(_EVENT_FILE_VERSION, b"brain.Event:2"))
    status = _key(_SESSION_LOG_STATUS, _VARINT) + _varint(_STATUS_START)
    return version + _event(seconds, first_step, _sized(_EVENT_SESSION_LOG, status))


def scalars_record(seconds: float, step: int, scalars: Mapping[str, float]) -> bytes:
    """One step's figures, in single precision. `seconds` is the time since the Unix epoch."""
    summary = b"".join(_sized(_SUMMARY_VALUE, _scalar(name, value)) for name, value in scalars.items())
    return _event(seconds, step, _sized(_EVENT_SUMMARY, summary))


def _scalar(name: str, value: float) -> bytes:
    with np.errstate(over="ignore"):  # A value beyond the range becomes infinite; `struct` would raise.
        single = np.array(float(value), "<f4").tobytes()
    return _sized(_VALUE_TAG, name.encode()) + _key(_VALUE_SIMPLE_VALUE, _FIXED_32) + single


def _event(seconds: float, step: int, content: bytes) -> bytes:
    """An `Event` message in its frame: the length and the message, each followed by its checksum."""
    message = _key(_EVENT_WALL_TIME, _FIXED_64) + struct.pack("<d", seconds)
    message += _key(_EVENT_STEP, _VARINT) + _varint(step) + content
    length = struct.pack("<Q", len(message))
    return length + _checksum(length) + message + _checksum(message)


def _sized(field: int, content: bytes) -> bytes:
    return _key(field, _SIZED) + _varint(len(content)) + content


def _key(field: int, wire_type: int) -> bytes:
    return _varint(field << 3 | wire_type)


def _varint(number: int) -> bytes:
    """A number that is not negative, seven bits to a byte. The top bit says that more follow."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _checksum(content: bytes) -> bytes:
    """CRC-32C, rotated and offset as TFRecord asks. A record is a few hundred bytes, so no table is kept."""
    crc = 0xFFFFFFFF
    for byte in content:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (_CASTAGNOLI if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + _CRC_MASK) & 0xFFFFFFFF)

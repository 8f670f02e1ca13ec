"""Bytes stored behind a checksum, since the kernels that will read them check no bounds."""

import hashlib
from typing import Any

_SIZE = 16


class Damaged(Exception):
    """Stored bytes are not those that were written."""


def checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_SIZE]


def seal(content: bytes) -> bytes:
    return checksum(content) + content


def unseal(sealed: Any) -> bytes:
    if not isinstance(sealed, bytes) or checksum(sealed[_SIZE:]) != sealed[:_SIZE]:
        raise Damaged("a checksum does not match")
    return sealed[_SIZE:]

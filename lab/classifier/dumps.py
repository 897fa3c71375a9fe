"""A core's dump in a file, as a design or a program of the user's own saved it."""

import codecs
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aplysia.golden.classifier.formats import DUMP_HEAD
from aplysia.golden.classifier.trained import Layout
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.params import LIMITS
from aplysia.lab.classifier.network import brought_home, for_core
from aplysia.lab.lilarti.network import Network

MAX_BYTES = 16 << 20
"""That is 32 for each word of the largest core."""
_COMMENT = re.compile(r"(//|#).*")
_WORD = re.compile(r"(0x)?[0-9a-f]{1,8}", re.IGNORECASE)


def read_dump(network: Network, path: Path) -> Network:
    """The network with what the dump says its core has learned."""
    try:
        words = _words(path)
        if len(words) < DUMP_HEAD or not 1 <= words[1] <= LIMITS["lanes"][1]:
            raise InputError("it does not start as a dump does, with a fingerprint and the core's lanes")
        return brought_home(network, Layout(for_core(network), int(words[1])).learned(words))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _words(path: Path) -> NDArray[np.uint32]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"it is longer than the limit of {MAX_BYTES:,} bytes")
    if content[5:8] == bytes(3):  # the high bytes of the lanes, which no text has
        if len(content) % 4:
            raise InputError(f"its {len(content):,} bytes are not a whole number of 32-bit words")
        return np.frombuffer(content, "<u4")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    words = []
    for number, line in enumerate(
        content.decode("utf-16" if wide else "utf-8-sig", "replace").splitlines(), 1
    ):
        for word in _COMMENT.sub("", line).replace(",", " ").split():
            if not _WORD.fullmatch(word):
                raise InputError(f"line {number}: {word[:20]!r} is not a word of 32 bits in hexadecimal")
            words.append(int(word, 16))
    return np.array(words, np.uint32)

"""Writing results without losing earlier ones, and the `.npz` archives that hold saved state."""

import errno
import glob
import itertools
import json
import os
import tokenize
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from aplysia.golden.errors import InputError

MAX_ARRAY_BYTES = 1 << 31
"""The most that one array read from a file may hold."""

DAMAGED_ARRAY = (ValueError, SyntaxError, TypeError, OverflowError, tokenize.TokenError)
"""What NumPy raises for an `.npy` header that it cannot read."""

_PARTIAL = ".partial."
_ENCODINGS, _BLOCK = ("utf-8", "utf-8-sig", "utf-16", "cp1252"), 1 << 16

ABOUT = "aplysia"
"""The entry of an archive that holds, as JSON, its kind, its format version and its parameters."""


@contextmanager
def named(place: object) -> Iterator[None]:
    """A block whose `InputError` starts with the `place` of the fault, such as a file, if there is one."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else error) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name beside `path`, with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:8]}{_PARTIAL}{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_together(folder: Path, files: Mapping[str, bytes], stale: Iterable[str] = ()) -> None:
    """Write files that belong together. No earlier or `stale` one goes until all are whole."""
    with ExitStack() as finished:
        for name, content in files.items():
            finished.enter_context(replacing(folder / name)).write_bytes(content)
    for name in set(stale) - set(files):
        (folder / name).unlink(missing_ok=True)


@contextmanager
def claimed(folder: Path, name: str = "") -> Iterator[None]:
    """Keep other runs from a folder, or from one file in it, and clear what a killed run left there."""
    made = [place for place in (folder, *folder.parents) if not place.exists()]
    lock = folder / f".{name or 'aplysia'}.lock"
    refuse_to_replace([lock], force=True)
    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is writing to {folder / name}; choose another place") from None
    with held:
        for partial in folder.glob(f".{'[0-9a-f]' * 8}{_PARTIAL}{glob.escape(name) or '*'}"):
            partial.unlink()
        try:
            yield
        finally:
            lock.unlink(missing_ok=True)
            with suppress(OSError):  # a run that was refused leaves nothing
                for place in made:
                    place.rmdir()


def refuse_to_replace(paths: Iterable[Path], force: bool) -> None:
    """Raise, before any work is done, if one of `paths` could not be written or exists unasked."""
    for path in paths:
        if path.exists() and not force:
            raise InputError(f"{path} already exists; choose another place, or replace it with --force")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{path} cannot be written: {folder} is not a folder that you may write to")


def results_folder(out: Path | None, command: str, names: Iterable[str], force: bool = False) -> Path:
    """Make the folder that will hold the files `names`: `out`, or else the next free `runs/COMMAND-N`."""
    if out is not None:
        refuse_to_replace((out / name for name in names), force)
        out.mkdir(parents=True, exist_ok=True)
        return out
    Path("runs").mkdir(exist_ok=True)
    numbers = itertools.count(1)
    while True:
        folder = Path("runs", f"{command}-{next(numbers)}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder


def open_text(path: Path, newline: str | None = None) -> TextIO:
    """A text file in UTF-8, UTF-16 or Windows-1252. Its first block that is not all ASCII shows which."""
    import chardet

    with path.open("rb") as file:
        blocks = (file.read(_BLOCK) for _ in range(1 + path.stat().st_size // _BLOCK))
        telling = next((block + file.read(_BLOCK) for block in blocks if not block.isascii()), b"")
    encoding = chardet.detect(telling, include_encodings=_ENCODINGS)["encoding"]
    return path.open(encoding=encoding or "utf-8", errors="replace", newline=newline)


def read_text(path: Path, most_characters: int) -> str:
    """A file that a person typed. One past the limit is refused before the rest of it is kept."""
    with open_text(path) as file:
        text = file.read(most_characters + 1)
    if len(text) > most_characters:
        raise InputError(f"{path}: longer than the limit of {most_characters:,} characters")
    if "\0" in text:
        raise InputError(f"{path}: not text; save it as UTF-8")
    return text


def describe(kind: str, version: int, about: Mapping[str, Any]) -> NDArray[np.str_]:
    """The `ABOUT` entry of an archive."""
    return np.array(json.dumps({"kind": kind, "version": version, **about}))


def save_archive(
    path: Path, kind: str, version: int, about: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Write `arrays` and the JSON values in `about` to an `.npz` file."""
    entries: dict[str, Any] = {ABOUT: describe(kind, version, about), **arrays}
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **entries)


class Archive:
    """An `.npz` file open for reading. Anything wrong with it is an `InputError` that names it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def names(self) -> list[str]:
        """Those of its arrays."""
        with self._open() as archive:
            return [name.removesuffix(".npy") for name in archive.namelist()]

    def has(self, name: str) -> bool:
        """Whether it holds such an array."""
        return name in self.names()

    @contextmanager
    def entry(self, name: str) -> Iterator[tuple[Any, tuple[int, ...], bool, np.dtype[Any]]]:
        """One array's data as an open file, with its shape, Fortran order and type."""
        with self._open() as archive:
            if f"{name}.npy" not in archive.namelist():
                raise InputError(f"{self.path}: it has no `{name}` array")
            with archive.open(f"{name}.npy") as file:
                np.lib.format.read_magic(file)
                yield file, *np.lib.format.read_array_header_1_0(file)

    @contextmanager
    def _open(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except (InputError, FileNotFoundError, IsADirectoryError, PermissionError):
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, *DAMAGED_ARRAY) as error:
            raise InputError(f"{self.path}: not a whole .npz file ({error})") from None

    def array(self, name: str) -> NDArray[Any]:
        """One array, whose size is checked before it is read."""
        with self.entry(name) as (file, shape, _, dtype):
            if np.prod(shape, dtype=float) * dtype.itemsize > MAX_ARRAY_BYTES:
                raise InputError(
                    f"{self.path}: `{name}` is larger than the limit of {MAX_ARRAY_BYTES:,} bytes"
                )
            file.seek(0)
            return np.lib.format.read_array(file)

    @property
    def kind(self) -> str:
        """What aplysia saved in it. It is empty for any other file."""
        return str(self._about().get("kind", ""))

    def _about(self) -> dict[str, Any]:
        try:
            return dict(json.loads(str(self.array(ABOUT)))) if self.has(ABOUT) else {}
        except (json.JSONDecodeError, TypeError):
            return {}

    def about(self, kind: str, *versions: int) -> dict[str, Any]:
        """The JSON values saved with the arrays, if this is a `kind` file that this release can read."""
        about = self._about()
        if about.get("kind") != kind:
            raise InputError(f"{self.path}: not a saved {kind}")
        if about.get("version") not in versions:
            known = " and ".join(map(str, versions))
            raise InputError(
                f"{self.path}: format version {about.get('version')}, but this release reads {known}"
            )
        return about

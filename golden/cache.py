"""The one cache: compiled models, Verilog, simulator builds, bitstreams and the sign-off's finished work.

An entry is a folder, named after all that went into it and sealed with a digest of what it holds.
One whose seal does not hold is made again, and one that cannot be stored lasts as long as the process.
"""

import atexit
import functools
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from aplysia.golden.errors import Failure

_SEAL = "seal"
_unstored: dict[Path, Path] = {}


def cache_folder() -> Path:
    """The user's cache folder for aplysia, or `$APLYSIA_CACHE`. It is always safe to delete."""
    return Path(os.environ.get("APLYSIA_CACHE") or platformdirs.user_cache_dir("aplysia")).absolute()


def digest(*parts: object, files: Iterable[Path] = ()) -> str:
    """A short name that changes with the `repr` of any part or the content of any file."""
    total = hashlib.sha256(repr(parts).encode())
    for file in sorted(files):
        total.update(file.read_bytes())
    return total.hexdigest()[:20]


def find(kind: str, *key: object) -> Path | None:
    """The folder of the entry for this key, if there is one and it is whole."""
    entry = cache_folder() / kind / digest(*key)
    with suppress(OSError):
        if (entry / _SEAL).read_bytes() == _seal(entry):
            return entry
    return _unstored.get(entry)


def cached(fill: Callable[[Path], object], kind: str, *key: object) -> Path:
    """The folder of the entry for this key. If there is none, `fill` writes its files into an empty one.

    That folder is left in place if `fill` raises `Failure`, whose message may name a log there.
    """
    if found := find(kind, *key):
        return found
    entry = cache_folder() / kind / digest(*key)
    with _alone(entry.with_suffix(".lock")), ExitStack() as removal:
        if found := find(kind, *key):  # another run made it while we waited
            return found
        work = Path(tempfile.mkdtemp(prefix="aplysia-"))
        removal.callback(shutil.rmtree, work, ignore_errors=True)
        try:
            fill(work)
        except Failure:
            removal.pop_all()
            raise
        with suppress(OSError):
            shutil.rmtree(entry, ignore_errors=True)
            shutil.copytree(work, entry)
            (entry / _SEAL).write_bytes(_seal(entry))
        return find(kind, *key) or _unstored.setdefault(entry, work.rename(_spare() / f"{kind}-{entry.name}"))


def remembered(work: Callable[[], Any], kind: str, *key: object) -> Any:
    """The JSON value that `work` gives, or gave before for this key."""
    folder = cached(lambda empty: (empty / "value.json").write_text(json.dumps(work())), kind, *key)
    return json.loads((folder / "value.json").read_bytes())


def is_writable(folder: Path) -> bool:
    """Whether files can be made in a folder, which is made if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def tool_caches() -> dict[str, str]:
    """Environment variables for Yosys and nextpnr, which fail if they cannot write caches of their own."""
    return {} if is_writable(platformdirs.user_cache_path()) else {"XDG_CACHE_HOME": str(_spare())}


@functools.cache
def compile_once(program: str) -> None:
    """Have one of YoWASP's programs compile itself, if it never has, while other processes wait.

    It writes the result in place, so a second first use would crash a first that is running by then.
    """
    with _alone(platformdirs.user_cache_path("YoWASP", False) / f"{Path(program).name}.lock"):
        subprocess.run([program, "--help"], env=os.environ | tool_caches(), input=b"", capture_output=True)


@contextmanager
def _alone(lock: Path) -> Iterator[None]:
    """Hold a lock, unless its folder cannot have one."""
    from filelock import FileLock  # slow to import, and most runs find all that they need

    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):
            lock.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(lock))
        yield


def _seal(folder: Path) -> bytes:
    files = sorted(file for file in folder.iterdir() if file.name != _SEAL)
    return digest([(file.name, os.access(file, os.X_OK)) for file in files], files=files).encode()


@functools.cache
def _spare() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="aplysia-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder

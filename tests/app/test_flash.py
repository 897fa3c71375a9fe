"""`aplysia flash`, with a stand-in for openFPGALoader that answers as its source does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from aplysia.golden.cache import compile_once
from aplysia.sim.checker.tools import find

PROGRAMMER = f"""#!{sys.executable} -S
import os, shutil, sys
if "--dump-flash" in sys.argv:
    if os.path.exists("flash"):
        shutil.copy("flash", sys.argv[-1])
else:
    print(*sys.argv[1:], sep="\\n", file=open("called", "w"))
    print(os.environ.get("SAYS", "progress"))
    sys.exit(int(os.environ.get("STATUS", 0)))
"""


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    """The start of a plain bitstream, and of one packed as the ULX3S's bootloader is."""
    folder, found = tmp_path_factory.mktemp("images"), {"blank": b"\xff" * 4096}
    (folder / "empty.config").write_text(".device LFE5U-25F\n")
    compile_once(find("yowasp-ecppack"))
    for name, options in {"plain": [], "bootloader": ["--bootaddr", "0x200000", "--spimode", "qspi"]}.items():
        command = [find("yowasp-ecppack"), "--compress", *options, "empty.config", name]
        subprocess.run(command, cwd=folder, check=True)
        found[name] = (folder / name).read_bytes()[:4096]
    return found


@pytest.fixture
def build(tmp_path, monkeypatch, images):
    """A build's folder, with the stand-in as the only program on the PATH."""
    program = tmp_path / "bin" / "openFPGALoader"
    program.parent.mkdir()
    program.write_text(PROGRAMMER)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", os.fspath(program.parent))
    (tmp_path / "flash").write_bytes(images["blank"])
    folder = tmp_path / "-a build; $(x)"
    folder.mkdir()
    (folder / "build.json").write_text('{"version": 1, "board": "ulx3s-85f"}')
    (folder / "aplysia.bit").touch()
    return folder


@pytest.mark.parametrize(
    ("image", "offset"), [("blank", []), ("plain", []), ("bootloader", ["--offset", str(0x200000)])]
)
def test_the_bitstream_goes_to_the_programmer_and_after_any_bootloader(aplysia, build, images, image, offset):
    Path("flash").write_bytes(images[image])
    flashed = aplysia("flash", "--json", "--", build.name)
    assert flashed.figures["board"] == "ulx3s-85f" and flashed.err.endswith("progress\n")
    called = Path("called").read_text().splitlines()
    assert called == ["-b", "ulx3s", "-f", "--verify", *offset, str(build / "aplysia.bit")]


def test_a_flash_that_cannot_be_read_is_not_written(aplysia, build):
    Path("flash").unlink()
    assert aplysia("flash", build).status == 1 and not Path("called").exists()


@pytest.mark.parametrize(
    ("says", "status", "outcome"),
    [
        ("Write FLASH DONE\nCRC check: Success", 0, 0),
        ("Write FLASH DONE\nCRC check : FAIL\nRead: 0x00000000 checksum: 0xb4bb", 0, 1),
        ("Write FLASH FAIL", 0, 1),
        ("Either GOWIN_VLD or POR should be set, aborting", 0, 1),
        ("CRC check: Success", 3, 1),
    ],
)
def test_a_gowin_write_counts_only_if_its_crc_is_confirmed(
    aplysia, build, monkeypatch, says, status, outcome
):
    Path("loose.fs").touch()
    monkeypatch.setenv("SAYS", says)
    monkeypatch.setenv("STATUS", str(status))
    flashed = aplysia("flash", "loose.fs", "--board", "tang-nano-9k")
    assert (flashed.status, "is on the" in flashed.out) == (outcome, not outcome)


def test_a_failed_verification_fails_whatever_the_status(aplysia, build, monkeypatch):
    monkeypatch.setenv("SAYS", "Verification failed at 4096")
    assert aplysia("flash", build).status == 1


def test_flash_refuses_what_it_cannot_be_sure_of(aplysia, build):
    Path("loose.bin").touch()
    Path("later").mkdir()
    Path("later/build.json").write_text('{"version": 2, "board": "ulx3s-85f"}')
    Path("later/aplysia.bit").touch()
    for words, cause in [
        (["later"], "format version 2, but this release reads 1"),
        ([build, "--board", "ulx3s-25f"], "was built for ulx3s-85f"),
        ([build / "build.json"], "is not a bitstream"),
        (["loose.bin"], "name its board"),
        (["loose.bin", "--board", "icebreaker"], "iceprog is not installed"),
        (["nowhere"], "nowhere: No such file"),
    ]:
        failed = aplysia("flash", *words)
        assert failed.status == 2 and cause in failed.err
    assert not Path("called").exists()

"""Pictures and recordings as inputs: a small retina, and the thesis's power spectrum."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from PIL import Image, ImageOps

from aplysia.golden.errors import InputError
from aplysia.lab.files import named

PICTURES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pbm", ".pgm", ".ppm"}
RECORDINGS = {".wav", ".flac", ".ogg", ".mp3"}

MAX_PIXELS = 80_000_000
MAX_SAMPLES = 30_000_000
"""Over all channels: five minutes of stereo at 48 kHz."""

GREY = np.array([0.299, 0.587, 0.114])
_WHITE_INK = 230

QUIETEST = 1e-10
"""The least share of a recording's power that a band is taken to have."""


@contextmanager
def _picture(path: Path) -> Iterator[Image.Image]:
    with path.open("rb") as file:
        try:
            with Image.open(file) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise Image.DecompressionBombError
                yield image
        except Image.DecompressionBombError:
            raise InputError(f"{path}: larger than the limit of {MAX_PIXELS:,} pixels") from None
        except (OSError, ValueError, SyntaxError, EOFError):
            raise InputError(f"{path}: not a whole picture in a known format") from None


def is_picture(path: Path) -> bool:
    """By its content, for a file whose name does not say."""
    with path.open("rb") as file, suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        Image.open(file, formats=("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"))
        return True
    return False


def is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith((b"RIFF", b"fLaC", b"OggS", b"ID3", b"\xff\xfb"))


def picture_shape(path: Path) -> tuple[int, int]:
    """Rows and columns once it is upright. A large JPEG gives those of a smaller copy."""
    with _picture(path) as stored:
        stored.draft(None, (256, 256))
        return ImageOps.exif_transpose(stored).size[::-1]


def _on_white(image: Image.Image) -> Image.Image:
    """A picture with transparency. One that is drawn all in white would vanish, so it is drawn in black."""
    pixels = np.array(image.convert("RGBA"))
    alpha = pixels[..., 3]
    if alpha.min() < alpha.max() and pixels[alpha > alpha.max() // 2].T[:3].min() >= _WHITE_INK:
        pixels[..., :3] = 0
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), Image.fromarray(pixels))


def fitted_planes(images: NDArray[np.float64], shape: tuple[int, int], colour: bool) -> NDArray[np.float64]:
    """Examples x planes x rows x columns, in the colours and at the size of a sheet of that `shape`."""
    planes = 3 if colour else 1
    if images.shape[1] != planes:
        images = images.repeat(3, axis=1) if colour else np.einsum("p,eprc->erc", GREY, images)
    size = shape[1], shape[0] // planes
    stack = images.reshape(-1, *images.shape[-2:]).astype(np.float32)
    return np.array(
        [Image.fromarray(plane).resize(size, Image.Resampling.BOX) for plane in stack], np.float64
    )


def read_picture(path: Path, shape: tuple[int, int]) -> NDArray[np.float64]:
    """Red, green and blue planes of `shape`, from 0 to 1, upright and on a white ground."""
    with _picture(path) as stored:
        stored.draft(
            None, (8 * max(shape), 8 * max(shape))
        )  # a JPEG decodes faster at a fraction of its size
        image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):  # one plane of 16 bits, or of reals from 0 to 1
            white = 1 if image.mode == "F" else 65535
            plane = np.asarray(image.convert("F").resize(shape[::-1], Image.Resampling.BOX), np.float64)
            if not np.isfinite(plane).all():
                raise ValueError
            return np.stack([plane / white] * 3)
        if image.has_transparency_data:
            image = _on_white(image)
        small = image.convert("RGB").resize(shape[::-1], Image.Resampling.BOX)
        return np.moveaxis(np.asarray(small, np.float64), 2, 0) / 255


@contextmanager
def _recording(path: Path) -> Iterator[soundfile.SoundFile]:
    with path.open("rb") as file:
        try:
            with soundfile.SoundFile(file) as sound:
                yield sound
        except soundfile.SoundFileError:
            raise InputError(f"{path}: not a whole recording in a known format") from None


def sample_rate(path: Path) -> int:
    with _recording(path) as sound:
        return int(sound.samplerate)


def read_spectrum(path: Path, shape: tuple[int, int], top: float) -> NDArray[np.float64]:
    """The `spectrum` of a recording, with its channels mixed."""
    with _recording(path) as sound:
        if sound.frames * sound.channels > MAX_SAMPLES:
            raise InputError(f"{path}: longer than the limit of {MAX_SAMPLES:,} samples; cut it into pieces")
        samples, rate = sound.read(dtype="float32", always_2d=True).mean(axis=1), sound.samplerate
    with named(path):
        return spectrum(samples, rate, shape, top)


def spectrum(
    samples: NDArray[np.floating], rate: float, shape: tuple[int, int], top: float
) -> NDArray[np.float64]:
    """The power in equal bands up to `top` hertz, in decibels below the whole, so that volume is left out.

    `shape` is the segments of time and the bands in each. The thesis uses (1, 24) and (8, 16).
    """
    segments, bands = shape
    length = len(samples) // segments
    if rate < 2 * top:
        raise InputError(f"sampled at {rate:,g} Hz, but a spectrum up to {top:,g} Hz needs {2 * top:,g} Hz")
    if length * top / rate < bands:
        raise InputError(f"too short: {shape[0]} x {bands} bands need {1000 * segments * bands / top:.0f} ms")
    if not np.isfinite(samples).all():
        raise InputError("a sample is not a number")
    pieces = samples[: segments * length].reshape(segments, length).astype(np.float64)
    power = np.abs(np.fft.rfft(pieces - pieces.mean(axis=1, keepdims=True))) ** 2
    edges = np.ceil(np.arange(bands + 1) * (top / bands * length / rate) - 1e-9).astype(int)
    totals = np.add.reduceat(power[:, : edges[-1]], edges[:-1], axis=1) / np.diff(edges)
    shares = totals / (totals.sum() or 1)
    return np.asarray(10 * np.log10(np.maximum(shares, QUIETEST)))

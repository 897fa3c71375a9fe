"""Users' folders of pictures and recordings. All the files here are synthetic."""

import wave

import numpy as np
import pytest
import soundfile
from PIL import Image

from aplysia.golden.errors import InputError
from aplysia.lab.data import media
from aplysia.lab.data.recipe import Recipe
from aplysia.lab.lilarti.user_data import read_examples, read_like

RAMP = np.arange(24, dtype=np.uint8).reshape(4, 6) * 10


def picture(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def tone(hertz, rate, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)


def recording(path, samples, rate):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return path


@pytest.fixture
def pictures(tmp_path):
    picture(tmp_path / "set/up/10.png", RAMP // 2)
    picture(tmp_path / "set/up/2.PNG", RAMP)
    picture(tmp_path / "set/down/more/1.bmp", 255 - RAMP)
    return tmp_path / "set"


def test_subfolders_are_labels_and_litter_is_left_out(pictures):
    for litter in (
        ".DS_Store",
        "README.pdf",
        "up/Thumbs.db",
        "up/._2.png",
        "__MACOSX/up/2.png",
        "up/.old/3.png",
    ):
        (pictures / litter).parent.mkdir(parents=True, exist_ok=True)
        (pictures / litter).write_text("litter")
    examples = read_examples(pictures)
    assert (examples.labels, examples.recipe.shape) == (["down", "up", "up"], (4, 6))
    assert np.allclose(examples.values * 255, np.reshape([255 - RAMP, RAMP, RAMP // 2], (3, 24)))
    again = read_like(examples.recipe, [pictures])
    assert (again.labels, again.values.tolist()) == (examples.labels, examples.values.tolist())
    assert read_like(examples.recipe, [pictures / "up", pictures / "up/2.PNG"]).labels is None


def test_a_picture_reads_the_same_however_it_is_stored(tmp_path):
    turned = Image.Exif()
    turned[274] = 6  # the camera was held on its side
    ink = np.dstack([np.zeros((4, 6, 3), np.uint8), 255 - RAMP])
    files = [
        picture(tmp_path / "large.png", np.kron(RAMP, np.ones((5, 5), np.uint8))),
        picture(tmp_path / "colour.tif", np.dstack([RAMP] * 3)),
        picture(tmp_path / "deep.png", RAMP.astype(np.uint16) * 257),
        picture(tmp_path / "ink.png", ink),
        picture(tmp_path / "palette.gif", RAMP),
        picture(tmp_path / "turned.png", np.rot90(RAMP), exif=turned),
    ]
    assert np.allclose(read_like(Recipe(kind="image", shape=(4, 6)), files).values * 255, RAMP.ravel())


@pytest.mark.parametrize("ink", [0, 255])
def test_a_shape_on_a_transparent_ground_shows_in_black_or_white_ink(tmp_path, ink):
    file = picture(tmp_path / "a.png", np.dstack([np.full((4, 6, 3), ink, np.uint8), 255 - RAMP]))
    assert np.allclose(read_like(Recipe(kind="image", shape=(4, 6)), [file]).values * 255, RAMP.ravel())


def test_the_retina_fits_pictures_once_they_are_upright(tmp_path):
    turned = Image.Exif()
    turned[274] = 6
    for name in ("a/1.jpg", "b/1.jpg"):
        picture(tmp_path / name, np.zeros((600, 1200), np.uint8), exif=turned)
    assert read_examples(tmp_path).recipe.shape == (16, 8)


def test_files_with_no_suffix_go_by_their_content_and_an_empty_class_is_named(pictures):
    picture(pictures / "plain/scan", RAMP, format="PNG")
    (pictures / "empty").mkdir()
    (pictures / "up/README").write_text("P1 and P2")
    examples = read_examples(pictures)
    assert examples.classes == ("down", "plain", "up")
    assert set(examples.left_out) == {str(pictures / "empty"), str(pictures / "up/README")}


def test_colour_is_kept_and_large_pictures_shrink(tmp_path):
    for name, colour in {"red": (255, 0, 0), "green": (0, 255, 0)}.items():
        picture(tmp_path / name / "a.png", np.full((40, 80, 3), colour, np.uint8))
    examples = read_examples(tmp_path)
    assert examples.recipe.shape == (3 * 8, 16)
    assert examples.values.reshape(2, 3, -1).mean(axis=2).tolist() == [[0, 1, 0], [1, 0, 0]]


def test_a_tone_lands_in_its_band_whatever_the_rate_volume_or_channels(tmp_path):
    recording(tmp_path / "high/a.wav", tone(3250, 8000), 8000)
    recording(tmp_path / "low/a.WAV", tone(250, 44100), 44100)
    soundfile.write(tmp_path / "low/b.wav", np.c_[tone(250, 16000), tone(250, 16000)] / 50, 16000, "FLOAT")
    examples = read_examples(tmp_path)
    assert (examples.recipe.shape, examples.recipe.top_hertz) == ((1, 24), 4000)
    assert examples.values.argmax(axis=1).tolist() == [19, 1, 1]
    assert examples.values.max(axis=1) == pytest.approx(0, abs=0.01)


def test_the_spectrum_is_in_decibels_and_segments_follow_time():
    both = media.spectrum(tone(100, 8000) + tone(3000, 8000) / 10, 8000, (1, 16), 4000)
    assert both[0, 0] - both[0, 12] == pytest.approx(20)
    rising = np.concatenate([tone(500 * n + 100, 8000, 0.1) for n in range(8)])
    assert media.spectrum(rising, 8000, (8, 16), 4000).argmax(axis=1).tolist() == list(range(0, 16, 2))
    assert set(media.spectrum(np.zeros(800), 8000, (1, 24), 4000).ravel()) == {-100}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda root: (root / "up/3.png").write_text("no"), "3.png: not a whole picture"),
        (lambda root: (root / "up/3.png").write_bytes((root / "up/2.PNG").read_bytes()[:50]), "not a whole"),
        (lambda root: (root / "up/3.heic").write_text("no"), "3.heic: not a kind of picture"),
        (lambda root: picture(root / "loose.png", RAMP), "loose.png: it has no label"),
        (lambda root: picture(root / "train/up/1.png", RAMP), "looks like a split"),
        (lambda root: recording(root / "up/a.wav", tone(100, 8000), 8000), "mixes pictures and recordings"),
    ],
)
def test_a_bad_folder_gets_the_file_and_cause(pictures, spoil, cause):
    spoil(pictures)
    with pytest.raises(InputError, match=cause):
        read_examples(pictures)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("no"), "not a whole recording"),
        (lambda path: recording(path, np.zeros(0), 8000), "too short"),
        (lambda path: recording(path, tone(100, 4000), 4000), "needs 8,000 Hz"),
        (lambda path: recording(path, tone(100, 8000, 2), 8000), "longer than the limit"),
        (lambda path: soundfile.write(path, np.full(800, np.nan), 8000, "FLOAT"), "not a number"),
    ],
)
def test_a_bad_recording_gets_the_file_and_cause(tmp_path, monkeypatch, make, cause):
    monkeypatch.setattr(media, "MAX_SAMPLES", 10_000)
    make(tmp_path / "a.wav")
    with pytest.raises(InputError, match=f"a.wav: .*{cause}"):
        read_like(Recipe(kind="sound", shape=(1, 24), top_hertz=4000), [tmp_path / "a.wav"])


def test_a_picture_that_is_too_large_or_for_another_kind_of_net_is_refused(pictures, monkeypatch):
    with pytest.raises(InputError, match="the net takes recordings"):
        read_like(Recipe(kind="sound", shape=(1, 24)), [pictures])
    monkeypatch.setattr(media, "MAX_PIXELS", 23)
    with pytest.raises(InputError, match="larger than the limit of 23 pixels"):
        read_examples(pictures)

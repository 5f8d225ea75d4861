"""Pictures as people have them: from phones, scanners and instruments, with borders and transparency."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw

import splinelab as sl
from splinelab import datasets, labs

rng = np.random.default_rng
CLEAN = datasets.portrait()[150:246, 200:296]
NOISY = datasets.with_noise(CLEAN, 0.08)
BYTES = np.round(255 * CLEAN[:32, :48]).astype(np.uint8)
WORDS = 257 * BYTES.astype(np.uint16)


def reopened(image, form="PNG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return Image.open(file)


def turned(pixels, orientation, form):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return reopened(Image.fromarray(pixels), form, exif=exif, quality=95)


def on_white(picture):
    return picture[..., :-1] * picture[..., -1:] + 1 - picture[..., -1:]


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize(("orientation", "quarter_turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_a_photo_and_its_mask_are_turned_upright(form, orientation, quarter_turns):
    known = np.ones(BYTES.shape, bool)
    known[3:9, 5:20] = False
    if form == "TIFF":
        photo, mask = (reopened(Image.fromarray(a), form, tiffinfo={274: orientation}) for a in (BYTES, known))
    else:
        photo, mask = turned(BYTES, orientation, form), turned(np.uint8(255) * known, orientation, form)
    problem = sl.ImageProblem(photo, mask=mask)
    assert np.array_equal(problem.known, np.rot90(known, quarter_turns))
    assert sl.psnr(photo.convert("L") if form == "WEBP" else photo, np.rot90(BYTES, quarter_turns)) > 35


GREY = Image.fromarray(BYTES)
MODES = {
    "I;16": Image.fromarray(WORDS),
    "I;16L": Image.frombytes("I;16L", GREY.size, WORDS.astype("<u2").tobytes()),
    "I;16B": Image.frombytes("I;16B", GREY.size, WORDS.astype(">u2").tobytes()),
    "I, from a 16-bit file": reopened(Image.fromarray(WORDS), "PPM"),
    "F, up to 1": Image.fromarray(np.float32(BYTES / 255)),
    **{mode: GREY.convert(mode) for mode in ("I", "F", "LA", "PA", "CMYK", "YCbCr")},
    "big-endian": WORDS.astype(">u2"),
    "int64": BYTES.astype(int),
}


@pytest.mark.parametrize("picture", MODES.values(), ids=MODES)
def test_every_mode_comes_back_as_the_same_picture(picture):
    assert np.abs(np.asarray(sl.fit_image(picture, 0).to_pil().convert("L"), int) - BYTES).max() <= 1


def test_a_dither_is_not_noise():
    dither = GREY.convert("1")
    assert sl.psnr(dither, 1.0 * np.asarray(dither)) == np.inf
    assert np.array_equal(sl.fit_image(dither).image > 0.5, dither)


def test_the_scale_of_integers_does_not_hang_on_their_values():
    dark = np.full((8, 8), 200, np.uint16)
    for picture in dark, Image.fromarray(dark), reopened(Image.fromarray(dark), "PPM"):
        assert np.allclose(sl.fit_image(picture, 0.1).image, 200 / 65535)
    bright = dark.astype(int) + 56 * np.eye(8, dtype=int)
    for picture in bright, bright.tolist(), Image.fromarray(bright.astype(np.int32)):
        with pytest.raises(ValueError, match=r"from 200 to 256. Pass np.asarray\(image\) / 255"):
            sl.fit_image(picture, 0.1)


def test_floats_keep_their_units_and_are_never_saved_white():
    plain, large = sl.fit_image(NOISY), sl.fit_image(255 * NOISY)
    assert np.allclose(large.image / 255, plain.image, atol=2e-3)
    for call in large.to_pil, lambda: sl.psnr(large.image, 255 * CLEAN), lambda: sl.psnr(BYTES, 1.0 * BYTES):
        with pytest.raises(ValueError, match="white=255"):
            call()
    assert sl.psnr(large.to_pil(white=255), plain.to_pil()) > 50
    assert sl.psnr(255 * NOISY, 255 * CLEAN, white=255) == pytest.approx(-20 * np.log10(0.08), abs=0.2)
    assert sl.psnr(BYTES, 1.0 * BYTES, white=255) == np.inf


@pytest.mark.parametrize("picture", [255 * NOISY, 280 + 20 * NOISY, -NOISY], ids=["to 255", "kelvin", "negative"])
def test_floats_in_any_units_are_drawn(picture):
    drawn = sl.fit_image(picture).plot().images[0].get_array()[..., 0]
    assert abs(np.corrcoef(drawn.ravel(), CLEAN.ravel())[0, 1]) > 0.95
    assert 0.1 < labs.image(picture, device="cpu").wait().fit.image.mean() < 0.9


def test_heavy_noise_is_still_a_picture():
    assert sl.psnr(datasets.with_noise(np.ones((64, 64)), 0.5), np.ones((64, 64))) == pytest.approx(6, abs=0.3)


SQUARE = np.pad(np.ones((8, 8), bool), 8)
WHITE_SQUARE = Image.fromarray(np.uint8(255) * SQUARE)
SPRITES = {
    "RGBA": np.dstack([SQUARE] * 4),
    "LA": Image.merge("LA", [WHITE_SQUARE] * 2),
    "a palette colour": reopened(WHITE_SQUARE.convert("P"), transparency=0),
    "a grey key": reopened(WHITE_SQUARE, transparency=0),
    "a 16-bit key": reopened(Image.fromarray(np.uint16(65535) * SQUARE), transparency=0),
    "an RGB key": reopened(WHITE_SQUARE.convert("RGB"), transparency=(0, 0, 0)),
    "a 1-bit key": reopened(WHITE_SQUARE.convert("1"), transparency=0),
}


@pytest.mark.parametrize("sprite", SPRITES.values(), ids=SPRITES)
@pytest.mark.parametrize("options", [{"upscale": 4}, {"lam": 0.2}, {"mask": rng(0).random(SQUARE.shape) < 0.5}])
def test_a_white_square_leaves_no_fringe_on_white(sprite, options):
    picture = sl.fit_image(sprite, **options).image
    assert np.allclose(on_white(picture), 1, atol=1e-3)
    assert picture[..., -1].mean() == pytest.approx(SQUARE.mean(), abs=0.03)


def test_hidden_colours_change_nothing():
    disc = np.hypot(*(np.indices(CLEAN.shape) - 48)) < 30
    first, second = (np.dstack([np.where(disc, NOISY, hidden), disc]) for hidden in (0, rng(0).random(disc.shape)))
    assert np.allclose(on_white(sl.fit_image(first).image), on_white(sl.fit_image(second).image))
    assert sl.fit_image(first).iterations < 1000  # a solver takes far longer to fill so large a hole
    assert sl.psnr(first, second) == np.inf
    shown = [labs.image(each, device="cpu").set(task="upscale ×4").wait().fit.image for each in (first, second)]
    assert np.allclose(*shown)
    assert not sl.fit_image(np.zeros((9, 9, 4))).image.any()


INSIDE = np.pad(np.ones(CLEAN.shape, bool), 90)
PAPER = datasets.with_noise(np.full(INSIDE.shape, 0.96), 0.004, seed=1)
FRAMED = {
    "letterbox": (np.pad(NOISY, [(16, 16), (0, 0)], constant_values=16 / 255), None),
    "white": (np.pad(NOISY, 90, constant_values=1).clip(0, 1), None),
    "saturated": (datasets.with_noise(np.pad(CLEAN, 90, constant_values=1.1), 0.08).clip(0, 1), None),
    "paper": (np.where(INSIDE, np.pad(NOISY, 90), PAPER), None),
    "a gradient": (np.where(INSIDE, np.pad(NOISY, 90), np.linspace(0.2, 0.8, len(INSIDE))), None),
    "in a corner": (np.pad(NOISY, (0, 400), constant_values=0.5), None),
    "masked": (np.pad(NOISY, 90), INSIDE),
    "transparent": (np.dstack([np.pad(NOISY, 90), INSIDE]), None),
}


@pytest.mark.parametrize(("picture", "mask"), FRAMED.values(), ids=FRAMED)
def test_a_border_does_not_switch_denoising_off(picture, mask):
    bare = sl.ImageProblem(NOISY)
    best = max(sl.psnr(fit.image, CLEAN) for fit in bare.path(np.geomspace(0.1, 0.02, 6)))
    assert sl.psnr(bare.solve(sl.ImageProblem(picture, mask=mask).choose_lam()).image, CLEAN) > best - 0.3


def lettering(paper, ink):
    page = Image.new("L", (200, 120), paper)
    for line in range(8):
        ImageDraw.Draw(page).text((10, 10 + 11 * line), "The quick brown fox jumps over the dog", fill=ink)
    return np.asarray(page)


SHARP = {
    "letterbox": np.pad(CLEAN, [(16, 16), (0, 0)], constant_values=16 / 255),
    "black on white": lettering(255, 0),
    "grey on grey": np.pad(lettering(200, 60), 4, constant_values=[(0, 255)]),
    "stars": (rng(0).random((150, 150)) < 0.01) * rng(1).random((150, 150)),
}


@pytest.mark.parametrize("picture", SHARP.values(), ids=SHARP)
def test_a_clean_picture_stays_sharp(picture):
    assert sl.psnr(sl.fit_image(picture).image, picture) > 40


def test_a_file_name_is_refused_with_the_call_that_opens_it():
    with pytest.raises(ValueError, match=r"PIL.Image.open\('photo.jpg'\)"):
        sl.fit_image("photo.jpg")

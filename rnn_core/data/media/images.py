"""A picture as a small grey square. The network reads it from the top, a row at each step."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.data.media.medium import Medium
from rnn_core.errors import InputError, TooLargeError

_FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "PPM"]  # not EPS, which runs another program
_DETAIL = 640  # pixels along the side at which ink is looked for
_SIDE = 96  # and at which it is laid out
# As in the digits of Alpaydin and Kaynak, as shares of the side.
_STROKE, _WIDEST = 0.17, 0.72


@contextmanager
def opened(data: bytes, wanted: str = "PNG, JPEG, GIF, WebP, BMP or TIFF") -> Iterator[Image.Image]:
    """Only the header is read here."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as image,
        ):
            limits.PIXELS.check(image.width * image.height, "file")
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        limit = limits.PIXELS
        raise TooLargeError(f"This has more than {limit.most:,} {limit.of}. {limit.fix}", "file") from None
    except Exception:  # each format's decoder fails in its own way
        raise InputError(f"This is not a picture, or it is damaged. Save it as {wanted}.", "file") from None


def cost(data: bytes) -> int:
    with opened(data) as image:
        return image.width * image.height


def has_colour(data: bytes) -> bool:
    with opened(data) as image:
        if Image.getmodebase(image.mode) == "L":
            return False
        image.thumbnail((32, 32))
        return bool(np.ptp(np.asarray(image.convert("RGB")), axis=2).max() > 24)


def grey(image: Image.Image, most: int) -> Array:
    """From 0 for black to 1 for white, at most `most` pixels along a side."""
    if image.mode.startswith(("I", "F")):  # 16 bits and more, which convert() would clip
        flat = image.convert("F")
        brightest = max(1e-9, float(np.asarray(flat).max()))
    elif image.has_transparency_data:
        shades = image.convert("RGBA").convert("LA")
        shade, opacity = np.moveaxis(np.asarray(shades), -1, 0)
        is_light = opacity.any() and shade[opacity == opacity.max()].min() > 200  # it would vanish on white
        flat, brightest = Image.new("L", image.size, 0 if is_light else 255), 255
        flat.paste(shades.getchannel("L"), mask=shades.getchannel("A"))
    else:
        flat, brightest = image.convert("L"), 255
    flat.thumbnail((most, most), Image.Resampling.BOX, reducing_gap=None)
    return np.asarray(np.nan_to_num(np.asarray(flat, np.float32) / brightest).clip(0, 1))


def decode(data: bytes) -> Array:
    with opened(data) as image:
        image.draft("L", (_DETAIL, _DETAIL))
        ImageOps.exif_transpose(image, in_place=True)
        return grey(image, _DETAIL)


def border(picture: Array) -> Array:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def has_plain_ground(picture: Array) -> bool:
    edge = border(picture)
    return bool(np.mean(np.abs(edge - np.median(edge)) < 0.1) > 0.6)


def resized(picture: Array, width: int, height: int) -> Array:
    """Each new pixel is a mean of those that it covers."""
    is_larger = width > picture.shape[1] or height > picture.shape[0]
    way = Image.Resampling.BILINEAR if is_larger else Image.Resampling.BOX
    return np.asarray(Image.fromarray(picture.astype(np.float32)).resize((width, height), way))


def rows(picture: Array, medium: Medium) -> Array:
    """size×size, from 0 to `brightest`."""
    if medium.isolate:
        is_ready = picture.shape == (medium.size, medium.size)
        picture = _ink(picture) if is_ready else _laid_out(_ink(picture), medium.margin / medium.size)
    return np.rint(resized(picture, medium.size, medium.size) * medium.brightest).astype(float)


def _ink(picture: Array) -> Array:
    """How far each pixel is from the ground, be that light or dark."""
    if min(picture.shape) > 100:
        picture = picture - _lighting(picture)
    ink = picture - np.median(border(picture))
    ink = (ink if ink.max() > -ink.min() else -ink).clip(0)
    if ink.max() < 0.04:
        raise InputError("This picture is blank. Draw on it, or choose another.", "file")
    return np.asarray(ink / ink.max())


def _lighting(picture: Array) -> Array:
    """A photographed page is lighter on one side. This is that slope, as its four edges tell it."""
    top, bottom, left, right = (np.median(edge) for edge in (*picture[[0, -1]], *picture.T[[0, -1]]))
    return np.linspace(top, bottom, len(picture))[:, None] + np.linspace(left, right, picture.shape[1])


def _laid_out(ink: Array, margin: float) -> Array:
    """Centred, as tall as fits, and with strokes of one width, wherever and however it was drawn."""
    marked = ink > 0.4
    marked = marked[_extent(marked.sum(axis=1)), _extent(marked.sum(axis=0))]
    height, width = marked.shape
    room = _SIDE * (1 - 2 * margin)
    # A long stroke's area is its width times half its outline.
    outline = sum(np.diff(np.pad(marked, 1), axis=axis).sum() for axis in (0, 1)) * np.pi / 4
    stroke, longest = 2 * marked.sum() / outline, max(height, width / 1.5)
    growth = round(max(0, _STROKE - stroke / longest) * room / 2)
    zoom = (room - 2 * growth) / longest
    across, down = (
        max(1, round(side)) for side in (min(width * zoom, _WIDEST * room - 2 * growth), height * zoom)
    )

    page = np.zeros((_SIDE, _SIDE), np.uint8)
    top, left = (_SIDE - down) // 2, (_SIDE - across) // 2
    page[top : top + down, left : left + across] = 255 * (resized(marked, across, down) > 0.3)
    if not growth:
        return page / 255
    # Blurred and cut low, a stroke grows by as much in every direction.
    blurred = np.asarray(Image.fromarray(page).filter(ImageFilter.GaussianBlur(0.62 * growth)))
    return np.asarray(blurred > 0.12 * blurred.max(), np.float32)


def _extent(marks: Array) -> slice:
    """From the first line with ink to the last, without a speck that lies apart."""
    filled = np.flatnonzero(marks)
    parts = np.split(filled, np.flatnonzero(np.diff(filled) > 1) + 1)
    kept = [part for part in parts if marks[part].sum() >= 0.04 * marks.sum()] or parts
    return slice(kept[0][0], kept[-1][-1] + 1)

"""A clip as a few frames, each shrunk and laid out as one vector."""

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.data.media import images
from rnn_core.data.media.medium import Medium
from rnn_core.errors import InputError

MOST_STEPS = 16
_DETAIL = 96
_WANTED = "an animated GIF, PNG or WebP. Only the page reads video"


def cost(data: bytes) -> int:
    """In pixels. The frames are counted without being decoded."""
    with images.opened(data, _WANTED) as image:
        frames = getattr(image, "n_frames", 1)
        limits.FRAMES.check(frames, "file")
        limits.CLIP_PIXELS.check(pixels := frames * image.width * image.height, "file")
        return int(pixels)


def decode(data: bytes, stacked: int | None = None) -> Array:
    """Frames, evenly spread. An animation's own, or the `stacked` ones of a still picture, top to bottom."""
    cost(data)
    with images.opened(data, _WANTED) as image:
        count = stacked or getattr(image, "n_frames", 1)
        if count < 2 or image.height % (stacked or 1):
            raise InputError(
                "This is one still picture. Give an animated GIF, PNG or WebP, or say how many frames of "
                "one height are stacked in it.",
                "file",
            )
        frames, height = [], image.height // (stacked or 1)
        for at in np.linspace(0, count - 1, min(count, MOST_STEPS)).round().astype(int).tolist():
            image.seek(0 if stacked else at)
            top = at * height if stacked else 0
            frames.append(images.grey(image.crop((0, top, image.width, top + height)), _DETAIL))
        return np.array(frames)


def vectors(frames: Array, medium: Medium) -> Array:
    """T×size², from 0 to `brightest`."""
    if medium.isolate:
        # What a pixel shows most of the time is the background. Faint differences from it are noise.
        moving = np.abs(frames - np.median(frames, axis=0))
        if moving.max() < 0.04:
            raise InputError("Nothing moves in this clip. Choose another.", "file")
        frames = np.where(moving > 0.2 * moving.max(), moving, 0)
    small = np.array([images.resized(frame, medium.size, medium.size).ravel() for frame in frames], float)
    return np.asarray(np.rint(small / (small.max() if medium.isolate else 1) * medium.brightest))

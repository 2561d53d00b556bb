"""Sound as log-mel frames: every 20 ms, how loud each of 24 bands of pitch is."""

import io
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from math import ceil

import numpy as np
import soundfile
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.data.media.medium import BANDS, FRAME_MILLISECONDS
from rnn_core.errors import InputError

RATE = 8000  # as on a telephone, which is enough for speech
_HOP, _FRAME = RATE * FRAME_MILLISECONDS // 1000, 256
_LOWEST, _HIGHEST = 100, 3800  # Hz
_QUIETEST = -50  # dB under the loudest
_MOST_SECONDS = 20  # which are a thousand steps
HEARD = f"only the first {_MOST_SECONDS} seconds are read"


@contextmanager
def _opened(data: bytes) -> Iterator[soundfile.SoundFile]:
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            if file.frames > 2**60:
                raise InputError(
                    "This sound was streamed, and does not state its length. Save it as a file.", "file"
                )
            limits.SECONDS.check(ceil(file.frames / file.samplerate), "file")
            limits.SAMPLES.check(_heard(file) * file.channels, "file")
            yield file
    except soundfile.SoundFileError:
        raise InputError(
            "This is not a sound file, or it is damaged. Save it as WAV, FLAC, Ogg or MP3.", "file"
        ) from None


def cost(data: bytes) -> int:
    with _opened(data) as file:
        return int(_heard(file) * file.channels)


def is_cut(data: bytes) -> bool:
    with _opened(data) as file:
        return bool(_heard(file) < file.frames)


def _heard(file: soundfile.SoundFile) -> int:
    return int(min(file.frames, _MOST_SECONDS * file.samplerate))


def decode(data: bytes) -> Array:
    """One channel at `RATE`, at full loudness, without the silence at its ends."""
    with _opened(data) as file:
        channels, rate = (
            np.nan_to_num(file.read(_heard(file), dtype="float32", always_2d=True)),
            file.samplerate,
        )
    if len(channels) < rate * 3 * FRAME_MILLISECONDS / 1000:
        raise InputError("This sound is too short to hear. Give a tenth of a second or more.", "file")
    channels = channels.astype(float) - channels.mean(axis=0, dtype=float)
    # The loudest, since a mean of channels in opposite phase would be silence.
    wave = soxr.resample(channels[:, channels.std(axis=0).argmax()], rate, RATE)
    if np.abs(wave).max() < 1e-4:
        raise InputError("This sound is silent. Check the microphone, or choose another file.", "file")
    return trimmed(wave / np.abs(wave).max())


def trimmed(wave: Array) -> Array:
    hops = wave[: len(wave) // _HOP * _HOP].reshape(-1, _HOP)
    loudness = 10 * np.log10(hops.var(axis=1) + 1e-12)
    # Above the room's noise, unless the clip has no quiet part to tell that by.
    least = np.clip(np.percentile(loudness, 10) + 6, loudness.max() - 32, loudness.max() - 15)
    heard = np.flatnonzero(loudness > least)
    # A click well before or after the sound, such as that of the button, is no part of it.
    parts = np.split(heard, np.flatnonzero(np.diff(heard) > 12) + 1)
    kept = [part for part in parts if len(part) > 4] or parts
    return hops[max(0, kept[0][0] - 2) : kept[-1][-1] + 3].ravel()


def log_mel(wave: Array) -> Array:
    """T×BANDS, in whole decibels under the loudest. The lowest band is first."""
    frames = sliding_window_view(np.pad(wave, (_FRAME - _HOP) // 2), _FRAME)[::_HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2
    decibels = 10 * np.log10(power @ _filters() + 1e-12)
    return np.asarray((decibels - decibels.max()).clip(_QUIETEST).round() + 0.0)


@cache
def _filters() -> Array:
    """Overlapping triangles, evenly spaced on the mel scale, which follows how pitch is heard."""
    mels = np.linspace(np.log1p(_LOWEST / 700), np.log1p(_HIGHEST / 700), BANDS + 2)
    corners, pitches = 700 * np.expm1(mels), np.fft.rfftfreq(_FRAME, 1 / RATE)
    return np.column_stack([np.interp(pitches, corners[at : at + 3], [0, 1, 0]) for at in range(BANDS)])


def playable(wave: Array) -> str:
    """A WAV file, in base64."""
    file = io.BytesIO()
    soundfile.write(file, 0.9 * wave, RATE, "PCM_16", format="WAV")
    return b64encode(file.getvalue()).decode()

"""Pictures, sounds, clips and tables, made as a person's own programs would make them."""

import io
import zipfile

import numpy as np
import soundfile
from PIL import Image, ImageDraw


def arc(x, y, across, down, start, stop):
    """Degrees, clockwise from three o'clock."""
    angles = np.radians(np.linspace(start, stop, 9))
    return list(zip(x + across * np.cos(angles), y + down * np.sin(angles), strict=True))


# Each digit's strokes, in a box that is 0.6 wide and 1 tall. No model was trained on these.
STROKES = {
    "0": [arc(0.3, 0.5, 0.3, 0.5, -90, -270) + arc(0.3, 0.5, 0.3, 0.5, 90, -90)],
    "1": [[(0.3, 0), (0.3, 1)]],
    "2": [[*arc(0.3, 0.27, 0.27, 0.27, -170, 35), (0, 1), (0.6, 1)]],
    "3": [arc(0.28, 0.24, 0.27, 0.24, -160, 90) + arc(0.28, 0.74, 0.31, 0.26, -90, 160)],
    "4": [[(0.15, 0), (0, 0.6), (0.6, 0.6)], [(0.45, 0.1), (0.45, 1)]],
    "5": [[(0.55, 0), (0.08, 0), (0.05, 0.45), *arc(0.27, 0.7, 0.32, 0.3, -110, 150)]],
    "6": [arc(0.45, 0.68, 0.45, 0.68, -90, -180) + arc(0.3, 0.73, 0.3, 0.27, 180, -170)],
    "7": [[(0, 0), (0.6, 0), (0.2, 1)]],
    "8": [arc(0.3, 0.23, 0.24, 0.23, 90, 450), arc(0.3, 0.73, 0.3, 0.27, -90, 270)],
    "9": [[*arc(0.3, 0.25, 0.28, 0.25, 0, -360), (0.55, 0.7), (0.5, 1)]],
}


def saved(image, form="PNG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def drawn(digit, height=100, at=(40, 30), pen=6, ink="black", ground="white", mode="RGB", size=(300, 260)):
    image = Image.new(mode, size, ground)
    for stroke in STROKES[digit]:
        points = [(at[0] + x * height, at[1] + y * height) for x, y in stroke]
        ImageDraw.Draw(image).line(points, ink, pen, joint="curve")
    return image


def moving(direction, frames=10, ground="white", colour="red", size=(120, 90), offset=0):
    across, down = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}[direction]
    images = [Image.new("RGB", size, ground) for _ in range(frames)]
    for image, along in zip(images, np.linspace(-0.3, 0.3, frames), strict=True):
        x, y = size[0] * (0.5 + across * along) + offset, size[1] * (0.5 + down * along) + offset
        ImageDraw.Draw(image).regular_polygon((x, y, size[1] / 8), 3, fill=colour)
    return images


def animated(images, form="GIF"):
    return saved(images[0], form, save_all=True, append_images=images[1:], duration=80)


def sounding(wave, rate=8000, form="WAV", subtype=None):
    file = io.BytesIO()
    soundfile.write(file, wave, rate, subtype, format=form)
    return file.getvalue()


def tone(pitch, seconds=0.3, rate=8000):
    return 0.5 * np.sin(2 * np.pi * pitch * np.arange(int(seconds * rate)) / rate)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def sales(months=120):
    """(year, month, value): growth, and a season."""
    steps = np.arange(months)
    values = 1000 * 1.01**steps * (1 + 0.2 * np.sin(steps * np.pi / 6) + 0.1 * (steps % 12 == 11))
    return [(2010 + at // 12, at % 12 + 1, round(value, 1)) for at, value in enumerate(values.tolist())]


def sales_csv(months=120):
    return "month,sales\n" + "".join(f"{year}-{month:02},{value}\n" for year, month, value in sales(months))

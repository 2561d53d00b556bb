"""A zip with a folder for each label, and in each folder pictures, sounds or clips."""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePosixPath
from typing import IO, Any, TypeVar

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.checks import counted, some
from rnn_core.data.media import audio, images, video
from rnn_core.data.media.medium import Kind, Medium
from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.sets.hints import Hints
from rnn_core.data.tables.files import DAMAGED
from rnn_core.data.tables.formats import or_damaged
from rnn_core.errors import InputError, Notice, TooLargeError

Result = TypeVar("Result")

_SOUNDS = {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".au"}
_PICTURES = {".png", ".apng", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".pgm", ".ppm"}
_USUAL_SIZES, _SAMPLE, _PLAYABLE = {"images": 16, "video": 10}, 12, 4
_LAYOUT = "Give a folder for each label, with pictures, sounds or animated GIFs in it."
_NO_LABEL = re.compile(
    r"(train|test|val|valid|validation|dev|eval)(ing)?|.*[ _-](train|test|pred)"
    r"|(train|test)(ing)?[ _-]?(set|data)"
    r"|(fold|part|split|batch|speaker|subject|person|user|actor|session)[ _-]?\d+",
    re.IGNORECASE,
)


def are_media(paths: Collection[PurePosixPath]) -> bool:
    """And not a table, perhaps with a picture of it."""
    media = sum(path.suffix.lower() in _SOUNDS | _PICTURES for path in paths)
    return media > 1 or media == len(paths)


def read_folders(
    name: str, file: IO[bytes], files: dict[PurePosixPath, zipfile.ZipInfo], hints: Hints, notes: list[Notice]
) -> Dataset:
    limits.SET_FILES.check(len(files), "file")
    limits.ARCHIVE_BYTES.check(sum(part.file_size for part in files.values()), "file")
    limits.DATA_BYTES.check(max(part.file_size for part in files.values()), "file")
    archive, skipped = zipfile.ZipFile(file), dict[str, list[str]]()

    def content_of(path: PurePosixPath) -> bytes:
        with or_damaged(DAMAGED):
            return archive.read(files[path])

    def each(read: Callable[[bytes], Result]) -> Iterator[tuple[PurePosixPath, Result]]:
        """A file that cannot be read is left out from then on."""
        for path in list(files):
            content = content_of(path)
            try:
                yield path, read(content)
            except TooLargeError as error:
                raise TooLargeError(f"{some([path.name])}: {error}", "file") from None
            except InputError as error:
                skipped.setdefault(str(error).partition(". ")[0], []).append(path.name)
                del files[path]

    kind = _kind(files, content_of, hints)
    usable = _SOUNDS if kind == "audio" else _PICTURES
    if others := [path for path in files if path.suffix.lower() not in usable or len(path.parts) < 2]:
        skipped["It is in no folder, or of another kind"] = [path.name for path in others]
        files = {path: files[path] for path in files.keys() - others}
    files = dict(sorted(files.items()))
    reader: Any = {"audio": audio, "images": images, "video": video}[kind]
    limits.DECODED.check(sum(cost for _, cost in each(reader.cost)), "file")
    labels = _labels(files, hints, notes)
    if unlabelled := files.keys() - labels:
        skipped["It is in no label's folder"] = sorted(path.name for path in unlabelled)
        files = {path: files[path] for path in labels}

    medium = Medium("audio") if kind == "audio" else _looked_at(kind, each(reader.decode), hints)
    prepare: Callable[[Array], Array] = {
        "audio": audio.log_mel,
        "images": lambda picture: images.rows(picture, medium),
        "video": lambda frames: video.vectors(frames, medium),
    }[kind]
    examples, sounds, numbers = list[Example](), dict[int, str](), 0
    for path, source in each(lambda content: prepare(reader.decode(content))):
        limits.SET_NUMBERS.check(numbers := numbers + source.size, "file")
        is_new = all(examples[at].answer != labels[path] for at in sounds)
        if kind == "audio" and is_new and len(sounds) < _PLAYABLE:
            sounds[len(examples)] = audio.playable(audio.decode(content_of(path)))
        examples.append(Example(source, labels[path]))
    if kind == "audio" and (long := sum(is_cut for _, is_cut in each(audio.is_cut))):
        notes.append(Notice("long", f"Of {counted(long, 'sound')}, {audio.HEARD}."))
    if kind != "audio" and any(images.has_colour(content_of(path)) for path in _some_of(files)):
        size = f"{medium.size} × {medium.size}"
        notes.append(Notice("colour", f"Colour is dropped: the network sees {size} shades of grey."))
    for why, names in skipped.items():
        notes.append(Notice("left_out", f"Left out {counted(len(names), 'file')} ({some(names)}). {why}."))
    if len({example.answer for example in examples}) < 2:
        why = " ".join(note.message for note in notes if note.code == "left_out")
        raise InputError(f"The zip has usable files in fewer than two folders. {why or _LAYOUT}", "file")
    return Dataset(name, "classify", examples, features=medium.own_features(), medium=medium, sounds=sounds)


def _some_of(paths: Collection[PurePosixPath]) -> list[PurePosixPath]:
    return list(paths)[:: len(paths) // _SAMPLE + 1]


def _labels(paths: Collection[PurePosixPath], hints: Hints, notes: list[Notice]) -> dict[PurePosixPath, str]:
    """The outermost folder that tells the files apart, and is no part of a split such as train and test."""
    folders = {path: path.parts[:-1] for path in paths}
    levels = [
        {path: names[depth] for path, names in folders.items() if len(names) > depth}
        for depth in range(max(map(len, folders.values()), default=1))
    ]
    varied = [labels for labels in levels if len({*labels.values()}) > 1] or levels[-1:]
    levels = [labels for labels in varied if not all(map(_NO_LABEL.fullmatch, {*labels.values()}))] or varied
    if (hints.answer_column or "1") not in [str(level + 1) for level in range(len(levels))]:
        message = f"In a zip, this is the level of folders that holds the labels: 1 to {len(levels)}."
        raise InputError(message, "answer_column")
    chosen = levels[int(hints.answer_column or 1) - 1]
    if len(levels) > 1:
        found = "; ".join(
            f"{at} has {some(sorted({*each.values()}), 3)}" for at, each in enumerate(levels, 1)
        )
        message = f"The labels are the folders of level {hints.answer_column or 1}. Level {found}."
        notes.append(Notice("levels", f"{message} For another, give its number as the label's column."))
    return chosen


def _kind(
    files: Collection[PurePosixPath], content_of: Callable[[PurePosixPath], bytes], hints: Hints
) -> Kind:
    if hints.kind in ("audio", "images", "video"):
        return hints.kind

    def kind_of(path: PurePosixPath) -> Kind:
        if path.suffix.lower() in _SOUNDS:
            return "audio"
        try:
            with images.opened(content_of(path)) as image:
                return "video" if getattr(image, "is_animated", False) and image.format != "MPO" else "images"
        except InputError:
            return "images"

    known = [path for path in files if path.suffix.lower() in _SOUNDS | _PICTURES]
    return Counter(map(kind_of, _some_of(known))).most_common(1)[0][0]


def _looked_at(kind: Kind, decoded: Iterator[tuple[PurePosixPath, Array]], hints: Hints) -> Medium:
    """The first few files tell whether their subject stands on a plain ground."""
    sample = [
        (each[0] if kind == "video" else each) for _, (_, each) in zip(range(_SAMPLE), decoded, strict=False)
    ]
    is_plain = sum(map(images.has_plain_ground, sample)) > 0.8 * len(sample)
    size = hints.size or max(2, min([_USUAL_SIZES[kind], *(max(each.shape) for each in sample)]))
    return Medium(kind, size=size, isolate=is_plain if hints.isolate is None else hints.isolate)

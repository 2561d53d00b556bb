"""A person's file: unpacked if it is compressed, and then a table of some format, or a text."""

import bz2
import gzip
import io
import logging
import lzma
import re
import zipfile
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, Any, Literal, TypeAlias

from rnn_core import limits
from rnn_core.checks import some
from rnn_core.data.tables import formats
from rnn_core.data.tables.rows import Table
from rnn_core.data.tables.separated import read_separated
from rnn_core.errors import InputError, Notice

Encoding: TypeAlias = Literal["utf-8", "utf-16", "windows-1252"]

_ENCODINGS: dict[str | None, Encoding] = {"utf-8": "utf-8", "windows-1252": "windows-1252"}
_ENCODINGS |= dict.fromkeys(["utf-16", "utf-16le", "utf-16be"], "utf-16")
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_ZIP, _OLD_OFFICE, _PARQUET = (b"PK\3\4", b"PK\5\6"), b"\xd0\xcf\x11\xe0", b"PAR1"
_MOST_IN_A_ZIP = 20
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # our own error says more
DAMAGED = "This archive is damaged, or locked with a password. Make it again."


def is_packed(start: bytes) -> bool:
    """Whether its size says little about the work of reading it."""
    return start.startswith((*_ZIP, *_COMPRESSIONS, _OLD_OFFICE, _PARQUET))


def listed(file: IO[bytes]) -> dict[PurePosixPath, zipfile.ZipInfo] | None:
    """The files that a person put in a zip. None for any other file, a workbook too."""
    if not file.read(4).startswith(_ZIP):
        return None
    with formats.or_damaged(DAMAGED), zipfile.ZipFile(file) as archive:
        parts = {PurePosixPath(part.filename.replace("\\", "/")): part for part in archive.infolist()}
    if parts.keys() & map(PurePosixPath, ("[Content_Types].xml", "mimetype")):
        return None
    return {
        path: part
        for path, part in parts.items()
        if part.file_size and not any(each.startswith((".", "__MACOSX", "Thumbs.db")) for each in path.parts)
    }


class DataFile:
    def __init__(self, data: bytes, name: str = "", encoding: Encoding | None = None) -> None:
        limits.DATA_BYTES.check(len(data), "file")
        self.data, self.path, self.encoding = data, PurePosixPath(name.replace("\\", "/")), encoding
        self.notes: list[Notice] = []
        self._tables: dict[str, Table] = {}
        if (parts := listed(io.BytesIO(data))) is not None:
            self._take_one_of(parts)
        for mark, library in _COMPRESSIONS.items():
            if self.data.startswith(mark):
                with formats.or_damaged(DAMAGED), library.open(io.BytesIO(self.data)) as packed:
                    self.data = packed.read(limits.DATA_BYTES.most + 1)
                limits.DATA_BYTES.check(len(self.data), "file")
                self.path = PurePosixPath(re.sub(r"(?i)\.(gz|bz2|xz)$", "", self.path.name))

    def _take_one_of(self, parts: dict[PurePosixPath, zipfile.ZipInfo]) -> None:
        if not 0 < len(parts) <= _MOST_IN_A_ZIP:
            wanted = "Zip one table, or a folder of pictures or sounds for each label."
            raise InputError(
                f"This zip holds {len(parts):,} files, and no pictures or sounds. {wanted}", "file"
            )
        self.path, *others = sorted(
            parts, key=lambda path: ("train" not in path.name.lower(), -parts[path].file_size)
        )
        limits.DATA_BYTES.check(parts[self.path].file_size, "file")
        with formats.or_damaged(DAMAGED), zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            self.data = archive.read(parts[self.path])
        if others:
            message = f"Of this zip, {some([self.path.name])} is read."
            self.notes.append(Notice("left_out", f"{message} Not read: {some(map(str, others))}."))

    @cached_property
    def text(self) -> str:
        from bs4 import UnicodeDammit  # late: it takes a tenth of a second

        if not self.data:
            return ""
        if b"\0\0\0" in self.data[:4096] and (name := self._format()):
            raise self._another(name)
        given = [self.encoding] if self.encoding else []
        read = UnicodeDammit(self.data, given, user_encodings=["utf-8", "windows-1252"])
        content, found = read.unicode_markup or "", _ENCODINGS.get(read.original_encoding)
        if "\0" in content or read.contains_replacement_characters or not found or given not in ([], [found]):
            raise self._no_text()
        self.encoding = found
        content = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        limits.TABLE_ROWS.check(content.count("\n"), "file")
        return content

    @cached_property
    def own_table(self) -> Table | None:
        """If the format itself says where the cells are."""
        if self.data.startswith((*_ZIP, _OLD_OFFICE)):
            if (name := self._format()) not in (None, "XLS", "XLSX", "ODS", "ZIP"):
                raise self._another(name)
            return formats.read_workbook(self.data)
        if self.data.startswith(_PARQUET):
            return formats.read_parquet(self.data)
        if self.data.startswith((b"%PDF-", b"{\\rtf")) or re.match(
            r"(?i)\s*<(\?xml|!doctype|html)", self.text
        ):
            raise self._another(self._format() or "HTML or XML")
        if re.search(r"(?im)^@relation\s", self.text[:20_000]):
            return formats.read_arff(self.text)
        if self.text.startswith("__label__"):
            return formats.read_fasttext(self.text)
        is_json = self.path.suffix.lower() in (".json", ".jsonl", ".ndjson") or formats.is_json(self.text)
        return formats.read_json(self.text) if is_json and self.text.strip() else None

    def separated_by(self, separator: str) -> Table:
        if separator not in self._tables:
            self._tables[separator] = read_separated(self.text, separator)
        return self._tables[separator]

    def _format(self) -> str | None:
        import filetype

        return (filetype.guess_extension(self.data) or "").upper() or None

    def _another(self, name: str | None) -> InputError:
        wanted = "Give a table or a text. Pictures and sounds come as a zip, with a folder for each label."
        return InputError(f"This file's format is {name}. {wanted}", "file")

    def _no_text(self) -> InputError:
        if name := self._format():
            return self._another(name)
        tried = f"the encoding {self.encoding}" if self.encoding else "UTF-8 or Windows-1252"
        fix = "Save it as UTF-8, or choose its encoding: utf-8, utf-16 or windows-1252."
        return InputError(f"The file is not text in {tried}, or it holds NUL bytes. {fix}", "encoding")

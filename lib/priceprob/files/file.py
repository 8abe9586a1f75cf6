"""The first stage: a file or standard input, unzipped and decoded."""

import gzip
import io
import logging
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from bs4.dammit import UnicodeDammit
from tqdm import tqdm

from priceprob.files.advice import Unclear, Way, to
from priceprob.files.wording import visible

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # our own message says it

MAX_BYTES = 500_000_000
PIECE = 1 << 20
GUESSES = ("utf-8", "cp1252")
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
FOREIGN = {
    rb"@.*\n[A-Za-z.\r\n]+\n\+": "FASTQ. Convert it to FASTA",
    rb"LOCUS {2}": "GenBank. Convert it to FASTA",
    rb"ID {3}\S+.*\nXX": "EMBL. Convert it to FASTA",
    rb"@(HD|SQ)\t|BAM\x01": "SAM or BAM. Convert it to FASTA",
    rb"CLUSTAL|# STOCKHOLM|#NEXUS": "Clustal, Stockholm or Nexus. Convert it to FASTA",
    rb"##fileformat=VCF|##gff-version": "VCF or GFF. Convert the sequence itself to FASTA",
    rb"PAR1\x15": "Parquet. Convert it to CSV",
    rb"ARROW1\0": "Arrow or Feather. Convert it to CSV",
    rb"SQLite format 3": "an SQLite database. Export the table as CSV",
    rb"\x89HDF|\x93NUMPY|\x80[\x02-\x05]": "HDF5, NumPy or pickle data. Convert it to CSV",
    rb"RD[XA]\d\n|X\n\0\0": "R data. Convert it to CSV",
    rb"\$FL[23]@|<stata_dta>": "SPSS or Stata data. Convert it to CSV",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON. Convert it to CSV",
    rb"<\?xml ": "XML. Convert it to CSV",
    rb"%PDF-": "PDF. Convert it to text or CSV",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, but not by gzip. Unpack it",
}
"""How each format that we do not read begins, with its name and what to do."""


@dataclass
class File:
    """Where the data are, and the `notes` that their readers leave for the user."""

    name: str
    path: Path
    piped: bytes | None = field(default=None, repr=False)
    """All that came from a pipe, which can be read only once."""
    notes: list[str] = field(default_factory=list)
    encoding: str = "utf-8"
    """The encoding with which `text` decoded the file."""

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    def error(self, message: str, *ways: Way, at: str = "") -> Unclear:
        """What is wrong `at` a place in the file, and the `ways` on."""
        return Unclear(f"{self.name}, {at}: {message}" if at else f"{self.name}: {message}", ways)

    def check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise self.error(f"the file is over the limit of {MAX_BYTES:,} bytes, unzipped.")

    def data(self) -> bytes:
        """All the bytes, unzipped. They are counted first, so that too many cost no memory."""
        try:
            with self.path.open("rb") if self.piped is None else io.BytesIO(self.piped) as stored:
                is_zipped = stored.read(2) == b"\x1f\x8b"
                stored.seek(0)
                stream = gzip.GzipFile(fileobj=stored) if is_zipped else stored
                self.check_size(stream.seek(MAX_BYTES) + len(stream.read(1)))
                stream.seek(0)
                return stream.read()
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.error(f"the gzip file is damaged ({error}).") from None
        except OSError as error:
            raise self.error(f"{error.strerror}.") from None

    def text(self, encoding: str | None) -> str | None:
        r"""The file as text, each line ending in \n; None if it is a workbook.

        With no `encoding`, it is UTF-8, UTF-16 with its mark, or else cp1252, as Excel saves.
        """
        data = self.data()
        if data.startswith(WORKBOOKS):
            return None
        for beginning, kind in FOREIGN.items():
            if re.match(beginning, data[:PIECE]):
                raise self.error(f"this file is {kind} first.")
        decoded = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=GUESSES)
        text, self.encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
        is_other = encoding and len(decoded.tried_encodings) > 1
        if data and (decoded.contains_replacement_characters or "\0" in text or is_other):
            advice = "Save it as UTF-8 (in Excel: Save As, CSV UTF-8) or as xlsx."
            way = to("name its encoding", encoding=...)
            raise self.error(f"this cannot be read as {encoding or 'text'}. {advice}", way)
        del data, decoded  # to spare memory
        if not text or text.isspace():
            raise self.error("the file is empty.")
        if self.encoding != "utf-8" and not encoding:
            self.notes.append(f"The text is not UTF-8, and was read as {self.encoding}.")
        return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def load(path: str, name: str | None = None) -> File:
    """The file at `path`, or standard input for "-". Messages call it `name`, if given."""
    file = File(name or ("standard input" if path == "-" else visible(path, 200)), Path(path))
    if path != "-" and file.path.is_file() and not path.startswith("/dev/"):
        return file
    whole = io.BytesIO()
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else file.path.open("rb") as pipe:
            while whole.write(pipe.read(PIECE)):
                file.check_size(whole.tell())
    except OSError as error:
        raise file.error(f"{error.strerror}.") from None
    return replace(file, piped=whole.getvalue())


def pieces(text: str, boundary: str = "\n") -> Iterator[str]:
    """`text` in pieces of about a megabyte, each cut just after a `boundary`, showing progress."""
    found = re.finditer(rf"(?s).{{{PIECE}}}.*?(?:{boundary}|\Z)|.+", text)
    total, look = len(text) // PIECE + 1, "{percentage:3.0f}% {bar:20} [{elapsed}]"
    for piece in tqdm(found, total=total, bar_format=look, delay=1, leave=False, disable=None):
        yield piece[0]


def lines(text: str) -> Iterator[list[str]]:
    """The lines of each of the `pieces` of `text`."""
    return (piece.removesuffix("\n").split("\n") for piece in pieces(text))

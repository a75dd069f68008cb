"""The command line of tensor-copy."""

import argparse
import codecs
import contextlib
import csv
import dataclasses
import shutil
import signal
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import psycopg

from tensor_client._connecting import add_connection_options, connect
from tensor_client._formats import DTYPE_NAMES
from tensor_client.copy.formats import FORMATS, format_by_suffix, format_to_load
from tensor_client.copy.load import Table
from tensor_client.copy.rows import Batch, CopyError, File
from tensor_client.copy.save import query_batches

# What the libraries raise for a damaged file. pyarrow's errors are among the first two.
FILE_ERRORS = (OSError, ValueError, EOFError, csv.Error, zipfile.BadZipFile, zlib.error)
LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _delimiter(word: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(word, word)
    if len(character) != 1:
        raise argparse.ArgumentTypeError("must be one character, tab or space")
    return character


def _count(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError("must be a whole number")
    return int(word)


def _add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--help", action="help", help="show this text")
    parser.add_argument("--format", choices=FORMATS, help="by default from the file's name")
    parser.add_argument("--encoding", type=_encoding, help="of a text file (UTF-8)")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only errors")
    add_connection_options(parser)


def _add_load_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file").add_argument
    add("--dtype", choices=DTYPE_NAMES, metavar="DTYPE", help="of a new table's column")
    add("--key", help="load the rows of this array of an npz or safetensors file")
    add("--delimiter", type=_delimiter, help="what separates columns: a character, tab or space")
    add("--decimal", choices=list(".,"), metavar="MARK", help="the decimal mark, a dot or a comma")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is one")
    add("--skip", type=_count, default=0, metavar="N", help="leave out the first N lines")
    add("--missing", type=float, metavar="NUMBER", help="for empty cells, NA and null; may be nan")
    about = "by heading or by position from 1; several as A,B or as FIRST:LAST"
    add = parser.add_argument_group("columns", about).add_argument
    add("--id", metavar="COLUMN", help="holds the ids")
    add("--name", metavar="COLUMN", help="holds the names")
    repeated: dict[str, Any] = {"metavar": "COLUMNS", "action": "append", "default": []}
    add("--value", help="make the tensor; may be repeated", **repeated)
    add("--ignore", help="are left out; may be repeated", **repeated)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tensor-copy", description="Move tensors between files and PostgreSQL."
    )
    commands = parser.add_subparsers(required=True, metavar="load|save")

    about = "make a table of a file's rows, or append them by column name, all or nothing"
    load = commands.add_parser("load", help=about, description=about, add_help=False)
    load.add_argument("path", metavar="FILE", type=Path)
    load.add_argument("table", metavar="TABLE")
    load.set_defaults(command=_load)
    _add_common_options(load)
    _add_load_options(load)

    about = "write a query's tensor column, and its other columns if the format has room"
    save = commands.add_parser("save", help=about, description=about, add_help=False)
    save.add_argument("query", metavar="QUERY")
    save.add_argument("path", metavar="FILE", type=Path)
    save.set_defaults(command=_save)
    _add_common_options(save)
    return parser


class Progress:
    """Counts the rows that pass, and shows the count on a terminal."""

    def __init__(self, quiet: bool) -> None:
        self.rows = 0
        self.bar = None
        if sys.stderr.isatty() and not quiet:
            from tqdm import tqdm

            self.bar = tqdm(unit=" rows", unit_scale=True, leave=False)

    def counting(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            yield batch
            self.rows += len(batch.values)
            if self.bar is not None:
                self.bar.total = batch.total
                self.bar.update(len(batch.values))

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()

    def __str__(self) -> str:
        return f"{self.rows} row{'s' * (self.rows != 1)}"


def _check_regular(path: Path) -> None:
    """A file is read more than once, and is saved by renaming. A pipe allows neither."""
    if path.exists() and not path.is_file():
        raise CopyError("not a regular file")


def _load(options: argparse.Namespace, file: File) -> str:
    _check_regular(file.path)
    with file.path.open("rb") as data:
        if data.read(len(LFS_POINTER)) == LFS_POINTER:
            raise CopyError("it is a Git LFS pointer; fetch the file itself with git lfs pull")
    format = format_to_load(file, options.format)
    with (
        connect(options, "tensor-copy") as db,
        contextlib.closing(Progress(options.quiet)) as progress,
    ):
        # A later load must see the ids of the one that it waited for.
        db.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        with db.transaction():
            table = Table(db, options.table)
            table.prepare(file)
            table.load(progress.counting(format.read(file)), file)
        name = table.name.as_string(db)
    return f"loaded {progress} into {'the new table ' * table.is_new}{name}, as {table.declared}"


def _save(options: argparse.Namespace, file: File) -> str:
    _check_regular(file.path)
    format = FORMATS[options.format or format_by_suffix(file)]
    target = file.path.resolve()
    # The file is written beside its place and then moved there, so it is whole or absent.
    with (
        tempfile.TemporaryDirectory(prefix=".tensor-copy.", dir=target.parent) as directory,
        connect(options, "tensor-copy") as db,
        contextlib.closing(Progress(options.quiet)) as progress,
        contextlib.closing(query_batches(db, options.query, format.others, file.notes)) as batches,
    ):
        draft = dataclasses.replace(file, path=Path(directory, file.path.name))
        format.write(draft, progress.counting(batches))
        if target.exists():
            shutil.copymode(target, draft.path)
        draft.path.replace(target)
    return f"saved {progress} to {file.path}"


def run(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    fields = {field.name for field in dataclasses.fields(File)}
    file = File(**{name: value for name, value in vars(options).items() if name in fields})
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        summary = options.command(options, file)
    except KeyboardInterrupt:
        print("tensor-copy: interrupted", file=sys.stderr)
        return 130
    except psycopg.Error as error:
        cause = str(error).strip()
    except UnicodeEncodeError as error:
        cause = f"{file.path}: {error.encoding} cannot hold {error.object[error.start]!a}"
    except UnicodeError as error:
        cause = (
            f"{file.path}: the text is not {file.encoding or 'UTF-8'} ({error}); "
            "give its encoding, as in --encoding cp1252 or --encoding utf-16"
        )
    except (CopyError, *FILE_ERRORS) as error:
        cause = f"{file.path}: {getattr(error, 'strerror', None) or error}"
    else:
        if not options.quiet:
            for note in file.notes:
                print(f"tensor-copy: {file.path}: {note}", file=sys.stderr)
            print(summary)
        return 0
    print(f"tensor-copy: {cause}", file=sys.stderr)
    return 1

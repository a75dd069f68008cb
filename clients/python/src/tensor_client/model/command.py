"""The command line of tensor-model."""

import argparse
import signal
import sys
from pathlib import Path
from typing import Any

import psycopg
from huggingface_hub.utils.tqdm import disable_progress_bars
from tqdm import tqdm

from tensor_client._connecting import add_connection_options, connect
from tensor_client.model import onnx_file
from tensor_client.model.sources import ModelError, open_source
from tensor_client.model.text import TextSettings, complete_settings

# libpq takes quadratic time to send one large parameter, and cannot say how far it has got.
PIECE_BYTES = 2 << 20
MAKE_PIECES = """CREATE TEMPORARY TABLE pieces (start integer, bytes bytea) ON COMMIT DROP;
    ALTER TABLE pieces ALTER bytes SET STORAGE EXTERNAL"""
IMPORT = """SELECT onnx_import(%s, string_agg(bytes, '' ORDER BY start), %s, %s, %s, %s::integer)
    FROM pieces"""
INSTALLED = """SELECT extnamespace::regnamespace::text FROM pg_extension
    WHERE extname = 'tensor_onnx'"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tensor-model", description="Manage the models of the extension tensor_onnx."
    )
    commands = parser.add_subparsers(required=True, metavar="import")
    about = "store an ONNX model under a name, replacing one of that name"
    command = commands.add_parser("import", help=about, description=about, add_help=False)
    add = command.add_argument
    add("name", metavar="NAME")
    add("source", metavar="SOURCE", help="an ONNX file, a folder, or OWNER/MODEL on Hugging Face")
    add("--help", action="help", help="show this text")
    add("--file", help="which of the source's ONNX files to take")
    add("--revision", help="a branch, tag or commit on Hugging Face")
    add("--no-batches", action="store_true", help="run the model on one row at a time")
    add("-q", "--quiet", action="store_true", help="print only errors and notes")
    add = command.add_argument_group("text models; by default from the source's files").add_argument
    add("--tokenizer", type=Path, metavar="FILE", help="a tokenizer.json")
    add("--pooling", choices=["mean", "cls"])
    add("--max-tokens", type=int, metavar="N", help="cut texts to this length")
    add_connection_options(command)
    return parser


def _send(db: psycopg.Connection[Any], file: bytes, quiet: bool) -> None:
    """Fills the table `pieces`, which lasts until the transaction ends."""
    db.execute(MAKE_PIECES)
    is_shown = sys.stderr.isatty() and not quiet
    with tqdm(total=len(file), unit="B", unit_scale=True, leave=False, disable=not is_shown) as bar:
        for start in range(0, len(file), PIECE_BYTES):
            piece = file[start : start + PIECE_BYTES]
            db.execute("INSERT INTO pieces VALUES (%s, %b)", [start, piece], prepare=False)
            bar.update(len(piece))


def _import(options: argparse.Namespace) -> None:
    def progress(step: str) -> None:
        if not options.quiet:
            print(f"tensor-model: {step}", file=sys.stderr)

    # A fault in the connection should not wait for a download.
    with connect(options, "tensor-model") as db:
        schema = db.execute(INSTALLED).fetchone()
        if schema is None:
            raise ModelError("in the database, first run CREATE EXTENSION tensor_onnx CASCADE")

        source, given_file = open_source(options.source, options.revision)
        name = onnx_file.choose_file(source, options.source, given_file or options.file)
        progress(f"reading {name}")
        model = onnx_file.read_graph(source, name)
        settings = TextSettings(pooling=options.pooling, max_tokens=options.max_tokens)
        # A folder may hold a tokenizer that belongs to another model.
        if options.tokenizer or any(port.name == "input_ids" for port in model.graph.input):
            outputs = [port.name for port in model.graph.output]
            try:
                complete_settings(source, outputs, options.tokenizer, settings)
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                raise ModelError(f"one of its JSON files is malformed: {error!r}") from None
        file = onnx_file.with_weights(source, name, model)

        progress(f"sending {len(file) / 1e6:.3g} MB")
        arguments = [settings.tokenizer, settings.pooling or "mean", not options.no_batches]
        with db.transaction():
            db.execute("SELECT set_config('search_path', %s, true)", schema)
            _send(db, file, options.quiet)
            progress("the server is checking and storing it")
            db.execute(IMPORT, [options.name, *arguments, settings.max_tokens])

    for note in settings.notes:
        print(f"tensor-model: {options.source}: {note}", file=sys.stderr)
    if not options.quiet:
        print(f"imported {options.name}{_summary(settings)}")


def _summary(settings: TextSettings) -> str:
    if settings.tokenizer is None:
        return ""
    pooling = f", pooled by {settings.pooling}" if settings.pooling else ""
    cut = (
        f"texts are cut at {settings.max_tokens} tokens"
        if settings.max_tokens
        else "no text is cut"
    )
    return f"{pooling}; {cut}"


def run(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if options.quiet:
        disable_progress_bars()
    try:
        _import(options)
    except KeyboardInterrupt:
        print("tensor-model: interrupted", file=sys.stderr)
        return 130
    except psycopg.Error as error:
        cause = str(error).strip()
    except (ModelError, OSError) as error:
        cause = f"{options.source}: {error}"
    else:
        return 0
    print(f"tensor-model: {cause}", file=sys.stderr)
    return 1

"""onnx_chunks() covers a text with parts that fit the model, and cuts at the best place."""

import itertools
import random

import pytest

from harness.queries import outcome
from models import zoo
from models.test_text import TOY, with_positions
from models.texts import T5, TEXTS, add_text_model, description_of, random_texts, their_ids
from models.zoo import MINILM


def chunks_of(db, text, overlap=0):
    return db.execute(
        "SELECT * FROM onnx_chunks('m', %s, overlap => %s)", [text, overlap]
    ).fetchall()


def parts_of(db, text, overlap=0):
    return [chunk for _, _, chunk, _ in chunks_of(db, text, overlap)]


@pytest.mark.parametrize("repository", [MINILM, T5])
@pytest.mark.parametrize("overlap", [0, 3, 20])
def test_chunks_cover_the_text_and_fit(db, repository, overlap):
    description, chance = description_of(repository), random.Random(0)
    add_text_model(db, zoo.LOOKUP, description, max_tokens=24)
    parts = random_texts(200) + TEXTS[:-1]
    text = "".join(part + chance.choice(["", " ", ". ", "\n", "\n\n"]) for part in parts)
    numbers, starts, chunks, tokens = zip(*chunks_of(db, text, overlap), strict=True)
    spans = [
        (start - 1, start - 1 + len(chunk)) for start, chunk in zip(starts, chunks, strict=True)
    ]
    assert numbers == tuple(range(len(chunks)))
    assert chunks == tuple(text[start:end] for start, end in spans)
    assert list(tokens) == [len(ids) for ids in their_ids(description, list(chunks))]
    assert max(tokens) == 24
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(a[0] < b[0] <= a[1] < b[1] for a, b in itertools.pairwise(spans))
    repeated = [text[b[0] : a[1]] for a, b in itertools.pairwise(spans)]
    [empty, *others] = their_ids(description, ["", *repeated])
    assert max(map(len, others)) - len(empty) == overlap


# Each letter and mark is one token, and a chunk has room for six.
CUTS = {
    "it fits": ["a.\n\nb. c d"],
    "a paragraph before a sentence": ["a b\n\n", "c. D e f"],
    "a paragraph of Windows": ["a b\r\n \r\n", "c\r\nd e f g"],
    "the last paragraph that fits": ["a\n\nb c d e f\n\n", "g"],
    "a sentence before a line": ["a b! ", "C\nd e f"],
    "a sentence with its quotes": ['"a." ', "B c d"],
    "a sentence before an abbreviation": ["a? ", "B e. f g"],
    "a sentence in small letters": ["a b. ", "c d e f"],
    "no sentence inside a number": ["a 1.5 b c ", "d"],
    "a line before a word": ["a b c\n", "d e f g"],
    "a word": ["a b c d ", "unaffable e"],
    "a sentence of Chinese": ["中文。", "中文中文中"],
    "a word of Chinese": ["中文中文中文", "中文"],
    "a character": ["a-b-c-", "d-e"],
    "no blank chunk": ["\n\na b c d e f ", "g"],
    "white space alone": [" \n\n "],
    "nothing": [],
}


def test_a_chunk_ends_at_the_best_place(db):
    add_text_model(db, zoo.LOOKUP, description_of(MINILM), max_tokens=8)
    assert {name: parts_of(db, "".join(parts)) for name, parts in CUTS.items()} == CUTS


def test_an_overlap_is_whole_words(db):
    add_text_model(db, zoo.LOOKUP, description_of(MINILM), max_tokens=8)
    assert parts_of(db, "a b c d e f g h i j k", 2) == ["a b c d e f ", "e f g h i j ", "i j k"]
    assert parts_of(db, "a b unaffable c d e", 2) == ["a b unaffable c ", "c d e"]
    assert parts_of(db, "a b c d e f unaffable", 4) == ["a b c d e f ", "unaffable"]


@pytest.mark.parametrize(
    ("file", "limit"),
    [
        (with_positions(77), 77),
        (zoo.model(TOY.format("N,12")), 12),
        (zoo.model(TOY.format("N,T")), 512),
    ],
    ids=["found by trial", "fixed", "any length"],
)
def test_without_max_tokens_a_chunk_is_what_the_model_takes(db, file, limit):
    add_text_model(db, file, description_of(MINILM))
    query = """SELECT max(tokens), count(onnx_embed('m', chunk))
        FROM onnx_chunks('m', repeat('a ', 1000))"""
    assert db.execute(query).fetchone() == (limit, -(-1000 // (limit - 2)))


def test_chunks_of_each_row_of_a_table(db):
    add_text_model(db, zoo.LOOKUP, description_of(MINILM), max_tokens=4)
    query = """SELECT string_agg(chunk, '|')
        FROM (VALUES ('a b c', 0), (NULL, 0), ('a b c', 1), ('a b c', 1)) t (body, overlap),
        onnx_chunks('m', body, overlap)"""
    assert outcome(db, query) == [("a b |c|a b |b c|a b |b c",)]
    assert outcome(db, "SELECT onnx_chunks('m', 'a b c')::text") == [
        ('(0,1,"a b ",4)',),
        ("(1,5,c,3)",),
    ]


def test_what_cannot_be_chunked_is_an_error(db):
    add_text_model(db, zoo.LOOKUP, description_of(MINILM), max_tokens=4)
    assert outcome(db, "SELECT onnx_chunks('m', 'a', -1)") == "22023"
    assert outcome(db, "SELECT onnx_chunks('m', 'a', 2)") == "22023"
    # A syllable of Korean is three tokens.
    assert outcome(db, "SELECT onnx_chunks('m', 'a 한')") == "22001"
    db.execute("SET statement_timeout = '200ms'")
    assert outcome(db, "SELECT count(*) FROM onnx_chunks('m', repeat('a ', 10000000))") == "57014"

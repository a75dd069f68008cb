"""Token ids equal those of Hugging Face's tokenizers."""

import json
import sys

import numpy as np
import psycopg
import pytest
from tokenizers import AddedToken, Tokenizer

from harness.queries import outcome, value
from models import zoo
from models.texts import (
    MULTILINGUAL,
    T5,
    TEXTS,
    add_text_model,
    description_of,
    random_texts,
    saved_again,
    their_ids,
)
from models.zoo import MINILM, add, column

CASED = "google-bert/bert-base-cased"
LARGE = pytest.param(MULTILINGUAL, marks=pytest.mark.slow)


def assert_same_ids(db, description, texts, max_tokens=None):
    add_text_model(db, zoo.LOOKUP, description, max_tokens)
    ours = column(db, "SELECT onnx_tokenize('m', t) FROM unnest(%b::text[]) t", texts)
    assert ours[0].dtype == np.int64
    rows = zip(texts, ours, their_ids(description, texts, max_tokens), strict=True)
    assert [ascii(text) for text, ids, wanted in rows if ids.tolist() != wanted] == []


@pytest.mark.parametrize("repository", [MINILM, CASED, T5, LARGE])
def test_token_ids_in_both_versions_of_the_file(db, repository):
    description = description_of(repository)
    assert_same_ids(db, description, TEXTS + random_texts(1000))
    assert_same_ids(db, saved_again(description), TEXTS + random_texts(1000, seed=1))


@pytest.mark.parametrize("repository", [MINILM, T5])
def test_a_text_is_cut_at_max_tokens_and_not_as_the_file_says(db, repository):
    description = description_of(repository)
    description["truncation"] = {
        "max_length": 5,
        "direction": "Left",
        "strategy": "LongestFirst",
        "stride": 0,
    }
    for max_tokens in (None, 9):
        assert_same_ids(db, description, TEXTS + random_texts(100), max_tokens)


@pytest.mark.parametrize("repository", [MINILM, CASED, T5])
@pytest.mark.parametrize("end", [0x3000, pytest.param(sys.maxunicode + 1, marks=pytest.mark.slow)])
def test_every_character(db, repository, end):
    # U+10ED0 is the one punctuation mark of Unicode 17, which tokenizers does not know yet.
    codes = sorted(set(range(1, end)) - {*range(0xD800, 0xE000), 0x10ED0})
    texts = [f"a{chr(code)}b" for code in codes]
    assert_same_ids(db, description_of(repository), texts)


def test_the_options_of_word_piece(db):
    texts = TEXTS + random_texts(200)
    cased = description_of(CASED)
    for option in ("lowercase", "strip_accents", "clean_text", "handle_chinese_chars"):
        cased["normalizer"][option] = option == "lowercase"
        assert_same_ids(db, cased, texts)

    tokenizer = Tokenizer.from_str(json.dumps(description_of(MINILM)))
    tokenizer.add_tokens(["New York", "new", "brûlée", AddedToken("sql", single_word=True)])
    tokenizer.add_special_tokens([AddedToken("👍", lstrip=True, rstrip=True)])
    extended = description_of(MINILM) | {
        "added_tokens": json.loads(tokenizer.to_str())["added_tokens"]
    }
    extended["post_processor"] = {
        "type": "BertProcessing",
        "sep": ["[SEP]", 102],
        "cls": ["[CLS]", 101],
    }
    assert_same_ids(db, extended, texts)
    assert_same_ids(db, saved_again(extended), texts)
    assert_same_ids(db, extended | {"normalizer": None, "post_processor": None}, texts)


def small_unigram():
    description = description_of(T5)
    del description["model"]["vocab"][2000:]
    del description["added_tokens"][3:]
    return description


def metaspace(**options):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"} | options


def replace(content, **pattern):
    return {"type": "Replace", "pattern": pattern, "content": content}


def strip(left, right):
    return {"type": "Strip", "strip_left": left, "strip_right": right}


@pytest.mark.parametrize(
    ("pre_tokenizer", "steps"),
    [
        (metaspace(), [replace(" ", Regex=" {2,}")]),
        (metaspace(), [strip(False, True), replace("▁", Regex=" {2,}")]),
        (metaspace(prepend_scheme="first"), []),
        (metaspace(prepend_scheme="never"), [strip(True, False), {"type": "Lowercase"}]),
        (metaspace(split=False), [replace("the", String="é"), replace("", String="11")]),
    ],
)
def test_the_options_of_unigram(db, pre_tokenizer, steps):
    description = small_unigram() | {"pre_tokenizer": pre_tokenizer}
    description["normalizer"] = {
        "type": "Sequence",
        "normalizers": [description["normalizer"], *steps],
    }
    description["model"]["vocab"].append(["▁a▁b", -1.0])
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    for content, flag in [("<mask>", "lstrip"), ("SQL", "rstrip"), ("ＡＢＣ", "normalized")]:
        next_id = len(description["model"]["vocab"]) + len(description["added_tokens"]) - 3
        description["added_tokens"].append(flags | {"id": next_id, "content": content, flag: True})
    texts = [*TEXTS, "x a b", *random_texts(500)]
    assert_same_ids(db, description, texts)
    assert_same_ids(db, saved_again(description), texts)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": {"type": "BPE"}}, "BPE"),
        ({"model": {"type": "Unigram", "vocab": [], "byte_fallback": True}}, "byte_fallback"),
        ({"normalizer": {"type": "NFKC"}}, "NFKC"),
        ({"normalizer": replace("", Regex="a+")}, "a[+]"),
        ({"pre_tokenizer": {"type": "ByteLevel"}}, "ByteLevel"),
        ({"piece_normalizer": {"type": "PrefixSpace"}}, "PrefixSpace"),
    ],
)
def test_other_kinds_of_tokenizer_are_refused_by_name(db, change, named):
    with pytest.raises(psycopg.NotSupportedError, match=named):
        add(db, "m", zoo.LOOKUP, json.dumps(small_tokenizer() | change))


def test_an_added_tokens_id_is_the_next_free_one(db):
    for description in (small_unigram(), saved_again(small_unigram())):
        first = description["added_tokens"][0]
        description["added_tokens"] += [
            first | {"content": "<b>", "id": 2009},
            first | {"content": "<a>", "id": 2004},
        ]
        assert_same_ids(db, description, ["<a> the <b>"])


def test_a_file_may_have_a_byte_order_mark_and_any_escape(db):
    description = small_tokenizer()
    description["model"]["vocab"] |= {"\0": 5, "👍": 6, "\\": 7}
    for ensure_ascii in (True, False):
        add(db, "m", zoo.LOOKUP, "\ufeff" + json.dumps(description, ensure_ascii=ensure_ascii))
        assert value(db, r"SELECT onnx_tokenize('m', 'é 👍 \')::text") == "[101,4,6,7,102]"


def test_a_file_does_not_end_at_a_nul(db):
    add(db, "m", zoo.LOOKUP, json.dumps(small_tokenizer()))
    db.execute(r"UPDATE onnx_model_store SET tokenizer = tokenizer || '\x0078'::bytea")
    assert outcome(db, "SELECT onnx_tokenize('m', 'a')") == "22P02"


def test_the_longest_of_many_added_tokens_is_found(db):
    description = small_tokenizer()
    description["added_tokens"] = [{"content": f"a{i}"} for i in range(50000)]
    add(db, "m", zoo.LOOKUP, json.dumps(description))
    assert value(db, "SELECT onnx_tokenize('m', 'a7 a49999a4 a')::text") == "[101,12,50004,9,2,102]"


def small_tokenizer():
    description = description_of(MINILM)
    description["model"]["vocab"] = {"[PAD]": 0, "[UNK]": 1, "a": 2, "##a": 3, "é": 4}
    description["normalizer"]["strip_accents"] = False
    return description


def variants(node):
    """The document with each of its parts in turn replaced by something else."""
    yield from [None, -1, 2**31 - 1, 1e99, "", "x", True, [], {}, [[]]]
    if isinstance(node, dict):
        yield from ({**node, key: part} for key in node for part in variants(node[key]))
    elif isinstance(node, list) and node:
        yield from ([part, *node[1:]] for part in variants(node[0]))


def tiny_unigram():
    description = saved_again(small_unigram())
    del description["model"]["vocab"][5:]
    return description | {"normalizer": replace(" ", Regex=" {2,}")}


@pytest.mark.parametrize("make", [small_tokenizer, tiny_unigram])
def test_a_malformed_tokenizer_is_an_error(db, make):
    sqlstates = set()
    for text in ["{", "[1,]", '"\\ud800"', "[" * 9999, *map(json.dumps, variants(make()))]:
        try:
            add(db, "m", zoo.LOOKUP, text)
            db.execute("SELECT onnx_tokenize('m', 'aa é [PAD] x')")
        except psycopg.DatabaseError as error:
            sqlstates.add(error.sqlstate)
    assert sqlstates == {"22P02", "22P03", "0A000"}


def test_a_database_in_another_encoding(server):
    server.psql("-c", "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    labels = zoo.model("""g (int64[N] i) => (string[N] y) <string[3] w = {"a", "é", "白"}>
        { y = Gather(w, i) }""")
    with server.connect("latin") as db:
        db.execute("CREATE EXTENSION tensor_onnx CASCADE")
        add(db, "m", labels, json.dumps(small_tokenizer()))
        assert value(db, "SELECT onnx_tokenize('m', 'É aa')::text") == "[101,4,2,3,102]"
        query = "SELECT onnx_label('m', x) FROM unnest('{0,1,0,1,2}'::tensor[]) x"
        assert column(db, f"{query} LIMIT 4") == ["a", "é", "a", "é"]
        assert outcome(db, query) == "22P05"
        add(db, "m", labels, json.dumps(small_unigram()))
        ids = value(db, "SELECT onnx_tokenize('m', 'Déjà vu')::text")
        assert [json.loads(ids)] == their_ids(small_unigram(), ["Déjà vu"])
        add_text_model(db, labels, small_tokenizer(), max_tokens=4)
        chunks = db.execute("SELECT start, chunk FROM onnx_chunks('m', 'é É a é')").fetchall()
        assert chunks == [(1, "é É "), (5, "a é")]
    server.drop_database("latin")


@pytest.mark.parametrize("make", [small_tokenizer, small_unigram])
def test_tokenizing_stops_at_a_timeout(db, make):
    add(db, "m", zoo.LOOKUP, json.dumps(make()))
    db.execute("CREATE TABLE t AS SELECT repeat(repeat('é', 1000), 30000) AS body")
    db.execute("SET statement_timeout = '200ms'")
    assert outcome(db, "SELECT onnx_tokenize('m', body) FROM t") == "57014"

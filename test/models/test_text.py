"""Token ids equal those of Hugging Face's tokenizers, and embeddings those of onnxruntime."""

import json
import random
import sys

import numpy as np
import onnxruntime
import psycopg
import pytest
from numpy.testing import assert_allclose
from tokenizers import AddedToken, Tokenizer

from harness.queries import outcome, value
from models import zoo
from models.zoo import MINILM, add, column, stat

CASED = "google-bert/bert-base-cased"
TEXTS = [
    "",
    " \t\n",
    "How do I reset my password?",
    "Crème brûlée à São Paulo, cre\u0300me; İstanbul ΟΔΟΣ Straße ǅ ẞ ﬁne",
    "東京タワーは333メートル。한국어 텍스트 𠀀豈 ภาษาไทย हिन्दी العَرَبِيَّة",
    "I ❤️ SQL 👍🏽 👨‍👩‍👧 🇩🇪 ok",
    "bell\x07 del\x7f zero\u200bwidth soft\xadhyphen \ufffd nel\x85x v\x0bt\u2028line\xa0nb \ue000",
    "$1,000.50 + 3^2 = `x` — “quoted” ¿qué? a_b don't",
    "[CLS] a[MASK]b [mask] [SEP][UNK] [PAD",
    "a" * 100 + " " + "a" * 101 + " unaffable☃x",
    "The quick brown fox jumps over the lazy dog. " * 300,
]
# Hands each token's id and position to the pooling.
TOY = """g (int32[{0}] input_ids, int64[{0}] attention_mask, int64[{0}] position_ids)
    => (float[{0},2] y) <int64[1] last = {{2}}> {{
    a = Cast<to = 1>(input_ids) b = Cast<to = 1>(position_ids)
    c = Unsqueeze(a, last) d = Unsqueeze(b, last) y = Concat<axis = 2>(c, d) }}"""


def description_of(repository):
    return json.loads(zoo.download(repository, "tokenizer.json"))


def their_ids(description, texts, length=None):
    """A tokenizer that sets no length is cut to 512."""
    truncation = description["truncation"] or description_of(MINILM)["truncation"] | {
        "max_length": 512
    }
    truncation = truncation | {"max_length": length or truncation["max_length"]}
    tokenizer = Tokenizer.from_str(json.dumps(description | {"truncation": truncation})).compile()
    return [list(encoding.ids) for encoding in tokenizer.encode_batch(texts, padding=None)]


def assert_same_ids(db, description, texts):
    add(db, "m", zoo.LOOKUP, json.dumps(description))
    ours = column(db, "SELECT onnx_tokenize('m', t) FROM unnest(%b::text[]) t", texts)
    assert ours[0].dtype == np.int64
    rows = zip(texts, ours, their_ids(description, texts), strict=True)
    assert [ascii(text) for text, ids, wanted in rows if ids.tolist() != wanted] == []


def random_texts(count):
    chance = random.Random(0)
    parts = [*"".join(TEXTS[:9]), *" ".join(TEXTS[:9]).split(), *" " * 100, "SQL", "new york"]
    return ["".join(chance.choices(parts, k=chance.randrange(30))) for _ in range(count)]


@pytest.mark.parametrize("repository", [MINILM, CASED])
def test_token_ids(db, repository):
    assert_same_ids(db, description_of(repository), TEXTS + random_texts(1000))


@pytest.mark.parametrize("repository", [MINILM, CASED])
@pytest.mark.parametrize("end", [0x3000, pytest.param(sys.maxunicode + 1, marks=pytest.mark.slow)])
def test_every_character(db, repository, end):
    # U+10ED0 is the one punctuation mark of Unicode 17, which tokenizers does not know yet.
    codes = sorted(set(range(1, end)) - {*range(0xD800, 0xE000), 0x10ED0})
    texts = [f"a{chr(code)}b" for code in codes]
    assert_same_ids(db, description_of(repository), texts)


def test_the_options_of_a_tokenizer(db):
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
    extended["truncation"] |= {"max_length": 9, "direction": "Left"}
    assert_same_ids(db, extended | {"normalizer": None, "post_processor": None}, texts)


@pytest.mark.parametrize(
    ("part", "kind"),
    [
        ("model", "BPE"),
        ("model", "Unigram"),
        ("normalizer", "NFKC"),
        ("pre_tokenizer", "ByteLevel"),
    ],
)
def test_other_kinds_of_tokenizer_are_refused_by_name(db, part, kind):
    with pytest.raises(psycopg.NotSupportedError, match=kind):
        add(db, "m", zoo.LOOKUP, json.dumps(small_tokenizer() | {part: {"type": kind}}))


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


def test_a_malformed_tokenizer_is_an_error(db):
    sqlstates = set()
    for text in ["{", *map(json.dumps, variants(small_tokenizer()))]:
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
    server.drop_database("latin")


def test_tokenizing_stops_at_a_timeout(db):
    add(db, "m", zoo.LOOKUP, json.dumps(small_tokenizer()))
    db.execute("CREATE TABLE t AS SELECT repeat(repeat('é', 1000), 30000) AS body")
    db.execute("SET statement_timeout = '200ms'")
    assert outcome(db, "SELECT onnx_tokenize('m', body) FROM t") == "57014"


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(("shape", "length"), [("N,T", 128), ("N,12", 12), ("1,T", 128)])
@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_pooling_ignores_padding(db, pooling, shape, length):
    description, texts = description_of(MINILM), TEXTS + random_texts(300)
    add(db, "m", zoo.model(TOY.format(shape)), json.dumps(description), pooling)
    ids = [row if pooling == "mean" else row[:1] for row in their_ids(description, texts, length)]
    wanted = [unit([np.mean(row), np.mean(range(len(row)))]) for row in ids]
    ours = column(db, "SELECT onnx_embed('m', t) FROM unnest(%s::text[]) t", texts)
    assert_allclose(ours, wanted, rtol=1e-6)
    assert (stat(db, "runs") < len(texts) / 2) == (shape != "1,T")


def test_minilm_equals_onnxruntime_on_each_text_alone(db):
    session = onnxruntime.InferenceSession(zoo.download(MINILM, "onnx/model.onnx"))
    texts = TEXTS + [f"{i} " + "word " * (20 + i % 3) for i in range(40)]

    def embed(row):
        ids = np.array([row])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return unit(session.run(None, inputs)[0][0].mean(axis=0))

    zoo.add_minilm(db)
    ours = column(db, "SELECT onnx_embed('minilm', t) FROM unnest(%s::text[]) t", texts)
    assert ours[0].dtype == np.float32
    assert_allclose(ours, list(map(embed, their_ids(description_of(MINILM), texts))), atol=2e-6)
    assert stat(db, "runs") < 30

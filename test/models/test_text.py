"""Embeddings and scores: pooling, limits on tokens, and the choice of output."""

import numpy as np
import onnxruntime
import psycopg
import pytest
from numpy.testing import assert_allclose

from harness.queries import outcome, value
from models import zoo
from models.texts import (
    T5,
    TEXTS,
    add_text_model,
    description_of,
    random_texts,
    saved_again,
    their_encodings,
    their_ids,
)
from models.zoo import MINILM, column, stat

EMBED = "SELECT onnx_embed('m', t) FROM unnest(%s::text[]) t"
SCORE = "SELECT onnx_score('m', a, b) FROM unnest(%s::text[], %s::text[]) pairs (a, b)"
# Hands each token's id and position to the pooling.
TOY = """g (int32[{0}] input_ids, int64[{0}] attention_mask, int64[{0}] position_ids)
    => (float[{0},2] y) <int64[1] last = {{2}}> {{
    a = Cast<to = 1>(input_ids) b = Cast<to = 1>(position_ids)
    c = Unsqueeze(a, last) d = Unsqueeze(b, last) y = Concat<axis = 2>(c, d) }}"""


# The sum of (id + 100000 * type) * (position + 1), which changes with any token or its place.
CROSS_ENCODER = zoo.model("""
    g (int64[N,T] input_ids, int64[N,T] attention_mask, int64[N,T] token_type_ids)
    => (double[N,1] logits) <int64[1] last = {1}, int64 axis = {1}, int64 large = {100000}> {
    types = Mul(token_type_ids, large) tokens = Add(input_ids, types)
    places = CumSum(attention_mask, axis) weights = Mul(places, attention_mask)
    terms = Mul(tokens, weights) floats = Cast<to = 11>(terms)
    logits = ReduceSum(floats, last) }""")


def with_positions(count):
    """Like BERT, it has a table of positions, and does not declare how long that is."""
    return zoo.model(f"""g (int64[N,T] input_ids, int64[N,T] position_ids) => (float[N,T,2] y)
        <float[{count},2] table = {{{",".join(["1"] * 2 * count)}}}>
        {{ y = Gather(table, position_ids) }}""")


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(("shape", "length"), [("N,T", 128), ("N,12", 12), ("1,T", 128)])
@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_pooling_ignores_padding(db, pooling, shape, length):
    description, texts = description_of(MINILM), TEXTS + random_texts(300)
    add_text_model(db, zoo.model(TOY.format(shape)), description, length, pooling)
    ids = [row if pooling == "mean" else row[:1] for row in their_ids(description, texts, length)]
    wanted = [unit([np.mean(row), np.mean(range(len(row)))]) for row in ids]
    ours = column(db, EMBED, texts)
    assert_allclose(ours, wanted, rtol=1e-6)
    assert (stat(db, "runs") < len(texts) / 2) == (shape != "1,T")


def test_a_model_that_ignores_its_mask_gives_the_same_in_a_batch(db):
    file = zoo.model("""g (int64[N,T] input_ids, int64[N,T] attention_mask) => (float[N,1] logits)
        <int64[1] last = {1}> { x = Cast<to = 1>(input_ids) logits = ReduceMean(x, last) }""")
    add_text_model(db, file, description_of(MINILM))
    words = [40, 41, 41, 41] * 8
    firsts = [f"{'a ' * (count - 1)}{chr(ord('a') + i // 4)}" for i, count in enumerate(words)]
    seconds = [chr(ord("a") + i % 4) for i in range(len(words))]
    # The letters' ids count up from 1037, and the special tokens are 101, 102 and 102.
    wanted = [(1037 * (n + 1) + i // 4 + i % 4 + 305) / (n + 4) for i, n in enumerate(words)]
    assert_allclose(column(db, SCORE, firsts, seconds), wanted, rtol=1e-6)
    assert stat(db, "runs") < len(words) / 2


def test_without_max_tokens_no_text_is_cut(db):
    description = description_of(MINILM)
    add_text_model(db, zoo.model(TOY.format("N,T")), description)
    [ids] = their_ids(description, TEXTS[-1:])
    assert len(ids) == 3002
    assert_allclose(column(db, EMBED, TEXTS[-1:]), [unit([np.mean(ids), 1500.5])], rtol=1e-6)


@pytest.mark.parametrize("max_tokens", [None, 200])
@pytest.mark.parametrize(
    ("file", "limit"),
    [(with_positions(64), 64), (with_positions(77), 77), (zoo.model(TOY.format("N,12")), 12)],
    ids=["power of two", "other", "fixed"],
)
def test_a_text_that_is_too_long_for_the_model_is_an_error(db, file, limit, max_tokens):
    add_text_model(db, file, description_of(MINILM), max_tokens)
    for words in (150, limit - 1):
        with pytest.raises(psycopg.errors.StringDataRightTruncation) as raised:
            column(db, EMBED, ["a", "b", "c " * words, "d"])
        assert (
            raised.value.diag.message_detail
            == f"It has {words + 2} tokens, and the model takes {limit}."
        )
        assert f"max_tokens => {limit}" in raised.value.diag.message_hint
    assert len(column(db, EMBED, ["c " * (limit - 2)])) == 1


def test_another_failure_is_not_blamed_on_the_length(db):
    few_words = zoo.model(f"""g (int64[N,T] ids) => (float[N,T,2] y)
        <float[200,2] table = {{{",".join(["1"] * 400)}}}> {{ y = Gather(table, ids) }}""")
    add_text_model(db, few_words, description_of(MINILM))
    assert outcome(db, "SELECT onnx_embed('m', repeat('word ', 50))") == "22000"


def test_max_tokens_must_leave_room_for_the_special_tokens(db):
    add_text_model(db, CROSS_ENCODER, description_of(MINILM), max_tokens=2)
    assert value(db, "SELECT onnx_tokenize('m', 'a')::text") == "[101,102]"
    assert outcome(db, "SELECT onnx_score('m', 'a', 'b')") == "22023"


def test_a_models_own_sentence_embedding_is_used(db):
    file = zoo.model("""g (int64[N,T] ids)
        => (float[N,T,1] token_embeddings, float[N,2] sentence_embedding)
        <int64[1] last = {2}, int64[2] ends = {1, -2}> {
        x = Cast<to = 1>(ids) token_embeddings = Unsqueeze(x, last)
        sentence_embedding = Gather<axis = 1>(x, ends) }""")
    add_text_model(db, file, description_of(MINILM))
    assert_allclose(column(db, EMBED, ["a b c"]), [unit([1037, 1039])], rtol=1e-6)


def test_each_kind_of_model_is_refused_by_the_other_function(db):
    classifier = zoo.model(
        "g (int64[N,3] ids) => (float[N,3] logits) { logits = Cast<to = 1>(ids) }"
    )
    for file in (CROSS_ENCODER, classifier):
        add_text_model(db, file, description_of(MINILM))
        with pytest.raises(psycopg.errors.InvalidParameterValue, match="onnx_score"):
            column(db, EMBED, ["a", "b", "c"])
    add_text_model(db, zoo.model(TOY.format("N,T")), description_of(MINILM))
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="onnx_embed"):
        column(db, SCORE, ["a", "b"], ["c", "d"])


def processor(kind):
    return {"post_processor": {"type": kind, "sep": ["[SEP]", 102], "cls": ["[CLS]", 101]}}


PAIR_TOKENIZERS = {
    "template": lambda: description_of(MINILM),
    "version 2": lambda: saved_again(description_of(MINILM)),
    "unigram": lambda: description_of(T5),
    "bert": lambda: description_of(MINILM) | processor("BertProcessing"),
    "roberta": lambda: description_of(MINILM) | processor("RobertaProcessing"),
}


@pytest.mark.parametrize("kind", PAIR_TOKENIZERS)
def test_a_pair_is_joined_and_cut_as_tokenizers_does_it(db, kind):
    description = PAIR_TOKENIZERS[kind]()
    firsts, seconds = random_texts(300), random_texts(300, seed=1)
    for max_tokens in (None, 16, 17):
        add_text_model(db, CROSS_ENCODER, description, max_tokens)
        encodings = their_encodings(
            description, list(zip(firsts, seconds, strict=True)), max_tokens
        )
        wanted = [
            (np.array(e.ids) + 100000 * np.array(e.type_ids, int)) @ np.arange(1, len(e) + 1)
            for e in encodings
        ]
        runs = stat(db, "runs")
        assert column(db, SCORE, firsts, seconds) == wanted
        assert stat(db, "runs") - runs < 150


def test_scores_of_null_and_of_repeated_pairs(db):
    add_text_model(db, CROSS_ENCODER, description_of(MINILM))
    one, other = (value(db, f"SELECT onnx_score('m', 'a', '{text}')") for text in "bc")
    seconds = ["b", "b", None, "c", "c", "b"] * 400
    wanted = [one, one, None, other, other, one] * 400
    assert column(db, SCORE, ["a"] * len(seconds), seconds) == wanted


@pytest.mark.slow
def test_minilm_equals_onnxruntime_on_each_text_alone(db):
    session = onnxruntime.InferenceSession(zoo.download(MINILM, "onnx/model.onnx"))
    texts = TEXTS + [f"{i} " + "word " * (20 + i % 3) for i in range(40)]

    def embed(row):
        ids = np.array([row])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return unit(session.run(None, inputs)[0][0].mean(axis=0))

    description = description_of(MINILM)
    add_text_model(db, zoo.download(MINILM, "onnx/model.onnx"), description, max_tokens=128)
    ours = column(db, EMBED, texts)
    assert ours[0].dtype == np.float32
    assert_allclose(ours, list(map(embed, their_ids(description, texts, 128))), atol=2e-6)
    assert stat(db, "runs") < 35

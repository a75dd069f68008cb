"""Texts in many scripts, and Hugging Face's tokenizers as the oracle for their ids."""

import json
import random

from tokenizers import Tokenizer, Truncation

from models import zoo

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A Unigram tokenizer with an eighth of that one's vocabulary.
T5 = "google-t5/t5-small"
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
    "Съешь ещё этих булок. שָׁלוֹם עולם، گلِ سرخ; Tiếng Việt, Tie\u0302\u0301ng বাংলা தமிழ் ქართული አማርኛ",
    "ｶﾞｷﾞ ＡＢＣ ① ㍿ x² ½ ™ ﷺ "
    "\u1112\u1161\u11ab ª\u0301 \r\n ▁ ▁▁a  b </s> <s>x<mask> <unk> ...... 1111",
    "a" * 100 + " " + "a" * 101 + " unaffable☃x",
    "The quick brown fox jumps over the lazy dog. " * 300,
]


def description_of(repository):
    return json.loads(zoo.download(repository, "tokenizer.json"))


def saved_again(description):
    """As tokenizers 1.0 saves it."""
    saved = json.loads(Tokenizer.from_str(json.dumps(description)).to_str())
    assert saved["version"] == "2.0"
    return saved


def their_encodings(description, texts, max_tokens=None):
    tokenizer = Tokenizer.from_str(json.dumps(description)).compile()
    truncation = Truncation(max_length=max_tokens) if max_tokens else None
    return tokenizer.encode_batch(texts, padding=None, truncation=truncation)


def their_ids(description, texts, max_tokens=None):
    return [list(encoding.ids) for encoding in their_encodings(description, texts, max_tokens)]


def random_texts(count, seed=0):
    chance = random.Random(seed)
    parts = [*"".join(TEXTS[:-2]), *" ".join(TEXTS[:-2]).split(), *" " * 100, "SQL", "new york"]
    return ["".join(chance.choices(parts, k=chance.randrange(30))) for _ in range(count)]


def add_text_model(db, file, description, max_tokens=None, pooling="mean", name="m"):
    text = description if isinstance(description, str) else json.dumps(description)
    query = "SELECT onnx_import(%s, %b, %s, %s, max_tokens => %s)"
    db.execute(query, [name, file, text, pooling, max_tokens])

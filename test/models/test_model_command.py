"""tensor-model import, from files, folders and Hugging Face."""

import json
import signal

import pytest

import onnx
from harness.queries import value
from models import zoo
from models.test_text import CROSS_ENCODER, TOY
from models.test_tokenizers import metaspace, small_tokenizer, small_unigram
from tensor_client.model import command, onnx_file, sources

SETTINGS = "SELECT has_tokenizer, pooling, max_tokens FROM onnx_models"
WHOLE = zoo.model("""g (int64[N,T] input_ids) => (float[N,T] sentence_embedding)
    { sentence_embedding = Cast<to = 1>(input_ids) }""")


@pytest.fixture
def importer(db, capsys, tmp_path, monkeypatch):
    """Imports the model `m`, from a scratch directory. Gives all that the command printed."""
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)

    def run(*arguments, status=0):
        result = command.run(["import", "m", *arguments, "-d", db.info.dsn])
        printed = "".join(capsys.readouterr())
        assert result == status, printed
        assert status == 0 or value(db, "SELECT count(*) FROM onnx_models") == 0
        return printed

    yield run
    signal.signal(signal.SIGTERM, handler)


def write(top, files):
    for name, content in files.items():
        if content is not None:
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_bytes(
                content if isinstance(content, bytes) else json.dumps(content).encode()
            )


def modules(*kinds):
    return [
        {"path": f"{i}_{kind}" if i else "", "type": f"sentence_transformers.models.{kind}"}
        for i, kind in enumerate(kinds)
    ]


def pooling(**config):
    return {"1_Pooling/config.json": {"pooling_mode_mean_tokens": False} | config}


def sentence_model():
    return pooling(pooling_mode_cls_token=True) | {
        "onnx/model.onnx": zoo.model(TOY.format("N,T")),
        "tokenizer.json": small_tokenizer(),
        "modules.json": modules("Transformer", "Pooling", "Normalize"),
        "sentence_bert_config.json": {"max_seq_length": 77},
        "tokenizer_config.json": {"model_max_length": 512},
        "config.json": {"max_position_embeddings": 300},
    }


def save_with_external_data(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    model = onnx.load_from_string(zoo.weighty(1, 7))
    onnx.save(model, path, save_as_external_data=True, location="net.onnx.data")
    assert path.stat().st_size < 1000


def test_a_file_takes_its_external_data_and_not_a_tokenizer_beside_it(
    db, importer, tmp_path, monkeypatch
):
    monkeypatch.setattr(command, "PIECE_BYTES", 100_000)
    save_with_external_data(tmp_path / "net.onnx")
    write(tmp_path, {"tokenizer.json": small_tokenizer()})
    printed = importer("net.onnx")
    assert "sending 1.05 MB" in printed and printed.startswith("imported m\n")
    assert value(db, "SELECT onnx_predict('m', '[5]')::text") == "float32:[7.0]"
    assert db.execute(SETTINGS).fetchone() == (False, "mean", None)
    assert importer("net.onnx", "--quiet", "--no-batches") == ""
    assert value(db, "SELECT batchable FROM onnx_models") is False


def test_external_data_that_is_missing_or_elsewhere_is_refused(importer, tmp_path):
    save_with_external_data(tmp_path / "a/net.onnx")
    (tmp_path / "a/net.onnx.data").rename(tmp_path / "net.onnx.data")
    assert "net.onnx.data" in importer("a", status=1)
    model = onnx.load(tmp_path / "a/net.onnx", load_external_data=False)
    model.graph.initializer[0].external_data[0].value = "../net.onnx.data"
    write(tmp_path, {"a/net.onnx": model.SerializeToString()})
    assert "could not read the weights" in importer("a", status=1)


def test_external_data_comes_through_the_links_of_the_hubs_cache(
    db, importer, tmp_path, monkeypatch
):
    save_with_external_data(tmp_path / "blobs/net.onnx")

    def download(repository, name, revision):
        link = tmp_path / name.replace("/", "-")
        link.symlink_to(tmp_path / "blobs" / name.removeprefix("onnx/"))
        return link

    names = ["onnx/net.onnx", "onnx/net.onnx.data"]
    monkeypatch.setattr(sources.huggingface_hub, "list_repo_files", lambda *_, **__: names)
    monkeypatch.setattr(sources.huggingface_hub, "hf_hub_download", download)
    importer("owner/net")
    assert value(db, "SELECT onnx_predict('m', '[5]')::text") == "float32:[7.0]"


@pytest.mark.parametrize(
    ("change", "arguments", "settings", "said"),
    [
        ({}, ["."], ("cls", 77), "imported m, pooled by cls; texts are cut at 77 tokens"),
        ({}, ["onnx/model.onnx"], ("cls", 77), "cls"),
        ({}, [".", "--pooling", "mean", "--max-tokens", "9"], ("mean", 9), "9 tokens"),
        (pooling(pooling_mode="mean"), ["."], ("mean", 77), "mean"),
        ({"sentence_bert_config.json": None}, ["."], ("cls", 300), "300 tokens"),
        (
            {
                "sentence_bert_config.json": None,
                "tokenizer_config.json": {"model_max_length": 1e30},
            },
            ["."],
            ("cls", None),
            "no text is cut",
        ),
        ({"modules.json": None}, ["."], ("mean", 77), "give --pooling"),
        ({"modules.json": None, "onnx/model.onnx": CROSS_ENCODER}, ["."], ("mean", 77), "m; texts"),
        (
            {"modules.json": modules("Transformer", "Pooling", "Dense"), "onnx/model.onnx": WHOLE},
            ["."],
            ("mean", 77),
            "m; texts",
        ),
        (
            {"config_sentence_transformers.json": {"prompts": {"query": "q: "}}},
            ["."],
            ("cls", 77),
            "'q: '",
        ),
    ],
)
def test_settings_come_from_the_files(db, importer, tmp_path, change, arguments, settings, said):
    write(tmp_path, sentence_model() | change)
    assert said in importer(*arguments)
    assert db.execute(SETTINGS).fetchone() == (True, *settings)


def test_a_text_is_stripped_as_sentence_transformers_does(db, importer, tmp_path):
    tokenizer = small_unigram() | {"pre_tokenizer": metaspace()}
    write(tmp_path, sentence_model() | {"tokenizer.json": tokenizer})
    importer(".")
    assert value(db, "SELECT onnx_tokenize('m', '  the end ') = onnx_tokenize('m', 'the end')")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (pooling(pooling_mode_max_tokens=True), "pools by max_tokens"),
        (pooling(pooling_mode="lasttoken"), "pools by lasttoken"),
        (pooling(pooling_mode_cls_token=True, pooling_mode_mean_tokens=True), "mean and cls,"),
        (pooling(pooling_mode_cls_token=True, include_prompt=False), "prompt"),
        ({"1_Pooling/config.json": None}, "give --pooling"),
        ({"modules.json": modules("Transformer", "Pooling", "Dense", "Normalize")}, "Dense"),
        ({"modules.json": [{"path": "", "type": "custom.Transformer"}]}, "custom.Transformer"),
        ({"modules.json": [{}]}, "malformed"),
        ({"modules.json": b"["}, "modules.json is not JSON"),
        ({"tokenizer_config.json": {"do_lower_case": False}}, "do_lower_case"),
        ({"tokenizer_config.json": {"truncation_side": "left"}}, "at its start"),
        ({"tokenizer.json": {"model": {"type": "BPE"}}}, "BPE is not supported"),
        ({"onnx/model.onnx": None}, 'SentenceTransformer as M; M(".", backend="onnx")'),
        (
            {
                "onnx/model.onnx": None,
                "config.json": {"architectures": ["BertForSequenceClassification"]},
            },
            "import CrossEncoder",
        ),
        ({"onnx/model.onnx": None, "tokenizer.json": None}, "torch.onnx.export"),
        ({"onnx/model.onnx": None, "a.onnx": WHOLE, "b.onnx": WHOLE}, "--file: a.onnx, b.onnx"),
        ({"onnx/model.onnx": b"version https://git-lfs"}, "not an ONNX file"),
    ],
)
def test_a_model_that_would_not_embed_as_it_should_is_refused(importer, tmp_path, change, said):
    write(tmp_path, sentence_model() | change)
    assert said in importer(".", status=1)


def test_other_refusals_name_their_cause(db, importer, tmp_path, monkeypatch):
    assert "no such file" in importer("models/absent.onnx", status=1)
    save_with_external_data(tmp_path / "net.onnx")
    assert "--file: net.onnx" in importer(".", "--file", "other.onnx", status=1)
    monkeypatch.setattr(onnx_file, "MAX_BYTES", 5000)
    assert "it has 1 MB" in importer("net.onnx", status=1)
    db.execute("DROP EXTENSION tensor_onnx; CREATE VIEW onnx_models AS SELECT WHERE false")
    assert "CREATE EXTENSION tensor_onnx" in importer("net.onnx", status=1)


@pytest.mark.slow
def test_a_model_on_hugging_face(db, importer):
    importer(zoo.MINILM)
    assert db.execute(SETTINGS).fetchone() == (True, "mean", 512)
    assert value(db, "SELECT shape(onnx_embed('m', repeat('long ', 1000)))") == [384]

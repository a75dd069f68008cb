"""A text model's settings, from the files of sentence-transformers and of transformers.

A model is refused if sentence-transformers would do something to its texts or its output that
tensor_onnx does not.
"""

import json
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tensor_client.model.sources import ModelError, Source, read_json

POOLINGS = {"mean_tokens": "mean", "cls_token": "cls"}
# transformers writes 1e30 for a length that it does not know.
MAX_LENGTH = 1 << 24
EXPORT_WHOLE_MODEL = (
    "Export the whole model, with its result as the output sentence_embedding, as "
    "`optimum-cli export onnx --library-name sentence_transformers` does."
)


@dataclass
class TextSettings:
    """The arguments of onnx_import(). What is None is still to be found, or does not apply."""

    tokenizer: str | None = None
    pooling: str | None = None
    max_tokens: int | None = None
    notes: list[str] = field(default_factory=list)


def _kind(module: dict[str, Any]) -> str:
    """The class of one of sentence-transformers' own modules, or the full name of another."""
    name: str = module["type"]
    return name.rpartition(".")[2] if name.startswith("sentence_transformers.") else name


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    if modes := config.get("pooling_mode"):
        return [modes] if isinstance(modes, str) else list(modes)
    flags = {"pooling_mode_mean_tokens": True} | config
    prefix = "pooling_mode_"
    names = [key.removeprefix(prefix) for key, on in flags.items() if key.startswith(prefix) and on]
    return [POOLINGS.get(name, name) for name in names]


def _read_pooling(source: Source, modules: list[Any], settings: TextSettings) -> None:
    kinds = [_kind(module) for module in modules]
    if kinds[1:] not in (["Pooling"], ["Pooling", "Normalize"]):
        raise ModelError(
            f"its modules are {', '.join(kinds)}, and only Pooling and Normalize can follow "
            f"the ONNX file. {EXPORT_WHOLE_MODEL}"
        )
    if settings.pooling is not None:
        return
    name = posixpath.join(modules[1]["path"], "config.json")
    if not source.has(name):
        raise ModelError(f"{name} is missing; give --pooling")
    modes = _pooling_modes(source.read_json(name))
    if modes not in (["mean"], ["cls"]):
        raise ModelError(
            f"it pools by {' and '.join(modes)}, and only mean and cls are supported. "
            + EXPORT_WHOLE_MODEL
        )
    settings.pooling = modes[0]


def _check_prompts(source: Source, modules: list[Any], settings: TextSettings) -> None:
    prompts = source.read_json("config_sentence_transformers.json").get("prompts") or {}
    prompts = {name: prompt for name, prompt in prompts.items() if prompt}
    for module in modules:
        config = source.read_json(posixpath.join(module["path"], "config.json"))
        if _kind(module) == "Pooling" and not config.get("include_prompt", True):
            raise ModelError(
                "it leaves a prompt's tokens out of its pooling, which is not supported"
            )
    for name, prompt in prompts.items():
        settings.notes.append(f"for its prompt {name}, start each text with {prompt!r}")


def _normalizer_steps(normalizer: Any) -> list[Any]:
    if normalizer is None:
        return []
    return list(normalizer["normalizers"]) if normalizer["type"] == "Sequence" else [normalizer]


def _check_case(tokenizer: Any, sentence_config: Any, tokenizer_config: Any) -> None:
    """Both libraries have a do_lower_case that overrides the tokenizer's file."""
    steps = _normalizer_steps(tokenizer.get("normalizer"))
    lowercases = any(step["type"] == "Lowercase" or step.get("lowercase") for step in steps)
    is_bert = [step["type"] for step in steps] == ["BertNormalizer"]
    if (sentence_config.get("do_lower_case") and not lowercases) or (
        is_bert and tokenizer_config.get("do_lower_case", lowercases) != lowercases
    ):
        raise ModelError(
            "its do_lower_case disagrees with the normalizer in its tokenizer.json; "
            "give a tokenizer.json that is right with --tokenizer"
        )


def _stripping(tokenizer: Any) -> Any:
    """sentence-transformers strips each text. To Metaspace, a space at the end is a token."""
    if (tokenizer.get("pre_tokenizer") or {}).get("type") == "BertPreTokenizer":
        return tokenizer
    strip = {"type": "Strip", "strip_left": True, "strip_right": True}
    steps = [strip, *_normalizer_steps(tokenizer.get("normalizer"))]
    return tokenizer | {"normalizer": {"type": "Sequence", "normalizers": steps}}


def _max_tokens(sentence_config: Any, tokenizer_config: Any, model_config: Any) -> int | None:
    if length := sentence_config.get("max_seq_length"):
        return int(length)
    length = tokenizer_config.get("model_max_length") or MAX_LENGTH
    # A table of positions alone is no guide: RoBERTa's is two longer than its texts.
    if length >= MAX_LENGTH:
        return None
    return int(min(length, model_config.get("max_position_embeddings") or length))


def complete_settings(
    source: Source, outputs: list[str], tokenizer_path: Path | None, settings: TextSettings
) -> None:
    """Fills in what the user has not given. `outputs` are the names of the model's."""
    modules = source.read_json("modules.json") or []
    folder = modules[0]["path"] if modules else ""

    def config(name: str) -> Any:
        return source.read_json(posixpath.join(folder, name))

    sentence_config = config("sentence_bert_config.json")
    tokenizer_config = config("tokenizer_config.json")
    tokenizer = read_json(tokenizer_path) if tokenizer_path else config("tokenizer.json")
    if not tokenizer:
        settings.notes.append("it has no tokenizer.json, so it takes ids and not text")
        return
    if modules and _kind(modules[0]) != "Transformer":
        raise ModelError(
            f"its first module is {_kind(modules[0])}, and only Transformer is supported"
        )
    if tokenizer_path is None:
        _check_case(tokenizer, sentence_config, tokenizer_config)

    is_scorer = outputs == ["logits"] and len(modules) <= 1
    if modules and not is_scorer:
        _check_prompts(source, modules, settings)
        tokenizer = _stripping(tokenizer)
    if not is_scorer and "sentence_embedding" not in outputs:
        if modules:
            _read_pooling(source, modules, settings)
        elif settings.pooling is None:
            settings.pooling = "mean"
            settings.notes.append("nothing says how it pools; if not by the mean, give --pooling")

    if settings.max_tokens is None:
        settings.max_tokens = _max_tokens(sentence_config, tokenizer_config, config("config.json"))
    side = (tokenizer.get("truncation") or {}).get("direction", "right")
    if tokenizer_config.get("truncation_side", side).lower() == "left":
        raise ModelError("it cuts a long text at its start, which is not supported")
    # In ASCII, it can be sent to a database of any encoding.
    settings.tokenizer = json.dumps(tokenizer, separators=(",", ":"))

"""Where a model's files come from: a folder, or a repository on Hugging Face."""

import json
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import RepositoryNotFoundError


class ModelError(Exception):
    """What is wrong with a model, for its user."""


class Source(ABC):
    """Files, named by their paths from the top, with slashes."""

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def onnx_files(self) -> list[str]: ...

    @abstractmethod
    def path(self, name: str) -> Path:
        """Where the file is on this machine."""

    @abstractmethod
    def folder_with(self, folder: str, names: Iterable[str], scratch: Path) -> Path:
        """A local folder with these files of `folder`, which are not links into a cache."""

    def read_json(self, name: str) -> Any:
        """An empty object, if there is no such file."""
        return read_json(self.path(name)) if self.has(name) else {}


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise ModelError(f"{path.name} is not JSON: {error}") from None


class Folder(Source):
    def __init__(self, top: Path) -> None:
        self.top = top

    def has(self, name: str) -> bool:
        return self.path(name).is_file()

    def onnx_files(self) -> list[str]:
        paths = [*self.top.glob("*.onnx"), *self.top.glob("*/*.onnx")]
        return sorted(path.relative_to(self.top).as_posix() for path in paths)

    def path(self, name: str) -> Path:
        return self.top / name

    def folder_with(self, folder: str, names: Iterable[str], scratch: Path) -> Path:
        return self.top / folder


class Repository(Source):
    def __init__(self, name: str, revision: str | None) -> None:
        self.name = name
        self.revision = revision
        try:
            self.names = huggingface_hub.list_repo_files(name, revision=revision)
        except RepositoryNotFoundError:
            raise ModelError(
                "no such file or folder, and no such model on Hugging Face; "
                "for a private model, set HF_TOKEN"
            ) from None
        # The errors of its HTTP client differ between versions of huggingface_hub.
        except Exception as error:
            raise ModelError(f"no such file or folder, and Hugging Face failed: {error}") from None

    def has(self, name: str) -> bool:
        return name in self.names

    def onnx_files(self) -> list[str]:
        return sorted(name for name in self.names if name.endswith(".onnx"))

    def path(self, name: str) -> Path:
        try:
            return Path(huggingface_hub.hf_hub_download(self.name, name, revision=self.revision))
        except Exception as error:
            raise ModelError(f"could not download {name}: {error}") from None

    def folder_with(self, folder: str, names: Iterable[str], scratch: Path) -> Path:
        for name in names:
            # The model supplies these names, so they may lead anywhere.
            if ".." not in Path(name).parts and self.has(listed := Path(folder, name).as_posix()):
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.path(listed), scratch / name)
        return scratch


def open_source(given: str, revision: str | None) -> tuple[Source, str | None]:
    """Also gives the name of the ONNX file, if that is what was given."""
    path = Path(given)
    if path.is_dir():
        return Folder(path), None
    if path.exists():
        folder = path.absolute().parent
        # sentence-transformers keeps its ONNX files a level below the others.
        top = (
            folder.parent
            if folder.name == "onnx" and not (folder / "tokenizer.json").exists()
            else folder
        )
        return Folder(top), path.absolute().relative_to(top).as_posix()
    if given.endswith(".onnx") or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", given):
        raise ModelError("no such file or folder; a name on Hugging Face is OWNER/MODEL")
    return Repository(given, revision), None

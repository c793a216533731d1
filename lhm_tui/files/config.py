"""Config files: JSON as people type it, with comments and trailing commas."""

import re
from pathlib import Path
from typing import Any

import pyjson5
from pydantic import BaseModel, ValidationError

from lhm_tui.errors import InputError
from lhm_tui.files import limits
from lhm_tui.files.bundle import read_file
from lhm_tui.files.documents import decode


def read_config(path: Path) -> dict[str, Any]:
    data = read_file(path)
    text = decode(data, str(path))
    limits.refuse_many(limits.MAX_MARKUP_VALUES, data, (b",", b"[", b"{"), "JSON values", path)
    try:
        document = pyjson5.decode(text)
    except pyjson5.Json5Exception as error:
        # The exception carries what was parsed so far, keys included, so it is neither shown nor chained.
        near = re.search(r"near (\d+)", str(error.message))
        line = f" at line {text.count(chr(10), 0, int(near[1])) + 1}" if near else ""
        raise InputError(f"{path}: not valid JSON{line}: {str(error.message).partition(' near ')[0]}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path}: a config is one JSON object")
    return document


def validate[Model: BaseModel](model: type[Model], document: object, where: object) -> Model:
    """Names each bad key and never its value, which may be a secret."""
    try:
        return model.model_validate(document)
    except ValidationError as error:
        problems = (f"{' > '.join(map(str, each['loc']))}: {each['msg']}".lstrip(": ") for each in error.errors())
        raise InputError(f"{where}: {'; '.join(problems)}") from None

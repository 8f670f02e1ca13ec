"""What an epoch was made from: the model's text and data, and the learner's settings."""

import codecs
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from scribble_dsl.learners import methods
from scribble_dsl.learners.choice import Playable, choose_live
from scribble_dsl.learners.protocol import Options
from scribble_dsl.store.log import Log, Source


def sources(model: Playable) -> list[Source]:
    """A model that came from no text is written out constraint by constraint."""
    description = model.description
    text = description.text or "\n".join(each.origin.text for each in description.constraints)
    return [
        ("model", "", text.encode(errors="replace")),
        ("params", "", json.dumps(_plain(description.params), default=float).encode()),
        *(("data", name, content) for name, content in description.files.items()),
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    return np.asarray(value).tolist()


def are_on_disk(stored: list[Source], model_file: Path) -> bool:
    """Whether this model file, and the data files beside it, hold what was stored."""
    return all(
        _holds(model_file if role == "model" else model_file.parent / name, content)
        for role, name, content in stored
        if role != "params"
    )


def _holds(path: Path, content: bytes) -> bool:
    allowed = content, codecs.BOM_UTF8 + content  # a model's text is stored without the mark
    try:
        fits = path.is_file() and path.stat().st_size in map(len, allowed)
        return fits and path.read_bytes() in allowed
    except OSError:
        return False


def declared(model: Playable) -> str:
    return json.dumps(asdict(model.description.settings))


def settings(method: str, options: Options) -> dict[str, Any]:
    return json.loads(json.dumps({"method": method, **asdict(options)}, default=float))


def inherit(log: Log, model: Playable, given: Mapping[str, Any]) -> tuple[str, Options]:
    """The stored settings, but for those that are given or were edited in the model's text."""
    before, now = json.loads(log.head.declared), json.loads(declared(model))
    kept = {
        name: value
        for name, value in log.epoch.settings.items()
        if before.get(name) == now.get(name)
    }
    return choose_live(model, **kept | {name: v for name, v in given.items() if v is not None})


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The old and the new value of each setting that would change the plays."""
    unused = () if methods.find(new["method"]).needs_loss_bound else ("rounds", "loss_bound")
    return {
        name: (old[name], new[name])
        for name in old
        if name not in unused and old[name] != new[name]
    }

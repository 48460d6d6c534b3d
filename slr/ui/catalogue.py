"""The models that the host offers. Visitors choose among them by title, and can name no other."""

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import slr
from slr.checkpoints import AUTO, Config, open_checkpoints, shipped_names, weights_hash
from slr.checkpoints.taught import Taught
from slr.leaderboard.records import RECORDS, Model
from slr.recognition.taught import configs_of
from slr.runtime import CORES
from slr.ui.server import limits
from slr.ui.server.crowd import CROWD

if TYPE_CHECKING:
    from slr.explain.explainer import Explainer

_SHIPPED = {"Auto": AUTO, "Letters": "letters", "Digits": "digits", "ASL words": "asl-words", "ISL words": "isl-words"}
_PAPERS = [name for name in shipped_names() if name not in _SHIPPED.values()]
_SHIPPED |= {name: name for name in _PAPERS}
_ONLY_COMPARED = {"dual-path, CNN only": RECORDS / "checkpoints" / "dual-path-cnn"}
_LOADED, _EXPLAINED = 6, 3  # how many models stay in memory; a visitor's stream keeps its own alive


def visitors_signs(text: str) -> Taught:
    too_many = f"This page takes {limits.TAUGHT_EXAMPLES} examples at most; `slr teach` takes more."
    if len(text) > limits.TAUGHT_CHARACTERS:
        raise slr.SlrError(too_many)
    if len((taught := Taught.parse(text, "Your signs")).examples) > limits.TAUGHT_EXAMPLES:
        raise slr.SlrError(too_many)
    return taught


def with_visitors_signs(recognizer: slr.Recognizer, text: object) -> slr.Recognizer:
    """They join any that the host taught it. A model that reads only pixels learns none."""
    if not text or any(classifier.needs_pixels for classifier in recognizer.classifiers):
        return recognizer
    taught, hosts = visitors_signs(str(text)), recognizer.classifiers[0].checkpoint.taught
    if hosts and not taught.alone:
        taught = hosts.model_copy(update={"examples": [*hosts.examples, *taught.examples]})
    return recognizer.taught(taught)


def narrowed(recognizer: slr.Recognizer, vocabulary: object) -> slr.Recognizer:
    return recognizer.narrowed(wanted) if (wanted := str(vocabulary or "").strip()) else recognizer


class Catalogue:
    def __init__(self, extra: Sequence[str] = (), *, only: bool = False) -> None:
        """`extra` models come first, so the app opens on the first of them. With `only`, no others are offered."""
        self._names: dict[str, str] = {}
        for name in extra:
            title = next((t for t, shipped in _SHIPPED.items() if shipped == name), None)
            title = title or open_checkpoints(name)[0].name
            # A shipped model goes by its name as well as its title, so both are taken.
            taken = ({each: each for each in _SHIPPED.values()} | _SHIPPED | self._names).get(title, name) != name
            self._names[f"{title} ({len(self._names) + 1})" if taken else title] = name
        self.only = only
        self._names |= {} if only else _SHIPPED
        self.titles = list(self._names)
        own = {title for title, name in self._names.items() if name in extra}
        self.research = [title for title in self.titles if title in _PAPERS and title not in own]
        self.configs: dict[str, list[Config]] = {
            title: configs_of(open_checkpoints(name)) for title, name in self._names.items()
        }
        self.for_comparison = [title for title, folder in _ONLY_COMPARED.items() if folder.is_dir() and not only]
        self._names = {title: str(_ONLY_COMPARED[title]) for title in self.for_comparison} | self._names
        self._load, self._explain = lru_cache(_LOADED)(self._new_recognizer), lru_cache(_EXPLAINED)(self._new_explainer)
        self._loading = {title: threading.Lock() for title in self._names}  # so a slow load holds up no other model
        self._in_use = WeakValueDictionary[str, slr.Recognizer]()  # so that no model is ever loaded twice
        self._hash = cache(weights_hash)

    def recognizer(
        self, title: str, vocabulary: object = "", prior: bool = True, taught: object = ""
    ) -> slr.Recognizer:
        """`vocabulary` and `taught` are a visitor's text, and never a file's name."""
        with self._loading[title := self.offered(title)]:
            whole = self._load(self._names[title])
        whole = whole if prior else whole.without_prior()
        return narrowed(with_visitors_signs(whole, taught), vocabulary)

    def explainer(self, title: str) -> Explainer:
        return self._explain(self.offered(title))

    def offered(self, asked: object) -> str:
        """A shipped model also goes by its name."""
        title = next((title for title, name in _SHIPPED.items() if name == asked), asked)
        if not (isinstance(title, str) and title in self._names):
            raise slr.SlrError("That model is not offered here.")
        return title

    def _new_recognizer(self, name: str) -> slr.Recognizer:
        found = self._in_use[name] = self._in_use.get(name) or slr.load(name)
        return found

    def _new_explainer(self, title: str) -> Explainer:
        try:
            with CROWD.importing():
                import torch

                from slr.explain.explainer import Explainer
        except ModuleNotFoundError as error:
            raise slr.SlrError(
                "This server lacks the explain extra. Its host can run: pip install '.[explain]'"
            ) from error
        torch.set_num_threads(max(1, CORES // 2))  # the rest are for live visitors
        return Explainer(self.recognizer(title))

    def title_of(self, model: Model) -> str | None:
        """Of the offered model that has these very weights."""
        return next((title for title in self.titles if self._hash(self._names[title]) == model.sha256), None)

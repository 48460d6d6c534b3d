"""The models that the host offers. Visitors choose among them by title, and can name no other."""

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import slr
from slr.checkpoints import AUTO, Config, open_checkpoints, shipped_names, weights_hash
from slr.leaderboard.records import RECORDS, Model
from slr.runtime import CORES

if TYPE_CHECKING:
    from slr.explain.explainer import Explainer

_SHIPPED = {"Auto": AUTO, "Letters": "letters", "Digits": "digits", "ASL words": "asl-words", "ISL words": "isl-words"}
_SHIPPED |= {name: name for name in shipped_names() if name not in _SHIPPED.values()}
_ONLY_COMPARED = {"dual-path, CNN only": RECORDS / "checkpoints" / "dual-path-cnn"}
_LOADED, _EXPLAINED = 6, 3  # how many models stay in memory; a visitor's stream keeps its own alive


class Catalogue:
    def __init__(self, extra: Sequence[str] = ()) -> None:
        """`extra` models come first, so the app opens on the first of them."""
        self._names: dict[str, str] = {}
        for name in extra:
            title = next((t for t, shipped in _SHIPPED.items() if shipped == name), None)
            title = title or open_checkpoints(name)[0].name
            # A shipped model goes by its name as well as its title, so both are taken.
            taken = ({each: each for each in _SHIPPED.values()} | _SHIPPED | self._names).get(title, name) != name
            self._names[f"{title} ({len(self._names) + 1})" if taken else title] = name
        self._names |= _SHIPPED
        self.titles = list(self._names)
        self.configs: dict[str, list[Config]] = {
            title: [part.config for part in open_checkpoints(name)] for title, name in self._names.items()
        }
        self.for_comparison = [title for title, folder in _ONLY_COMPARED.items() if folder.is_dir()]
        self._names = {title: str(_ONLY_COMPARED[title]) for title in self.for_comparison} | self._names
        self._load, self._explain = lru_cache(_LOADED)(self._new_recognizer), lru_cache(_EXPLAINED)(self._new_explainer)
        self._loading = {title: threading.Lock() for title in self._names}  # so a slow load holds up no other model
        self._in_use = WeakValueDictionary[str, slr.Recognizer]()  # so that no model is ever loaded twice
        self._hash = cache(weights_hash)

    def recognizer(self, title: str, vocabulary: object = "", prior: bool = True) -> slr.Recognizer:
        """`vocabulary` is a visitor's text, and never a file's name."""
        with self._loading[title := self._offered(title)]:
            whole = self._load(self._names[title])
        whole = whole if prior else whole.without_prior()
        return whole.narrowed(wanted) if (wanted := str(vocabulary or "").strip()) else whole

    def explainer(self, title: str) -> "Explainer":
        return self._explain(self._offered(title))

    def _offered(self, asked: object) -> str:
        """A shipped model also goes by its name."""
        title = next((title for title, name in _SHIPPED.items() if name == asked), asked)
        if not (isinstance(title, str) and title in self._names):
            raise slr.SlrError("That model is not offered here.")
        return title

    def _new_recognizer(self, name: str) -> slr.Recognizer:
        found = self._in_use[name] = self._in_use.get(name) or slr.load(name)
        return found

    def _new_explainer(self, title: str) -> "Explainer":
        try:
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

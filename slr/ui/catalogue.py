"""The models that the host offers. Visitors choose among them by title, and can name no other."""

import threading
from collections.abc import Sequence

import slr
from slr.checkpoints import AUTO, Config, open_checkpoints

_SHIPPED = {"Letters": "letters", "Digits": "digits", "ASL words": "asl-words", "ISL words": "isl-words", "Auto": AUTO}


class Catalogue:
    def __init__(self, extra: Sequence[str] = ()) -> None:
        """`extra` models come first, so the app opens on the first of them."""
        self._names: dict[str, str] = {}
        for name in extra:
            title = next((t for t, shipped in _SHIPPED.items() if shipped == name), None)
            title = title or open_checkpoints(name)[0].config.name
            taken = {**_SHIPPED, **self._names}.get(title, name) != name
            self._names[f"{title} ({len(self._names) + 1})" if taken else title] = name
        self._names |= _SHIPPED
        self.titles = list(self._names)
        self.configs: dict[str, list[Config]] = {
            title: [part.config for part in open_checkpoints(name)] for title, name in self._names.items()
        }
        self._loaded: dict[str, slr.Recognizer] = {}
        self._loading = threading.Lock()

    def recognizer(self, title: str) -> slr.Recognizer:
        if title not in self._names:
            raise slr.SlrError("That model is not offered here.")
        with self._loading:
            if title not in self._loaded:
                self._loaded[title] = slr.load(self._names[title])
            return self._loaded[title]

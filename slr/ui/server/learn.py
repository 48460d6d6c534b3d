"""The JSON routes behind the guide and the Learn tab. Nothing of a visitor's is kept."""

import asyncio
import base64
import io
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from slr import SlrError
from slr.checkpoints import AUTO, WORDS, Config, open_checkpoints
from slr.checkpoints.taught import Example
from slr.learning import dictionary, lessons
from slr.learning.descriptions import FISTS
from slr.learning.dictionary import Entry
from slr.media.clips import Clip
from slr.recognition.examples import example_of
from slr.rendering import STROKES, draw_tile
from slr.teaching import describe
from slr.ui.catalogue import Catalogue, visitors_signs
from slr.ui.parts import for_visitor
from slr.ui.server import limits

_TILE = 96
_HOW = {
    "held": "Spell at your own pace, in one place. Slide your hand for a double letter, and lower it for a space.",
    "moving": "For signs, keep your face and hands in view.",
}


def learn_route(catalogue: Catalogue) -> Route:
    reading = asyncio.Semaphore(1)  # so that uploads leave a core for live visitors
    guide = lru_cache(32)(lambda title: _guide(catalogue.configs[catalogue.offered(title)]))
    answers: dict[str, Callable[[dict[str, Any]], Any]] = {
        "guide": lambda asked: guide(str(asked.get("text"))),
        "search": lambda asked: dictionary.search(str(asked.get("text"))),
        "show": lambda asked: (entry := dictionary.entry(str(asked.get("text"))[:60])) and _shown(entry),
        "lessons": lambda _: list(lessons.lessons()),
        "lesson": lambda asked: lessons.lesson(str(asked.get("text"))),
        "example": lambda asked: _example(catalogue, asked).model_dump(),
        "taught": lambda asked: _checked(str(asked.get("text"))),
    }

    async def respond(request: Request) -> Response:
        if not await request.app.is_authenticated(request):
            return JSONResponse({"error": "Your login has ended. Reload the page, and log in again."}, 401)
        asked = await request.json() if await request.body() else None
        if (answer := answers.get(what := request.path_params["what"])) is None or not isinstance(asked, dict):
            return JSONResponse({"error": "That is not offered here, or has been deleted by now."}, 400)
        try:
            if what != "example":
                return JSONResponse(await run_in_threadpool(answer, asked))
            async with reading:
                return JSONResponse(await run_in_threadpool(answer, asked))
        except SlrError as error:
            return JSONResponse({"error": for_visitor(error, asked.get("path"))}, 400)

    return Route("/learn/{what}", respond, methods=["POST"])


def _shown(entry: Entry) -> dict[str, Any]:
    steps = [[hand.round(2).tolist() if np.isfinite(hand).all() else None for hand in hands] for hands in entry.points]
    return vars(entry) | {"points": steps}


def _guide(configs: list[Config]) -> dict[str, Any]:
    """Each label, with a picture of a static one. A dynamic one is shown only if it is from the ASL dictionary."""
    signs, ranks = [], {label: at for at, label in enumerate(dictionary.signs())}
    for config in configs:
        is_asl = any(source.name.startswith("wlasl") for source in config.trained_on)
        labels = [label for label in config.vocabulary if config.is_static or not (configs[1:] and len(label) == 1)]
        labels.sort(key=lambda label: ranks.get(label, len(ranks)) if is_asl and not config.is_static else 0)
        for label in labels:
            drawn = config.strokes and label in STROKES
            pose = config.poses.get(STROKES[label][0] if drawn else label)
            shown = (
                label in ranks and is_asl
                if pose is None
                else len(label) == 1 and (config.strokes or config.name == "digits")
            )
            signs.append({"label": label, "picture": pose and _picture(pose), "shown": shown})
    advice = [*(_HOW[config.kind] for config in configs), *[FISTS] * any(config.strokes for config in configs)]
    return {"advice": " ".join(advice), "signs": signs}


def _picture(pose: list[tuple[float, float, float]]) -> str:
    file = io.BytesIO()
    Image.fromarray(draw_tile(pose, _TILE)).save(file, "WEBP", quality=80, method=0)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"


def _example(catalogue: Catalogue, asked: dict[str, Any]) -> Example:
    """From an upload: the guard lets no other path through."""
    if not isinstance(path := asked.get("path"), str):
        raise SlrError("Upload a photo or a clip.")
    if (
        isinstance(clip := limits.open_upload(Path(path)), Clip)
        and max(clip.timestamps(), default=0) > limits.EXAMPLE_SECONDS
    ):
        raise SlrError(f"{path}: an example is one sign, of at most {limits.EXAMPLE_SECONDS} seconds")
    landmarks = catalogue.recognizer(AUTO).track(path)
    try:
        return example_of(str(asked.get("label")), landmarks, static=landmarks.is_still or bool(asked.get("static")))
    except ValidationError:
        raise SlrError("A sign needs a name of 1 to 60 characters.") from None
    except SlrError as error:
        raise SlrError(f"{path}: {error}") from error


def _checked(text: str) -> dict[str, Any]:
    """A visitor's signs as the checkpoint that they can download, with a demonstration of each example."""
    given = visitors_signs(text)
    kinds = {example.is_static for example in given.examples}
    base = AUTO if len(kinds) > 1 else "letters" if True in kinds else WORDS
    taught = describe(given.examples, open_checkpoints(base), name=given.name, base=base, alone=given.alone)
    return {
        "checkpoint": taught.model_dump(),
        "shown": [_shown(dictionary.taught_entry(each)) for each in taught.examples],
    }

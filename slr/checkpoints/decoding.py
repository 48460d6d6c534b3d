"""The decoders' settings, which travel in a checkpoint. Distances are in palms, and times in seconds.

Format 1 stored none, so these defaults are also what its checkpoints run with. They must not change.
"""

from typing import Annotated

from pydantic import Field

from slr.checkpoints.strict import Strict

Positive = Annotated[float, Field(gt=0, le=60)]
Cost = Annotated[float, Field(ge=-60, le=60)]
Share = Annotated[float, Field(ge=0, le=1)]


class SpellingSettings(Strict):
    hold: Positive = 0.3  # a letter is typed once it has been held this long
    confidence: Share = 0.5
    smoothing: Positive = 0.07
    still_palm: Positive = 2.0  # palms a second; above it, a hold starts again
    still_fingers: Positive = 2.0  # above it, a hold grows slowly
    new_shape: Positive = 0.15  # a smaller change of the fingers corrects the last letter instead of adding one
    bounce: Positive = 0.45  # a quick move this far repeats a letter
    release: Positive = 0.25  # and so does leaving its shape, or the picture, for this long
    word_gap: Positive = 1.0  # with no hand in view; twice this with a resting one


class WordSettings(Strict):
    confidence: Share = 0.5  # below it, nothing is typed
    confidence_midway: Share = 0.6  # needed while the hands are still up, when the sign may not be over
    shortest: Positive = 0.25  # of a sign
    longest: Positive = 6.0
    usual: Positive = 2.0
    # Costs are in log probability.
    overrun_cost: Cost = 0.7  # of each second beyond the usual
    sign_cost: Cost = 0.3  # of cutting one sign in two
    idle_cost: Cost = 1.0  # a second, of raised hands that no sign accounts for
    down_for: Positive = 0.2  # without a raised hand, which ends a phrase
    still: Positive = 1.3  # palms a second, of the palm and half of the fingers
    still_for: Positive = 0.25  # which makes a pause
    lull_spacing: Positive = 0.3


class RoutingSettings(Strict):
    """Behind the router, the word model's are used."""

    reach: Positive = 1.0  # that a spelling hand may wander
    stay: Positive = 1.2  # in one place
    letters_for: Positive = 0.7  # within a stay
    clear_letter: Share = 0.6
    clear_word: Share = 0.8  # a word this sure wins over a single letter: many signs end in a letter's shape


class Decoding(Strict):
    spelling: SpellingSettings = SpellingSettings()
    words: WordSettings = WordSettings()
    routing: RoutingSettings = RoutingSettings()

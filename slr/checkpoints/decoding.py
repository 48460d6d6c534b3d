"""The decoders' settings, which travel in a checkpoint. Distances are in palms, and times in seconds.

Format 1 stored none, so its checkpoints run with these defaults.
"""

from typing import Annotated

from pydantic import Field

from slr.checkpoints.strict import Strict

Positive = Annotated[float, Field(gt=0, le=60)]
Cost = Annotated[float, Field(ge=-60, le=60)]
Share = Annotated[float, Field(ge=0, le=1)]


class SpellingSettings(Strict):
    """A pace is how long the signer's usual letter lasts, in the word at hand."""

    shortest: Positive = 0.28  # paces for which a shape is still, to be a letter
    shortest_pace: Positive = 0.12  # in seconds
    longest_pace: Positive = 11.5  # as a multiple of the time that the fingers take to move half a palm
    still_palm: Positive = 0.38  # that it moves in 0.4 paces, at which a frame counts half
    still_fingers: Positive = 1.4  # the same for the fingers
    regret: Positive = 0.18  # paces that it costs to read a pace as a letter that is e times less likely
    bounce: Positive = 0.28  # a slide that is further than this parts two letters
    new_shape: Positive = 0.65  # and so does such a change of the fingers
    confidence: Share = 0.5  # that a word's surest letter needs
    doubt: Share = 0.04  # how likely another reading must be, beside the best, for the prior to choose it
    prior: Share = 0.4  # the weight of English
    word_gap: Positive = 1.0  # seconds with no hand in view; twice this with a resting one


class WordSettings(Strict):
    confidence: Share = 0.5  # below it, nothing is typed
    confidence_midway: Share = 0.6  # needed while the hands pause in the air, when the sign may not be over
    confidence_moving: Share = 0.9  # and while they move on, when it may be half of another
    confidence_in_sentence: Share = 0.5  # of one sign among several
    shortest: Positive = 0.25  # of a sign
    longest: Positive = 6.0
    usual: Positive = 2.0
    # Costs are in log probability.
    overrun_cost: Cost = 0.7  # of each second beyond the usual
    sign_cost: Cost = 0.3  # of cutting one sign in two
    idle_cost: Cost = 1.0  # a second, of raised hands that no sign accounts for
    by_length: Share = 0.0  # at 1, a doubtful sign costs for each of its seconds; at 0, once
    down_for: Positive = 0.2  # without a raised hand, which ends a phrase
    still: Positive = 1.3  # palms a second, of the palm and half of the fingers
    still_for: Positive = 0.25  # which makes a pause
    lull_spacing: Positive = 0.3
    every: Positive = 60.0  # the longest time without a boundary, while the hands move


class RoutingSettings(Strict):
    """What tells spelling from signs. Beside a model of static signs, the word model's are used."""

    reach: Positive = 1.5  # that the wrist may move between two letters
    confidence: Share = 0.7  # that a stretch is spelling; its log odds are the sum of the rest
    beyond_doubt: Cost = 4.0  # log odds above which no sign is looked for
    bias: Cost = -6.2
    variety: Cost = 1.8  # for each different letter, by its confidence
    clarity: Cost = 5.0  # times the letters' mean confidence
    stillness: Cost = 2.0  # times the log of the seconds for which they were still
    hurry: Cost = -0.3  # for each letter a second, beyond three and a half
    repeats: Cost = -3.2  # times the share of letters that have come before, as when a sign opens and closes
    drift: Cost = -18.0  # for each palm that the wrist wanders within a letter
    two_hands: Cost = -5.5  # times the share of the time in which the other hand takes part
    on_body: Cost = -2.5  # in front of the face or the chest
    low: Cost = -1.5  # well below the shoulder
    no_face: Cost = 2.0  # signs need the body in view, and spelling does not


class Decoding(Strict):
    spelling: SpellingSettings = SpellingSettings()
    words: WordSettings = WordSettings()
    routing: RoutingSettings = RoutingSettings()

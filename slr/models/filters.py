"""The papers' preprocessing, as tensor operations, so that it travels inside the exported network.

Pictures are (batch, channels, rows, columns).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

_LEVELS = 16  # knots of the equalising curve


def channels_first(pixels: Tensor) -> Tensor:
    """(batch, rows, columns, 3) from 0 to 255, to a picture from 0 to 1."""
    return pixels.permute(0, 3, 1, 2) / 255


def imagenet(pixels: Tensor) -> Tensor:
    mean, deviation = pixels.new_tensor([0.485, 0.456, 0.406]), pixels.new_tensor([0.229, 0.224, 0.225])
    return ((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2)


def grey(picture: Tensor) -> Tensor:
    return 0.299 * picture[:, :1] + 0.587 * picture[:, 1:2] + 0.114 * picture[:, 2:]


def z_score(picture: Tensor) -> Tensor:
    centred = picture - picture.mean((1, 2, 3), keepdim=True)
    return centred / ((centred * centred).mean((1, 2, 3), keepdim=True) + 1e-4).sqrt()


def median(picture: Tensor) -> Tensor:
    """Of each 3 × 3 window, from minima and maxima, which every runtime has."""
    padded = _pad(picture, 1)
    above, level, below = padded[:, :, :-2], padded[:, :, 1:-1], padded[:, :, 2:]
    low, middle, high = (
        (column[..., :-2], column[..., 1:-1], column[..., 2:])
        for column in (
            above.minimum(level).minimum(below),
            _middle(above, level, below),
            above.maximum(level).maximum(below),
        )
    )
    return _middle(low[0].maximum(low[1]).maximum(low[2]), _middle(*middle), high[0].minimum(high[1]).minimum(high[2]))


def _middle(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    return a.minimum(b).maximum(a.maximum(b).minimum(c))


def equalise(shades: Tensor) -> Tensor:
    """Histogram equalisation of one channel: each shade becomes the share of the picture that is darker."""
    knots = torch.arange(_LEVELS + 1, device=shades.device) / _LEVELS
    darker = (shades[..., ::2, ::2].flatten(2) < knots[:, None]).float().mean(2)
    place = (shades.flatten(1) * _LEVELS).clamp(0, _LEVELS - 1e-3)
    low, high = darker.gather(1, place.long()), darker.gather(1, place.long() + 1)
    return (low + (high - low) * (place - place.floor())).reshape(shades.shape)


def adaptive_threshold(shades: Tensor) -> Tensor:
    """1 where a shade is brighter than the 11 × 11 around it."""
    around = functional.avg_pool2d(functional.avg_pool2d(_pad(shades, 5), (11, 1), 1), (1, 11), 1)
    return (shades > around + 0.01).float()


def canny(shades: Tensor, low: float = 0.2, high: float = 0.5) -> Tensor:
    """Sobel gradients, thinned across the edge. A weak edge is kept where a strong one is next to it."""
    padded = _pad(shades, 1)
    tall, wide = (
        padded[:, :, :-2] + 2 * padded[:, :, 1:-1] + padded[:, :, 2:],
        padded[..., :-2] + 2 * padded[..., 1:-1] + padded[..., 2:],
    )
    across, down = (tall[..., 2:] - tall[..., :-2]).abs(), (wide[:, :, 2:] - wide[:, :, :-2]).abs()
    strength = across + down
    near = _pad(strength, 1)
    rival = torch.where(
        across > down,
        near[:, :, 1:-1, :-2].maximum(near[:, :, 1:-1, 2:]),
        near[:, :, :-2, 1:-1].maximum(near[:, :, 2:, 1:-1]),
    )
    thin = strength * (strength >= rival - 1e-4)
    return ((thin > low) & (functional.max_pool2d(thin, 3, 1, 1) > high)).float()


def _pad(picture: Tensor, reach: int) -> Tensor:
    return functional.pad(picture, (reach,) * 4, mode="replicate")


def conv_block(inputs: int, outputs: int, kernel: int = 3) -> nn.Sequential:
    """Convolution, ReLU and 2 × 2 max pooling. Pooling comes first, which leaves a quarter of the work after it."""
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.MaxPool2d(2), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))

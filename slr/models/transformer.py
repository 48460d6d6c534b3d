"""The Transformer encoder that the papers share (Vaswani et al., 2017): each sublayer is followed by its norm."""

import torch
from torch import Tensor, nn


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        if heads < 1 or width % heads:
            raise ValueError(f"{heads} heads do not divide a width of {width}")
        self.heads = heads
        self.split, self.join = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.softmax, self.dropout = nn.Softmax(-1), nn.Dropout(dropout)

    def forward(self, tokens: Tensor) -> Tensor:
        parts = self.split(tokens).reshape(*tokens.shape[:2], 3, self.heads, -1)
        queries, keys, values = parts.permute(2, 0, 3, 1, 4).unbind(0)
        weights = self.softmax(queries @ keys.transpose(-1, -2) * (self.join.in_features // self.heads) ** -0.5)
        return self.join((self.dropout(weights) @ values).transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(width, heads, dropout)
        self.widen, self.narrow = nn.Linear(width, hidden), nn.Linear(hidden, width)
        self.first_norm, self.second_norm, self.dropout = nn.LayerNorm(width), nn.LayerNorm(width), nn.Dropout(dropout)
        # A new layer passes its input through, so it does not scramble pretrained features in a short run.
        for last in (self.attention.join, self.narrow):
            nn.init.zeros_(last.weight)
            nn.init.zeros_(last.bias)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = self.first_norm(tokens + self.dropout(self.attention(tokens)))
        return self.second_norm(tokens + self.dropout(self.narrow(nn.functional.gelu(self.widen(tokens)))))


class Encoder(nn.Module):
    """(batch, tokens, width) to the same. With `positions`, it learns an embedding for that many places."""

    def __init__(self, width: int, layers: int, heads: int, hidden: int, dropout: float, positions: int = 0) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(positions, width) * 0.2) if positions else None
        self.layers = nn.Sequential(*(_Layer(width, heads, hidden, dropout) for _ in range(layers)))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.layers(tokens if self.positions is None else tokens + self.positions)


def to_tokens(features: Tensor) -> Tensor:
    """(batch, channels, rows, columns) to (batch, cells, channels), row by row."""
    return features.flatten(2).transpose(1, 2)

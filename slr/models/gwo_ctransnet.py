"""GWO-CTransNet, from "A hybrid CNN-transformer framework optimized by Grey Wolf Algorithm for accurate sign language
recognition"."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from slr.models import filters
from slr.models.transformer import Encoder, to_tokens

_GRID = 4  # cells a side, of each frame's features


class GwoCTransNet(nn.Module):
    """Takes (batch, size, size, 3) stills or (batch, frames, size, size, 3) clips, RGB from 0 to 255.

    A clip has a token for each frame. A still has no time to attend over, so its tokens are its cells.
    """

    meanings: Tensor

    def __init__(
        self,
        outputs: int,
        size: int,
        frames: int,
        blocks: int = 2,
        channels: int = 16,
        kernel: int = 3,
        width: int = 206,
        layers: int = 1,
        heads: int = 2,
        dense: int = 128,
        dropout: float = 0.1,
        equalise: bool = True,
        words: str = "",
    ) -> None:
        """`equalise` reads equalised grey in place of colour. `words` is a Hub text model that embeds the labels."""
        super().__init__()
        self.equalise, self.words, self.frames = equalise, words, frames
        widths = [1 if equalise else 3, *(channels * 2**block for block in range(blocks))]
        self.trunk = nn.Sequential(*(filters.conv_block(*pair, kernel) for pair in pairwise(widths)))
        cell = (size >> blocks) // _GRID
        self.cells = nn.Sequential(nn.Conv2d(widths[-1], width, cell, cell), nn.BatchNorm2d(width))
        self.frame = nn.Sequential(nn.ReLU(), nn.Flatten(), nn.Linear(_GRID**2 * width, width)) if frames else None
        self.encoder = Encoder(width, layers, heads, 2 * width, dropout, frames or _GRID**2)
        self.dense = nn.Sequential(nn.Linear(width, dense), nn.BatchNorm1d(dense), nn.ReLU(), nn.Dropout(dropout))
        self.head = nn.Linear(dense, outputs)
        if words:
            self.to_meaning = nn.Linear(dense, outputs, bias=False)
            self.register_buffer("meanings", torch.zeros(outputs, outputs))

    def set_meanings(self, embeddings: Tensor) -> None:
        """Takes each output's word embedding. They are turned into as few dimensions as keep their angles."""
        directions, lengths, _ = torch.linalg.svd(nn.functional.normalize(embeddings - embeddings.mean(0)), False)
        self.meanings[:, : len(lengths)] = directions * lengths

    def forward(self, pixels: Tensor) -> Tensor:
        picture = filters.channels_first(pixels.flatten(0, 1) if self.frames else pixels)
        picture = filters.equalise(filters.grey(picture)) * 4 - 2 if self.equalise else filters.z_score(picture)
        cells = self.cells(self.trunk(picture))
        tokens = self.frame(cells).reshape(pixels.shape[0], self.frames, -1) if self.frame else to_tokens(cells)
        features = self.dense(self.encoder(tokens).mean(1))
        # The words are on the class side: given with the picture, the true label's word would be the answer.
        return self.head(features) + (self.to_meaning(features) @ self.meanings.T if self.words else 0)


def embed_words(model: str, words: Sequence[str]) -> Tensor:
    """The mean of each word's tokens."""
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(model, trust_remote_code=False)(
        list(words), padding=True, return_tensors="pt"
    )
    with torch.no_grad():
        hidden = AutoModel.from_pretrained(model, use_safetensors=True, trust_remote_code=False)(**tokens)[0]
    present = tokens["attention_mask"][..., None]
    return (hidden * present).sum(1) / present.sum(1)

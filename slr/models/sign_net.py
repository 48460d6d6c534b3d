"""motion-net's encoder with a cosine head, for large vocabularies that have a few examples of each sign."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from slr.models.motion_net import MotionEncoder

SCALE = 12  # from cosines to logits
_WRONG_SIDE = 0.05  # share of training examples that are mirrored wrongly, as a few will be in use
_KNUCKLE = 9
_HUBNESS, _NEIGHBOURS = 0.3, 10


class SignNet(MotionEncoder):
    """Takes (batch, steps, 2, 21, 5) motion. A label scores as the nearest of its prototypes, one for each variant."""

    bias: Tensor

    def __init__(
        self,
        outputs: int,
        width: int = 192,
        blocks: str = "ccc",
        depth: bool = True,
        dropout: float = 0.1,
        embedding: int = 128,
        prototypes: int = 3,
    ) -> None:
        super().__init__(width, blocks, depth, dropout)
        self.embed = nn.Sequential(nn.BatchNorm1d(2 * width), nn.Dropout(2 * dropout), nn.Linear(2 * width, embedding))
        self.prototypes = nn.Parameter(torch.randn(outputs * prototypes, embedding) * 0.05)
        self.register_buffer("bias", torch.zeros(outputs))
        self._each, self._learning = prototypes, False

    def embedding(self, motion: Tensor) -> Tensor:
        """Of unit length. Every sign is first mirrored to the right hand, which leaves half as much to learn."""
        across = motion[..., 0]
        forearms = (2.5 * across[..., 0] - 1.5 * across[..., _KNUCKLE]).sum(1)
        left_handed = forearms[:, 0] > forearms[:, 1]
        if self.training:
            left_handed = left_handed ^ (torch.rand(len(motion), device=motion.device) < _WRONG_SIDE)
        side = (1 - 2 * left_handed.float())[:, None, None, None, None]
        features = self.encode(torch.cat([motion[..., :1] * side, motion[..., 1:]], -1))
        return functional.normalize(self.embed(features.float()).float())

    def forward(self, motion: Tensor) -> Tensor:
        scaled = SCALE * self.embedding(motion)
        self._learning |= self.training
        if self._learning:  # one prototype a label, until `add_variants`
            return functional.linear(scaled, functional.normalize(self.prototypes[:: self._each]))
        return self._nearest(scaled) + self.bias

    def _nearest(self, embeddings: Tensor) -> Tensor:
        return functional.linear(embeddings, self.prototypes).reshape(embeddings.shape[0], -1, self._each).amax(2)

    @torch.no_grad()
    def add_variants(self, embeddings: Tensor, targets: Tensor) -> None:
        """Moves each label's prototypes halfway from the learned one to a cluster of its examples."""
        learned = functional.normalize(self.prototypes[:: self._each])
        variants = learned[:, None].repeat(1, self._each, 1)
        for label in targets.unique().tolist():
            variants[label] = _clusters(embeddings[targets == label], self._each)
        self.prototypes.copy_(((learned[:, None] + variants) / 2).flatten(0, 1))
        self._learning = False
        # A label that lies near many others' examples would draw their signs too (Conneau et al., 2018).
        nearest = torch.full((_NEIGHBOURS, len(learned)), -1.0)
        for some, own in zip(embeddings.split(512), targets.split(512), strict=True):
            nearest = torch.cat([nearest, self._nearest(some).scatter(1, own[:, None], -1)]).topk(_NEIGHBOURS, 0).values
        crowding = nearest.mean(0)[:-1]
        self.bias[:-1] = SCALE * _HUBNESS * (crowding.mean() - crowding)


def _clusters(points: Tensor, count: int) -> Tensor:
    """Spherical k-means, from the points that are furthest apart. With too few points, some are repeated."""
    centres = points[[int((points @ points.sum(0)).argmax())]]
    while len(centres) < count:
        centres = torch.cat([centres, points[[int((points @ centres.T).amax(1).argmin())]]])
    for _ in range(4):
        centres = functional.normalize((centres * 1e-6).index_add(0, (points @ centres.T).argmax(1), points))
    return centres

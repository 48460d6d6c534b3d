"""The CT-Net paper's two-stage baselines: a frozen network's features, read by an SVM or by XGBoost.

Those libraries fit the classifier. Its numbers are then copied into tensors, so it is stored and run like any network.
"""

import itertools
import json
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from slr.models.timm_classifier import TimmClassifier

_NEVER = -30.0  # the logit of an output that training never showed


class TwoStage(nn.Module):
    """Takes (batch, size, size, 3) RGB from 0 to 255."""

    def __init__(self, outputs: int, size: int, backbone: str = "resnet18.a1_in1k", pretrained: bool = True) -> None:
        super().__init__()
        self.outputs = outputs
        self.features = TimmClassifier(0, size, backbone, pretrained).requires_grad_(False)
        self.fitted = nn.ParameterDict()

    def forward(self, pixels: Tensor) -> Tensor:
        return self.classify(self.features(pixels))

    def classify(self, features: Tensor) -> Tensor:
        return self._score(features) @ self.fitted["spread"] + self.fitted["unseen"]

    def solve(self, features: Tensor, targets: Tensor) -> None:
        seen, ranks = targets.unique(return_inverse=True)
        spread = torch.eye(self.outputs)[seen]
        fitted = self._fit(features.numpy(), ranks.numpy()) | {"spread": spread, "unseen": (1 - spread.sum(0)) * _NEVER}
        for name, value in fitted.items():
            self.fitted[name] = nn.Parameter(torch.as_tensor(value, dtype=torch.float32), requires_grad=False)

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:  # type: ignore[override]
        # Their sizes depend on the data.
        for name, value in state.items():
            if name.startswith(f"{prefix}fitted."):
                self.fitted[name.rpartition(".")[2]] = nn.Parameter(torch.empty(value.shape), requires_grad=False)
        super()._load_from_state_dict(state, prefix, *rest)

    def _fit(self, features: np.ndarray, targets: np.ndarray) -> dict[str, Any]:
        raise NotImplementedError

    def _score(self, features: Tensor) -> Tensor:
        raise NotImplementedError


class FeaturesSvm(TwoStage):
    def _fit(self, features: np.ndarray, targets: np.ndarray) -> dict[str, Any]:
        from sklearn.svm import SVC

        gamma = 1 / (features.shape[1] * features.var())
        svm = SVC(C=10, gamma=gamma).fit(features, targets)
        owners, count = targets[svm.support_], len(svm.classes_)
        pairs = list(itertools.combinations(range(count), 2))
        duals = [svm.dual_coef_[b - 1] * (owners == a) + svm.dual_coef_[a] * (owners == b) for a, b in pairs]
        side = -1 if count == 2 else 1  # scikit-learn turns the sign round for two classes
        return {
            "vectors": svm.support_vectors_,
            "gamma": [gamma],
            "duals": np.stack(duals, 1) * side,
            "intercepts": svm.intercept_ * side,
            "votes": np.stack([np.eye(count)[a] - np.eye(count)[b] for a, b in pairs]),
        }

    def _score(self, features: Tensor) -> Tensor:
        svm = self.fitted
        gaps = (features**2).sum(1, keepdim=True) - 2 * features @ svm["vectors"].T + (svm["vectors"] ** 2).sum(1)
        margins = (-svm["gamma"] * gaps).exp() @ svm["duals"] + svm["intercepts"]
        total = margins @ svm["votes"]  # each pair of labels has a vote, and the margins break ties
        return margins.sign() @ svm["votes"] / 2 + total / (3 * (total.abs() + 1))


class FeaturesXgboost(TwoStage):
    _DEPTH = 4

    def _fit(self, features: np.ndarray, targets: np.ndarray) -> dict[str, Any]:
        import xgboost

        count = int(targets.max()) + 1
        settings = {"objective": "multi:softprob", "num_class": count, "base_score": 0, "max_depth": self._DEPTH}
        settings |= {"max_bin": 32, "colsample_bytree": 0.3, "nthread": torch.get_num_threads()}
        booster = xgboost.train(settings, xgboost.DMatrix(features, targets), 100)
        forest = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
        nodes, roots = list[tuple[int, float, int, int]](), []
        for tree in forest["trees"]:
            roots.append(root := len(nodes))
            columns = (tree[key] for key in ("split_indices", "split_conditions", "left_children", "right_children"))
            for feature, value, left, right in zip(*columns, strict=True):
                # A leaf leads to itself, and its condition holds its score.
                nodes.append((feature, value, *((len(nodes),) * 2 if left < 0 else (root + left, root + right))))
        table = dict(zip(("feature", "value", "left", "right"), np.array(nodes).T, strict=True))
        return table | {"roots": roots, "owners": np.eye(count)[forest["tree_info"]]}

    def _score(self, features: Tensor) -> Tensor:
        forest = self.fitted
        at = forest["roots"].long().expand(features.shape[0], -1)
        for _ in range(self._DEPTH):
            below = features.gather(1, forest["feature"][at].long()) < forest["value"][at]
            at = torch.where(below, forest["left"][at], forest["right"][at]).long()
        return forest["value"][at] @ forest["owners"]

"""Figure 2: dual-info attention, then MentionTagger and TypeClassifier, trained together."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .. import spans as ops
from ..device import to_device, to_host
from ..head import Decoded, Gold, Head
from ..one_label import best_labels, label_loss
from ..precision import bfloat16_products
from .attention import DualInfoAttention
from .classifier import TypeClassifier
from .settings import BoningKnifeSettings
from .tagger import MentionTagger


class BoningKnifeHead(Head):
    def __init__(self, width: int, n_labels: int, *, settings: BoningKnifeSettings) -> None:
        super().__init__()
        self.settings = settings
        # Stand-ins for [CLS] and [SEP], which a spaCy encoder does not expose. They gather the
        # sentence through the global attention.
        self.sentinels = nn.Parameter(0.02 * torch.randn(2, width))
        self.attention = DualInfoAttention(
            width,
            settings.attention_heads,
            settings.focus_window if settings.focus_attention else None,
        )
        self.tagger = MentionTagger(width, settings)
        self.classifier = TypeClassifier(width, n_labels, settings)

    def loss(self, x: Tensor, lengths: np.ndarray, gold: Gold) -> Tensor:
        r = self._represent(x, lengths)
        found = self.tagger(r[:, 1:-1])
        proposed, _ = self.tagger.propose(found, lengths)
        spans, labels, known = ops.training_candidates(proposed, gold, x.shape[1])
        type_loss = label_loss(self._types(r, lengths, spans), labels, known)  # equation 20
        return self.tagger.loss(found, lengths, gold) + type_loss  # equation 23

    def decode(self, x: Tensor, lengths: np.ndarray, threshold: float) -> Decoded:
        r = self._represent(x, lengths)
        spans, is_mention = self.tagger.propose(self.tagger(r[:, 1:-1]), lengths)
        types = to_host(self._types(r, lengths, spans).softmax(1))
        if not self.settings.literal_equations:
            # MentionTagger has counted the doubt that this is a mention at all.
            types = types / types[:, 1:].sum(1, keepdims=True).clip(min=1e-12)
        return best_labels(spans, is_mention[:, None] * types, threshold)  # equation 1

    def _types(self, r: Tensor, lengths: np.ndarray, spans: np.ndarray) -> Tensor:
        with bfloat16_products(r.device, enabled=self.settings.mixed_precision):
            return self.classifier(r, lengths, spans).float()

    def _represent(self, x: Tensor, lengths: np.ndarray) -> Tensor:
        """R (B, T + 2, W), with [CLS] first and [SEP] after each window's last token."""
        position = torch.arange(x.shape[1] + 2, device=x.device)
        sep = to_device(lengths[:, None] + 1, x.device)
        is_sep = position == sep
        b = torch.where((position == 0)[:, None], self.sentinels[0], F.pad(x, (0, 0, 1, 1)))
        b = torch.where(is_sep[..., None], self.sentinels[1], b)
        real = position <= sep
        with bfloat16_products(x.device, enabled=self.settings.mixed_precision):
            return self._attend(b, real, is_token=real & ~is_sep & (position > 0)).float()

    def _attend(self, b: Tensor, real: Tensor, is_token: Tensor) -> Tensor:
        global_half = self.attention.attend_globally(b, real)
        is_entity = torch.zeros_like(real)
        if self.tagger.entity is not None and self.attention.focus_block is not None:
            # The focus mask needs entity detection, which needs R: a first pass knows no entities.
            with torch.no_grad():
                entity = self.tagger.entity(self.attention(b, global_half, real, is_entity))
            # Or the second pass would reuse weights that were narrowed without a gradient.
            torch.clear_autocast_cache()
            is_entity = (entity[..., 0] > 0) & is_token
        return self.attention(b, global_half, real, is_entity)

"""A Hugging Face encoder, cut down to what a few CPU minutes can fine-tune."""

import json
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .dropout import Dropout
from .precision import attention_kernel, bfloat16_products


class PieceTransformer(nn.Module):
    """The input table is frozen, and kept in 16 bits: it is most of a multilingual model."""

    table: Tensor  # (pieces, E)

    def __init__(
        self, config: str, n_pieces: int, *, frozen_layers: int, mixed_precision: bool
    ) -> None:
        from transformers import AutoConfig, AutoModel

        super().__init__()
        self.mixed_precision = mixed_precision
        settings = json.loads(config)
        # A stub of the model's own table, with room for the pieces that its config names.
        named = [v for key, v in settings.items() if key.endswith("token_id") and type(v) is int]
        settings["vocab_size"] = max(named, default=0) + 1
        # Dropout on attention costs a CPU more than it gains.
        settings["attention_probs_dropout_prob"] = 0.0
        self.body: Any = AutoModel.from_config(AutoConfig.for_model(**settings), dtype="float32")
        width = self.body.get_input_embeddings().embedding_dim
        self.register_buffer("table", torch.zeros(n_pieces, width, dtype=torch.float16))
        for name, layer in list(self.body.named_modules()):
            if isinstance(layer, nn.Dropout) and layer.p:
                self.body.set_submodule(name, Dropout())
        if frozen_layers:
            self.body.requires_grad_(False)
            self._layers()[frozen_layers:].requires_grad_(True)

    def copy_weights(self, pretrained: Any) -> None:
        table = pretrained.get_input_embeddings().weight
        self.table.copy_(table.detach())
        weights = pretrained.state_dict(keep_vars=True)
        own = self.body.state_dict()
        self.body.load_state_dict(
            {name: own[name] if weights[name] is table else weights[name] for name in own}
        )

    def forward(self, pieces: Tensor, lengths: Tensor) -> Tensor:
        """(B, P, W) for `pieces` (B, P), which include the model's opening and closing ones."""
        embedded = F.embedding(pieces, self.table).float()
        mask = (torch.arange(pieces.shape[1], device=pieces.device) < lengths[:, None]).long()
        attention = attention_kernel(pieces.device, is_train=self.training)
        with attention, bfloat16_products(pieces.device, enabled=self.mixed_precision):
            return self.body(inputs_embeds=embedded, attention_mask=mask).last_hidden_state.float()

    def _layers(self) -> nn.ModuleList:
        lists = (part for part in self.body.modules() if isinstance(part, nn.ModuleList))
        return max(lists, key=len)

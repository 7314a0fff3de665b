"""What the trainer needs to train the writer: its data, its loss and its optimisers."""

import torch
from torch import Tensor
from torch.nn import functional

from rezeptwerk.model.data.vocabulary import PAD
from rezeptwerk.model.device import native_dtype
from rezeptwerk.model.training.schedules import count_epochs
from rezeptwerk.model.training.task import Task
from rezeptwerk.model.writer.attention import packed_attention
from rezeptwerk.model.writer.muon import Muon
from rezeptwerk.model.writer.packing import Corpus, PackedBatch, PackedEpoch
from rezeptwerk.model.writer.writer import Writer

WARMUP_SHARE, DECAY_SHARE = 0.02, 0.6
CPU_LOGITS = 2**21


class WriterTask(Task):
    has_fixed_shapes = True

    def __init__(
        self, writer: Writer, training: Corpus, validation: Corpus, max_steps: int | None = None
    ) -> None:
        config = writer.config
        steps = int(training.lengths.sum()) // (config.rows * config.row_tokens)
        super().__init__(
            epochs=count_epochs(config, steps), max_steps=max_steps, micro_batches=config.micro_batches
        )
        self.network, self._config = writer.network, config
        self._training, self._validation = training, validation
        self._has_bfloat16 = native_dtype(writer.device) == torch.bfloat16
        others = [
            {"params": [self.network.embedding.weight], "peak": config.embedding_rate},
            # The gain sets how sure the network can be, which a short training must raise quickly.
            {"params": [self.network.gain], "peak": config.rate},
        ]
        self.optimizers = [
            Muon(self.network.blocks.parameters(), config.rate, config.weight_decay),
            torch.optim.AdamW(others, betas=(0.9, 0.95), weight_decay=0, fused=True),
        ]

    def forward(self, batch: PackedBatch) -> Tensor:
        with torch.autocast(batch.ids.device.type, torch.bfloat16, enabled=self._has_bfloat16):
            states = self.network(batch.ids, batch.positions, packed_attention(batch.positions))
            # On a CPU, few enough logits at a time that they stay in its cache.
            size = (
                batch.ids.numel() if batch.ids.is_cuda else CPU_LOGITS // len(self.network.embedding.weight)
            )
            chunks = zip(states.flatten(0, 1).split(size), batch.targets.flatten().split(size), strict=True)
            losses = [
                functional.cross_entropy(
                    self.network.logits(part), targets, ignore_index=PAD, reduction="sum"
                )
                for part, targets in chunks
            ]
        loss = torch.stack(losses).sum()
        return torch.stack([torch.zeros_like(loss), loss / batch.total])

    def training_epoch(self, seed: str) -> PackedEpoch:
        return PackedEpoch(self._training, seed, self._config.rows, self._config.row_tokens)

    def validation_epoch(self) -> PackedEpoch:
        rows, tokens = self._config.rows, self._config.row_tokens
        return PackedEpoch(self._validation, "validation", rows, tokens, is_validation=True)

    def set_rates(self, step: int, progress: float) -> None:
        share = min(1, progress / WARMUP_SHARE, (1 - progress) / DECAY_SHARE)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = share * group["peak"]

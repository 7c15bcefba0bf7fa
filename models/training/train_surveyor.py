"""Trains the page surveyor on generated patches and writes it as ONNX.

python train_surveyor.py PATCHES.npz OUT.onnx [--steps N] [--seed N]
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from layers import layer
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

BATCH = 16
# Cells along the side of a patch.
CELLS = 14


def doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class Surveyor(nn.Module):
    """A small U-Net. Widths are multiples of 16, which ONNX Runtime's fastest kernels need."""

    def __init__(self) -> None:
        super().__init__()
        self.down4 = layer(1, 32, 6, 4)
        self.down8 = nn.Sequential(layer(32, 32, stride=2), layer(32, 32))
        self.down16 = nn.Sequential(layer(32, 64, stride=2), layer(64, 64))
        self.down32 = nn.Sequential(layer(64, 64, stride=2), layer(64, 64), layer(64, 64))
        self.up16 = layer(64, 64)
        self.narrow8 = layer(64, 32, 1)
        self.up8 = nn.Sequential(layer(32, 32), layer(32, 16, 1))
        self.narrow4 = layer(32, 16, 1)
        self.up4 = layer(16, 16)
        self.cores = nn.Conv2d(16, 4, 1)
        self.cells = nn.Sequential(layer(64, 64, 1), nn.Conv2d(64, 10, 1))

    def forward(self, page: Tensor) -> tuple[Tensor, Tensor]:
        at4 = self.down4(page)
        at8 = self.down8(at4)
        at16 = self.down16(at8)
        at16 = self.up16(at16 + doubled(self.down32(at16)))
        at8 = self.up8(at8 + doubled(self.narrow8(at16)))
        at4 = self.up4(self.narrow4(at4) + doubled(at8))
        return functional.pixel_shuffle(self.cores(at4), 2), self.cells(at16)


class Probabilities(nn.Module):
    """By cell: no text, legible, blurred, shaken, coarse; four quarter turns anticlockwise; glare."""

    def __init__(self, surveyor: Surveyor) -> None:
        super().__init__()
        self.surveyor = surveyor

    def forward(self, page: Tensor) -> tuple[Tensor, Tensor]:
        cores, cells = self.surveyor(page)
        parts = [cells[:, :5].softmax(1), cells[:, 5:9].softmax(1), cells[:, 9:].sigmoid()]
        return cores.sigmoid(), torch.cat(parts, 1)


def weighted(losses: Tensor, weights: Tensor) -> Tensor:
    return (losses * weights).sum() / weights.sum().clamp(min=1)


def errors(cores: Tensor, cells: Tensor, true_cores: Tensor, labels: Tensor, turns: Tensor) -> Tensor:
    text, causes, glare, hidden = labels[:, :1], labels[:, 1:4], labels[:, 4], labels[:, 5]
    lost = causes.amax(1, keepdim=True)
    by_cause = causes / causes.sum(1, keepdim=True).clamp(min=1e-3) * lost
    states = torch.cat([1 - text, text * (1 - lost), text * by_cause], 1)
    legible = states[:, 1]
    # Where text is lost, the exact run of its lines matters little.
    care = functional.interpolate(1 - 0.85 * text * lost, scale_factor=8.0)
    # Lines that run together cannot be read, so the gaps beside them matter most.
    care = care * (1 + 2 * (functional.max_pool2d(true_cores, 3, 1, 1) - true_cores))
    binary = functional.binary_cross_entropy_with_logits
    ways = turns[:, None, None].expand_as(legible)
    return torch.stack(
        [
            4 * weighted(binary(cores, true_cores, reduction="none"), care),
            weighted(functional.cross_entropy(cells[:, :5], states, reduction="none"), 1 - hidden),
            0.8 * weighted(functional.cross_entropy(cells[:, 5:9], ways, reduction="none"), legible),
            2 * weighted(binary(cells[:, 9], glare, reduction="none"), (1 - hidden + glare).clamp(max=1)),
        ]
    )


def window(batch: Tensor, top: int, left: int, side: int) -> Tensor:
    scale = batch.shape[-1] // CELLS
    return batch[..., top * scale : (top + side) * scale, left * scale : (left + side) * scale]


def turned(batch: Tensor, turns: Tensor) -> Tensor:
    return torch.stack([one.rot90(int(turn), (1, 2)) for one, turn in zip(batch, turns, strict=True)])


def train(patches: Path, steps: int) -> Surveyor:
    with np.load(patches) as stored:
        pixels, cores, cells = (torch.from_numpy(stored[name]) for name in ("pixels", "cores", "cells"))
    network = Surveyor()
    matrices = [weights for weights in network.parameters() if weights.ndim == 2]
    others = [weights for weights in network.parameters() if weights.ndim != 2]
    optimisers = [torch.optim.Muon(matrices, 0.02, 0.02), torch.optim.AdamW(others, 4e-3, weight_decay=0)]
    schedules = [LambdaLR(each, lambda step: min((step + 1) / 100, 1 - step / steps)) for each in optimisers]
    turns = torch.arange(BATCH) % 4
    recent = torch.zeros(4)
    for step in range(1, steps + 1):
        chosen = torch.randint(len(pixels), (BATCH,))
        # Most steps see part of each patch, at a third of the cost. Large type needs the whole.
        side = CELLS if step % 4 == 0 or step > 0.95 * steps else 8
        top, left = torch.randint(CELLS - side + 1, (2,)).tolist()
        page, true_cores, labels = (
            turned(window(batch, top, left, side), turns) / 255
            for batch in (pixels[chosen, None], cores[chosen, None], cells[chosen])
        )
        with torch.autocast("cpu", torch.bfloat16):
            found_cores, found_cells = network((1 - page).to(memory_format=torch.channels_last))
        parts = errors(found_cores.float(), found_cells.float(), true_cores, labels, turns)
        network.zero_grad()
        torch.autograd.backward(parts.sum())
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        recent += parts.detach()
        if step % 200 == 0:
            print(step, "lines, state, turn, glare:", (recent / 200).numpy().round(3), flush=True)
            recent.zero_()
    trained: Surveyor = network.eval()
    return trained


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patches", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=9_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    torch.onnx.export(
        Probabilities(train(args.patches, args.steps)).eval(),
        (torch.zeros(1, 1, 224, 224),),
        args.out,
        input_names=["ink"],
        output_names=["cores", "cells"],
        dynamic_axes={"ink": {2: "height", 3: "width"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    main()

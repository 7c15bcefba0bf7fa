"""Trains the reader on strips that are generated as it goes, and writes it as ONNX.

python train_reader.py OUT.onnx [--steps N] [--seed N] [--fonts DIR] [--word-lists DIR]

It keeps its progress beside OUT, and resumes from there.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from layers import oblong
from phrases import ALPHABET
from strips import HEIGHT, NO_TEXT, UPRIGHT, Strip, Strips
from torch import Tensor, nn
from torch.nn import functional

BATCH = 32
# Pixels to one step of the output.
STEP = 4
WIDTH = 128


class Reader(nn.Module):
    """Convolutions down to one row, then along it. Each step sees about four letters to either side."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.Sequential(
            oblong(1, 32, (6, 6), (2, 2), (2, 2)),
            oblong(32, 48, (3, 3), (2, 2), (1, 1)),
            oblong(48, 64, (3, 3), (2, 1), (1, 1)),
            oblong(64, WIDTH, (3, 3), (1, 1), (0, 1)),
        )
        sizes = (3, 5, 3, 5)
        self.along = nn.ModuleList(oblong(WIDTH, WIDTH, (1, size), (1, 1), (0, size // 2)) for size in sizes)
        self.letters = nn.Conv2d(WIDTH, len(ALPHABET) + 1, 1)
        self.sorts = nn.Conv2d(WIDTH, 4, 1)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        features = self.down(ink)
        for layer in self.along:
            features = features + layer(features)
        return self.letters(features)[:, :, 0].transpose(1, 2), self.sorts(features)[:, :, 0].transpose(1, 2)


class Probabilities(nn.Module):
    """By step: the likeliest letter, where 0 is none; how likely it is; and the scores of the four sorts."""

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self.reader = reader

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        letters, sorts = self.reader(ink)
        likelihoods, likeliest = letters.softmax(2).max(2)
        return likeliest, likelihoods, sorts


def batches(strips: Strips) -> Iterator[list[Strip]]:
    """Strips of like width go together, so that little of a batch is padding."""
    while True:
        made = sorted((strips.next() for _ in range(24 * BATCH)), key=lambda strip: strip.ink.shape[1])
        for start in strips.rng.sample(range(0, len(made), BATCH), 24):
            yield made[start : start + BATCH]


def errors(network: Reader, batch: list[Strip]) -> Tensor:
    widths = [strip.ink.shape[1] for strip in batch]
    ink = np.zeros((len(batch), 1, HEIGHT, -(-max(widths) // 32) * 32), np.float32)
    for row, strip, width in zip(ink, batch, widths, strict=True):
        row[0, :, :width] = strip.ink
    letters, sorts = network(torch.from_numpy(ink).to(memory_format=torch.channels_last))
    steps = torch.tensor([-(-width // STEP) for width in widths])
    wanted = torch.tensor(
        [ALPHABET.index(each) + 1 for strip in batch for each in strip.text], dtype=torch.long
    )
    lengths = torch.tensor([len(strip.text) for strip in batch])
    by_step = letters.log_softmax(2).transpose(0, 1)
    spelling = functional.ctc_loss(by_step, wanted, steps, lengths, reduction="none", zero_infinity=True)
    is_spelt = torch.tensor([strip.sort in (UPRIGHT, NO_TEXT) for strip in batch])
    inside = (torch.arange(sorts.shape[1]) < steps[:, None])[:, :, None]
    mean_sorts = (sorts * inside).sum(1) / steps[:, None]
    sorting = functional.cross_entropy(mean_sorts, torch.tensor([strip.sort for strip in batch]))
    # Divided by a usual length, so that a letter counts the same in a short strip as in a long one.
    return torch.stack([(spelling * is_spelt).mean() / 16, 0.3 * sorting])


def orthogonal(matrix: Tensor) -> Tensor:
    """Muon's step. PyTorch's own works in bfloat16, which is very slow on a CPU without it."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.775 * square + 2.0315 * square @ square) @ matrix
    return matrix


def train(progress: Path, steps: int, strips: Strips) -> Reader:
    network = Reader()
    matrices = [weights for weights in network.parameters() if weights.ndim == 2]
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    adam = torch.optim.AdamW([each for each in network.parameters() if each.ndim != 2], weight_decay=0)
    done = 0
    if progress.exists():
        done, weights, adam_state = torch.load(progress)
        network.load_state_dict(weights)
        adam.load_state_dict(adam_state)
        strips.rng.seed(done)
    recent = torch.zeros(2)
    for step, batch in zip(range(done + 1, steps + 1), batches(strips), strict=False):
        pace = min(step / 100, 1 - step / steps + 0.005)
        parts = errors(network, batch)
        network.zero_grad()
        torch.autograd.backward(parts.sum())
        adam.param_groups[0]["lr"] = 3e-3 * pace
        adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(matrices, momenta, strict=True):
                momentum.lerp_(matrix.grad, 0.05)
                matrix.mul_(1 - 0.012 * pace * 0.03).sub_(
                    0.012 * pace * orthogonal(matrix.grad.lerp(momentum, 0.95))
                )
        recent += parts.detach()
        if step % 250 == 0:
            print(step, "spelling, sort:", (recent / 250).numpy().round(4), flush=True)
            recent.zero_()
            torch.save((step, network.state_dict(), adam.state_dict()), progress)
    trained: Reader = network.eval()
    return trained


def export(network: Reader, out: Path) -> None:
    torch.onnx.export(
        Probabilities(network).eval(),
        (torch.zeros(1, 1, HEIGHT, 256),),
        out,
        input_names=["ink"],
        output_names=["letters", "likelihoods", "sorts"],
        dynamic_axes={"ink": {3: "width"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(out)
    onnx.helper.set_model_props(model, {"alphabet": ALPHABET})
    onnx.save(model, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=27_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fonts", type=Path, default=Path("/usr/share/fonts"))
    parser.add_argument("--word-lists", type=Path, default=Path("/usr/share/dict"))
    args = parser.parse_args()

    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    strips = Strips(args.fonts, args.word_lists, args.seed)
    export(train(args.out.with_suffix(".progress"), args.steps, strips), args.out)


if __name__ == "__main__":
    main()

"""The building block of both networks."""

import torch
from torch import Tensor, nn
from torch.nn import functional

Pair = tuple[int, int]


class Convolution(nn.Module):
    """Keeps its weights as a matrix, which is what the Muon optimiser works on."""

    def __init__(self, inputs: int, outputs: int, size: Pair, stride: Pair, padding: Pair) -> None:
        super().__init__()
        self.shape, self.stride, self.padding = (outputs, inputs, *size), stride, padding
        width = inputs * size[0] * size[1]
        self.matrix = nn.Parameter(torch.randn(outputs, width) / width**0.5)

    def forward(self, features: Tensor) -> Tensor:
        weights = self.matrix.view(self.shape)
        if self.training:
            weights = weights.to(memory_format=torch.channels_last)
        return functional.conv2d(features, weights, None, self.stride, self.padding)


def oblong(inputs: int, outputs: int, size: Pair, stride: Pair, padding: Pair) -> nn.Sequential:
    convolution = Convolution(inputs, outputs, size, stride, padding)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(True))


def layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (size - stride + 1) // 2
    return oblong(inputs, outputs, (size, size), (stride, stride), (padding, padding))

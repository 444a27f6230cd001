"""Our own detector: a finder proposes places in the whole frame, a judge looks closely at each.

Both take BGR pixels from 0 to 255 and use only convolutions, ReLU, addition and nearest-neighbour
upsampling, which every int8 runtime runs fast.
"""

from torch import Tensor, nn
from torch.nn import functional

from ballvision.detectors.crops import CROP_SIZE


def conv(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, pad: bool = True
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2 * pad, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Stem(nn.Conv2d):
    """Convolves (pixels - 128) / 32, with that scaling folded in so that raw pixels can be fed."""

    bias: Tensor

    def forward(self, pixels: Tensor) -> Tensor:
        weight = self.weight / 32
        bias = -128 * weight.sum(dim=(1, 2, 3)) + self.bias
        return functional.conv2d(pixels, weight, bias, self.stride).relu_()


class Finder(nn.Module):
    """From `grid.finder_input` to each 8x8 cell's four box terms and heat logit for each family."""

    def __init__(self, families: int) -> None:
        super().__init__()
        self.down8 = nn.Sequential(
            Stem(12, 16, (4, 1), (4, 1)), conv(16, 32, stride=2), conv(32, 32)
        )
        self.down16 = nn.Sequential(conv(32, 48, stride=2), conv(48, 48))
        self.down32 = nn.Sequential(conv(48, 64, stride=2), conv(64, 64), conv(64, 48))
        self.up16 = conv(48, 32)
        self.up8 = conv(32, 32, kernel=1)
        self.head = nn.Conv2d(32, 4 + families, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[4:], -4.0)  # nearly every cell is empty

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.down8(pixels)
        middle = self.down16(fine)
        middle = self.up16(middle + functional.interpolate(self.down32(middle), scale_factor=2.0))
        return self.head(self.up8(fine + functional.interpolate(middle, scale_factor=2.0)))


class Judge(nn.Module):
    """For each crop: four box terms, a logit for "no ball", then one for each kind of ball."""

    def __init__(self, kinds: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            Stem(3, 16, 4, 2),
            conv(16, 32, stride=2),
            conv(32, 32),
            conv(32, 64, stride=2),
            conv(64, 64),
            conv(64, 96, stride=2),
        )
        side = -(-CROP_SIZE // 16)
        self.summary = conv(96, 160, side, pad=False)
        self.head = nn.Conv2d(160, 5 + kinds, 1)

    def forward(self, crops: Tensor) -> Tensor:
        return self.head(self.summary(self.features(crops)))


class TinyNet(nn.Module):
    def __init__(self, families: int, kinds: int) -> None:
        super().__init__()
        self.finder = Finder(families)
        self.judge = Judge(kinds)

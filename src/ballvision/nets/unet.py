"""U-Net, with a mask for each class."""

from collections.abc import Sequence

import segmentation_models_pytorch as smp
from timm.layers import freeze_batch_norm_2d
from torch import Tensor, nn
from torch.nn import functional

from ballvision.core.detections import Detections
from ballvision.core.recipes import UNet
from ballvision.nets.paper_net import PaperNet
from ballvision.nets.pretrained import Normalize, fetching


class Segmenter(PaperNet):
    decoder, output_names = "masks", ("chances",)

    def __init__(self, settings: UNet, classes: Sequence[str], pretrained: bool) -> None:
        super().__init__(classes)
        self._settings = settings
        self.normalize = Normalize(settings.backbone)
        with fetching(settings.backbone):
            weights = pretrained or None
            self.unet = smp.Unet(f"tu-{settings.backbone}", 5, weights, classes=len(classes))
        self.unet.segmentation_head.insert(0, nn.Dropout2d(settings.dropout))
        if "xception" in settings.backbone:  # its unpadded stem would shift the finest features
            for conv in [m for m in self.backbone.modules() if isinstance(m, nn.Conv2d)][:2]:
                conv.padding = (1, 1)
        if settings.frozen_norm:
            freeze_batch_norm_2d(self.unet.encoder)
        self._dice = smp.losses.DiceLoss("multilabel")
        self._jaccard = smp.losses.JaccardLoss("multilabel")

    @property
    def backbone(self) -> nn.Module:
        return self.unet.encoder

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        return (self.unet(self.normalize(pixels)).sigmoid(),)

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        logits, settings = self.unet(self.normalize(pixels)).float().contiguous(), self._settings
        wanted = self.class_masks(truths).to(logits)
        return {
            "dice": settings.dice * self._dice(logits, wanted),
            "iou": settings.jaccard * self._jaccard(logits, wanted),
            "bce": settings.bce * functional.binary_cross_entropy_with_logits(logits, wanted),
        }

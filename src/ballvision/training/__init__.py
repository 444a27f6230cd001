"""Training and export."""

from ballvision.core.errors import require_extra

require_extra("train", "Training", "torch", "accelerate", "onnx", "matplotlib", "jinja2")

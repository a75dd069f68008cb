"""Run under scripts/pytorch: writes a CNN, and what it answers."""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

directory = Path(sys.argv[1])
torch.manual_seed(0)
network = nn.Sequential(
    *(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)),
    *(nn.Conv2d(8, 8, 3), nn.ReLU(), nn.Flatten(), nn.Linear(200, 10)),
).eval()
images = torch.randn(100, 3, 16, 16)
axes = {"image": {0: "batch"}, "scores": {0: "batch"}}
names = {"input_names": ["image"], "output_names": ["scores"]}
torch.onnx.export(
    network, images[:1], directory / "cnn.onnx", dynamic_axes=axes, dynamo=False, **names
)

np.savez(directory / "answers.npz", images=images.numpy(), scores=network(images).detach().numpy())

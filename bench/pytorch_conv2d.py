"""PyTorch's side of the conv2d case, which scripts/pytorch runs in an environment of its own.

The arguments are a .npz file with `images` and `weight`, and a .npy file for the first image's
result. For each line of input it convolves every image, and prints the seconds that this took.
"""

import sys
import time

import numpy as np
import torch


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    operands = np.load(sys.argv[1])
    images, weight = (torch.from_numpy(operands[name]) for name in ("images", "weight"))
    np.save(sys.argv[2], torch.nn.functional.conv2d(images[0], weight).numpy())
    for _ in sys.stdin:
        started = time.perf_counter()
        for image in images:
            torch.nn.functional.conv2d(image, weight)
        print(time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main()

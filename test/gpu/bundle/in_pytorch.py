"""The first three works of tables.sql in PyTorch, from rows in host memory to results there."""

import statistics
import sys
import time

import torch

divisor = int(sys.argv[1])
ROWS, WIDTH, HIDDEN = 100_000 // divisor**2, 768 // divisor, 2048 // divisor
QUERIES, CENTRES = 4000 // divisor, 1000 // divisor
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def network(rows: torch.Tensor, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    return torch.linalg.norm(torch.relu(rows @ first.T) @ second.T, dim=1).sum()


def neighbors(rows: torch.Tensor, queries: torch.Tensor) -> torch.Tensor:
    return torch.cdist(queries, rows).topk(10, largest=False).values.sum()


def kmeans(rows: torch.Tensor) -> torch.Tensor:
    """Ten of Lloyd's iterations, with no seeding."""
    centres = rows[:CENTRES]
    for _ in range(10):
        nearest = torch.cdist(rows, centres).argmin(1)
        sums = torch.zeros_like(centres).index_add_(0, nearest, rows)
        centres = sums / torch.bincount(nearest, minlength=CENTRES).clamp(min=1)[:, None]
    return centres


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rows = torch.randn(ROWS, WIDTH)
    works = {
        network: [rows, torch.randn(HIDDEN, WIDTH), torch.randn(WIDTH, HIDDEN)],
        neighbors: [rows, torch.randn(QUERIES, WIDTH)],
        kmeans: [rows],
    }
    print(f"Seconds in PyTorch {torch.__version__} on {DEVICE}, as medians of 3 after a warm-up")
    for work, operands in works.items():
        times = []
        for _ in range(4):
            started = time.perf_counter()
            work(*(operand.to(DEVICE) for operand in operands)).cpu()
            times.append(time.perf_counter() - started)
        print(f"{work.__name__:10} {statistics.median(times[1:]):8.3f}")


main()

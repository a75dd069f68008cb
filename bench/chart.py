"""One bar chart of the extension's speed beside other tools, losses included."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from bench.measure import Result
from bench.report import multiple

# The other rows compare the extension with itself, or with a bound.
COLOURS = {
    "pgvector": "#0072b2",
    "PL/Python on bytea": "#e69f00",
    "fetch and NumPy": "#009e73",
    "DuckDB": "#cc79a7",
}
# Behind a label, so that the line at 1 does not strike it out.
CLEAR = {"facecolor": "white", "edgecolor": "none", "pad": 0}


def draw(results: list[Result], path: Path) -> None:
    groups = {peer: [r for r in results if r.peer_name == peer] for peer in COLOURS}
    shown = [result for group in groups.values() for result in group]
    figure = Figure(figsize=(8, 1.2 + 0.24 * len(shown)), layout="constrained")
    axes = figure.subplots()
    for peer, group in groups.items():
        if group:
            places, ratios = [shown.index(r) for r in group], [r.ratio for r in group]
            bars = axes.barh(places, ratios, color=COLOURS[peer], label=peer)
            axes.bar_label(bars, [multiple(ratio) for ratio in ratios], padding=3, bbox=CLEAR)
    axes.set_yticks(range(len(shown)), [result.work.replace("`", "") for result in shown])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.margins(x=0.1, y=0.01)
    axes.set_xlabel("times the other's speed; left of the line, tensor is slower")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(COLOURS), frameon=False)
    # Text stays text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tensor"}):
        figure.savefig(path, metadata={"Date": None})

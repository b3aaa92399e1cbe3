"""Draws the JSON of `lanewise-bench --suite segment-sweep` as an SVG: a panel for each key type."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.ticker import FuncFormatter, NullLocator

# Key type, then distribution, then (mean length, speedup).
Curves = dict[str, dict[str, list[tuple[int, float]]]]

# Text stays text, which keeps the file small. The salt makes its element names repeat.
STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "lanewise", "font.size": 9}


def read_curves(path: Path) -> tuple[Curves, str]:
    """Returns the curves of the first section that has any, and the name of its device."""
    for section in json.loads(path.read_text(encoding="utf-8"))["sections"]:
        curves: Curves = defaultdict(lambda: defaultdict(list))
        for row in section["rows"]:
            shape, _, length = row.get("segments", "").partition(":")
            if shape != "mean":
                continue
            if not row["passed"]:
                raise ValueError(f"the row {row['type']} {row['input']} {row['segments']} is wrong or failed")
            if row["speedup"] is not None:
                curves[row["type"]][row["input"]].append((int(length), row["speedup"]))
        if curves:
            return curves, section["device"]
    raise ValueError("no row has both mean:N segments and a peer")


def draw(curves: Curves, device: str, path: Path) -> None:
    figure, grid = plt.subplots(
        1, len(curves), figsize=(9, 2.9), sharey=True, squeeze=False, layout="constrained"
    )
    for panel, (key_type, inputs) in zip(grid[0], curves.items(), strict=True):
        for name, points in inputs.items():
            lengths, speedups = zip(*sorted(points), strict=True)
            panel.plot(lengths, speedups, marker=".", linewidth=1.2, label=name)
        panel.axhline(1, color="black", linewidth=0.8)
        panel.set(title=f"{key_type} keys", xlabel="Mean segment length", xscale="log")
        panel.set_yscale("log", base=2)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_minor_locator(NullLocator())
        panel.yaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:g}x"))
        panel.grid(color="0.9")
        panel.spines[["top", "right"]].set_visible(False)
    grid[0][0].set_ylabel("Speed over the fastest peer")
    figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.suptitle(f"Segmented sort on {device}")
    figure.savefig(path, format="svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="written by --json")
    parser.add_argument("chart", type=Path, help="the SVG to write")
    arguments = parser.parse_args()
    try:
        with plt.rc_context(STYLE):
            draw(*read_curves(arguments.results), arguments.chart)
    except OSError as problem:
        parser.exit(1, f"{problem}\n")
    except (KeyError, TypeError):
        parser.exit(1, f"{arguments.results}: not written by lanewise-bench --json\n")
    except ValueError as problem:
        parser.exit(1, f"{arguments.results}: {problem}\n")


if __name__ == "__main__":
    main()

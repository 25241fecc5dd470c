"""The FLDA paper's figures 3 and 4: right answers in the top k, and MAP."""

from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from followlens.evaluate.questions import DEPTHS, Results, scores


def draw(results: Results, path: Path) -> None:
    """Figure 3 is drawn for the two groups with most questions, or else for all together."""
    groups = np.array([question.group for question in results.questions])
    largest = [name for name, count in Counter(groups.tolist()).most_common(2) if count > 1]
    panels = {name: groups == name for name in largest} or {"All queries": groups == groups}
    figure = Figure(figsize=(5 * (len(panels) + 1), 4), layout="constrained")
    *found, precision = figure.subplots(1, len(panels) + 1)
    for axes, (name, chosen) in zip(found, panels.items(), strict=True):
        for hits in results.hits.values():
            axes.plot(np.arange(1, hits.shape[1] + 1), hits[chosen].cumsum(1).mean(0))
        axes.set_title(name[:50], parse_math=False)
        axes.set(xlabel="k", ylabel="Right answers in the top k")
    depths = range(5, max(DEPTHS) + 1, 5)
    for method in results.hits:
        precision.plot(depths, [scores(results, method, k).mean() for k in depths], label=method)
    precision.set(title="All queries", xlabel="k", ylabel="MAP at k")
    figure.legend(loc="outside right center")
    figure.savefig(path)

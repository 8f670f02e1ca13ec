"""Redraws the paper's claims, on your own set or on the unit disc."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import scribble_dsl as sd

DISC = "var x, y; x^2 + y^2 <= 1"
FORMATS = (".png", ".svg", ".pdf")
COLOURS = {"paper": "C0", "newton": "C1", "scribble": "C2", "pgd": "C3", "ftl": "C3", "ftrl": "C0"}


def slope(model):
    """A loss vector along a chord of K, scaled so that no loss in K exceeds 1 in size."""
    if not model.dimension:
        raise ValueError("the set is a single point, so there is nothing to learn")
    across = np.cos(np.arange(len(model.names)))
    chord = model.minimize(-across) - model.minimize(across)
    return chord / max(abs(chord @ model.minimize(sign * chord)) for sign in (1, -1))


def curves(axes, title, comparison, methods):
    for method in methods:
        rows = comparison.rows_of(method)
        mean, low, high = np.transpose([(row.regret, row.low, row.high) for row in rows])
        exponent = comparison.exponents[method]
        label = method if exponent is None else f"{method}: $T^{{{exponent:.2f}}}$"
        style = "x--" if method == "newton" else "o-"  # it would hide `paper`
        axes.loglog(comparison.horizons, mean, style, color=COLOURS[method], label=label)
        axes.fill_between(comparison.horizons, low, high, color=COLOURS[method], alpha=0.2, lw=0)
    axes.set(title=title, xlabel="horizon T", ylabel="mean regret")
    axes.legend()


def claims(model, horizons, seeds):
    vector = slope(model)
    constant = np.broadcast_to(vector, (horizons[-1], len(vector)))
    bandits = ["paper", "newton", "scribble", "pgd"]
    steady = sd.compare(model, constant, bandits, horizons=horizons, seeds=seeds)
    print(f"A constant loss\n{steady}\n")

    # After half a step, each loss turns the sum around, so the leader is always in the wrong place.
    turns = horizons[:3]
    signs = np.append(0.5, (-1.0) ** np.arange(1, turns[-1]))
    swinging = sd.compare(model, np.outer(signs, vector), ["ftl", "ftrl"], horizons=turns, seeds=1)
    print(f"An alternating loss\n{swinging}\n")

    figure = Figure(figsize=(17, 9), layout="constrained")
    layout = [["rate", "bound", "set"], ["step", "leader", "set"]]
    panels = figure.subplot_mosaic(layout, width_ratios=[1, 1, 1.5])
    rate = r"SCRiBLe's $\sqrt{T \log T}$ against BanditPGD's $T^{3/4}$"
    curves(panels["rate"], rate, steady, ["paper", "scribble", "pgd"])
    bounds = steady.bounds
    panels["bound"].plot(list(bounds), list(bounds.values()), "k--", label="Theorem 5.3")
    curves(panels["bound"], "Algorithm 1 against its bound", steady, ["paper"])
    curves(panels["step"], "One Newton step against the argmin", steady, ["paper", "newton"])
    curves(panels["leader"], "Following the leader needs a regulariser", swinging, ["ftl", "ftrl"])
    sd.plot(model, sd.run(model, constant[:3000], "paper", keep_points=True), axes=panels["set"])
    panels["set"].set_title("Dikin ellipsoids flatten toward the boundary")
    return figure


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="a model; the unit disc if there is none")
    parser.add_argument("-o", "--output", default="paper_claims.png", help=", ".join(FORMATS))
    parser.add_argument("--quick", action="store_true", help="to 10,000 rounds, not a million")
    arguments = parser.parse_args(argv)
    output = Path(arguments.output)
    if output.suffix.lower() not in FORMATS or not output.parent.is_dir():  # before the long runs
        parser.error(f"{output} has to be in a folder that exists, and end in {', '.join(FORMATS)}")
    horizons = [1000, 3000, 10_000] if arguments.quick else [1000, 10_000, 100_000, 1_000_000]
    try:
        model = sd.load(arguments.file) if arguments.file else sd.parse(DISC)
        claims(model, horizons, seeds=4 if arguments.quick else 10).savefig(output)
    except (ValueError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()

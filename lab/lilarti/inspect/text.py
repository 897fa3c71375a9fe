"""The facts of `aplysia inspect` as tables for a terminal."""

from collections.abc import Sequence

from aplysia.lab.lilarti.inspect.facts import Facts
from aplysia.lab.terminal import aligned

_TRAINING = """\
{0} on {examples:,} examples, {criterion} criterion, seed {seed}: {ending}
{presentations:,} presentations, of which {corrected:,} needed correcting
{passes:,} passes: {passes_per_example:.1f} an example, and {most_passes:,} on the hardest"""
_MARGINS = {"output": "window {tolerance}", "hidden": "dither {dither}"}


def _range(ends: Sequence[float] | None, style: str) -> str:
    return " to ".join(dict.fromkeys(format(end, style) for end in ends or ()))


def _overview(facts: Facts) -> str:
    """The counts, the sheets and the links."""
    counts = (
        f"{facts['neurons']:,} neurons ({facts['neurons'] - facts['targets']:,} only sources, "
        f"{facts['targets']:,} targets), {facts['connections']:,} connections ({facts['trainable']:,} "
        f"trainable), fan-in up to {facts['max_fan_in']:,}"
    )
    sheets = (
        [
            *(row["name"], row["role"], "{},{}".format(*row["at"]), "{} x {}".format(*row["shape"])),
            *(_range(row["fan_in"], ","), row["onset"], row["saturation"], row["limit"]),
            _MARGINS.get(row["role"], "").format(**row),
        ]
        for row in facts["sheets"]
    )
    links = (
        [
            *(row["source"], row["target"], "random" if row["random"] else "regular"),
            *(row[kind] or "" for kind in ("trainable", "fixed", "i0")),
            _range(row["weights"], ".4f"),
            "" if row["catalyst"] is None else f"{row['catalyst']:.1%}",
        ]
        for row in facts["links"]
    )
    of_sheets = ["sheet", "role", "at", "shape", "fan-in", "onset", "saturation", "limit", ""]
    of_links = ["source", "target", "wiring", "trainable", "fixed", "I0", "weights", "catalyst"]
    return "\n\n".join([counts, aligned([of_sheets, *sheets], 3), aligned([of_links, *links], 3)])


def _neuron(facts: Facts) -> str:
    """One neuron's terminals and connections."""
    title = "Sheet {}, row {}, column {}".format(facts["sheet"], *facts["position"])
    terminals = ", ".join(f"{name} {value:,}" for name, value in facts["terminals"].items())
    parts = [f"{title}: {terminals}" if terminals else title]
    for end, way, word in (("inputs", "in", "from"), ("outputs", "out", "to")):
        rows = (
            [c["sheet"], c["kind"], *c["position"], f"{c['weight']:.4f}", c["catalyst"], c.get("output", "")]
            for c in facts[end]
        )
        header = [word, "kind", "row", "column", "weight", "catalyst", "its output" if terminals else ""]
        table = f"\n{aligned([header, *rows], 2)}" if facts[end] else ""
        parts.append(f"Connections {way}: {len(facts[end]):,}{table}")
    return "\n\n".join(parts)


def summary(facts: Facts) -> str:
    """One neuron if the facts hold one, or else the whole net; then the input that it was shown."""
    parts = [_neuron(facts["neuron"]) if "neuron" in facts else _overview(facts)]
    if "training" in facts and "neuron" not in facts:
        parts.append(_TRAINING.format(facts["training"]["mode"].upper(), **facts["training"]))
    if "input" in facts:
        parts.append("Shown {name}, it answers: {answer}".format(**facts["input"]))
    return "\n\n".join(parts)

"""Small random genomes that between them use every wiring feature, for comparing engines."""

from dataclasses import replace
from random import Random
from typing import Any

from aplysia.golden.errors import whole_number
from aplysia.golden.lilarti.genome import MAX_OUTPUT, Bundle, Genome, Layout, Link, Sheet, Sigmoid, Subsheet


def random_genome(seed: int, *, side: int = 4, hidden: int = 3) -> Genome:
    """A net that can learn: sensors and a keyboard on level 1, hidden sheets, then one or two I0 sheets.

    No sheet is longer than `side`, and there are at most `hidden` hidden ones.
    """
    whole_number("side", side, 1, 16)
    whole_number("hidden", hidden, 0, 16)
    rng = Random(seed)
    sensors = [_sheet(rng, f"sensor{n}", (1, n), side) for n in range(1, rng.randint(1, 2) + 1)]
    keyboard = _sheet(rng, "keyboard", (1, 10), side)
    depth = rng.randint(0, hidden)
    middle = [_sheet(rng, f"hidden{n}", (rng.randint(2, 2 + n), n), side) for n in range(1, depth + 1)]
    outputs = [_sheet(rng, f"output{n}", (depth + 3, n), side) for n in range(1, rng.randint(1, 2) + 1)]
    chain = [*sensors, *sorted(middle, key=lambda sheet: sheet.at), *outputs]

    links = []
    for index, target in enumerate(chain[len(sensors) :], len(sensors)):
        # One plain trainable bundle from the sheet below keeps a path open for signals and for errors.
        main = min(index, len(chain) - len(outputs)) - 1
        for other, source in enumerate(chain):
            bundles = []
            if other == main:
                bundles.append(Bundle(weight=min(1, rng.uniform(0.3, 1.2) / source.size)))
            if other <= index and rng.random() < 0.4:
                bundles += [_bundle(rng, source, target) for _ in range(rng.randint(1, 2))]
            if bundles:
                links.append(_link(rng, source, target, bundles))
        if target in outputs or rng.random() < 0.1:
            teacher = Bundle(reach=(0, 0), terminal="i0", weight=rng.uniform(0.3, 0.9))
            extra = [replace(_bundle(rng, keyboard, target), terminal="i0")] if rng.random() < 0.2 else []
            links.append(Link(source=keyboard.name, target=target.name, bundles=[teacher, *extra]))
    return Genome(sheets=[*chain, keyboard], links=links)


def _sheet(rng: Random, name: str, at: tuple[int, int], side: int) -> Sheet:
    onset = rng.choice([0, rng.uniform(0, 0.2)])
    saturation = rng.choice([1, rng.uniform(onset + 0.1, 0.7), rng.uniform(onset + 0.1, 0.7)])
    sigmoid = Sigmoid(onset=onset, saturation=saturation, window=rng.uniform(0.02, 0.2))
    return Sheet(
        name=name,
        at=at,
        shape=(rng.randint(1, side), rng.randint(1, side)),
        limit=rng.choice([1000, 1000, MAX_OUTPUT, rng.randint(100, MAX_OUTPUT)]),
        sigmoid=rng.choice([None, sigmoid]),
    )


def _subsheet(rng: Random, sheet: Sheet) -> Subsheet:
    rows, columns = (rng.randint(1, side) for side in sheet.shape)
    top, left = rng.randint(0, sheet.shape[0] - rows), rng.randint(0, sheet.shape[1] - columns)
    return Subsheet(shape=(rows, columns), centre=(top + 1 + rows // 2, left + 1 + columns // 2))


def _some(rng: Random, **options: Any) -> dict[str, Any]:
    """About a third of the options; the rest keep their defaults."""
    return {name: value for name, value in options.items() if rng.random() < 0.3}


def _bundle(rng: Random, source: Sheet, target: Sheet) -> Bundle:
    bundle = Bundle(
        reach=(rng.randint(0, 2), rng.randint(0, 2)) if rng.random() < 0.8 else None,
        weight=rng.choice([1, -1]) * rng.choice([1, *(rng.uniform(0, 0.3) for _ in range(5))]),
        catalyst=rng.choice([0, 1, rng.random(), 0.001]),
        **_some(
            rng,
            follow=(rng.random() < 0.5, rng.random() < 0.5),
            period=(rng.randint(1, 2), rng.randint(1, 3)),
            offset=(rng.randint(-1, 1), rng.randint(-1, 1)),
            inset=True,
            self_links=True,
            source_part=_subsheet(rng, source),
            target_part=_subsheet(rng, target),
            local_radial=rng.uniform(-0.5, 0.2),
            global_radial=rng.uniform(-0.5, 0.2),
            local_azimuthal=rng.uniform(-0.5, 0.2),
            global_azimuthal=rng.uniform(-0.5, 0.2),
            side=rng.choice(["inner", "outer"]),
        ),
    )
    return replace(bundle, **_some(rng, fan_in=rng.randint(1, Layout.of(bundle, source, target).area)))


def _link(rng: Random, source: Sheet, target: Sheet, bundles: list[Bundle]) -> Link:
    return Link(
        source=source.name,
        target=target.name,
        bundles=bundles,
        rate=rng.choice([1, rng.uniform(0.05, 1)]),
        **_some(
            rng,
            max_excitation=rng.uniform(0.3, 1),
            max_inhibition=rng.uniform(0, 1),
            asymmetry=rng.uniform(0.5, 1.9),
            excitation_cost=rng.choice([0, 32000, rng.uniform(0, 32000)]),
            inhibition_cost=rng.choice([0, 32000, rng.uniform(0, 32000)]),
        ),
    )

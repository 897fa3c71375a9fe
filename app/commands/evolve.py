"""Search for small LILARTI nets that learn your data well, by breeding their plans (genomes).

It writes the best genome at each size as TOML for `aplysia train`, with trials.csv and front.png.
Trials are kept as they finish. After Ctrl-C or a kill, the same command goes on from there.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from aplysia.boards import catalog
from aplysia.commands import Report, add_data_options, add_executor
from aplysia.golden.errors import whole_number
from aplysia.lab.terminal import aligned


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    add = parser.add_argument_group("the search").add_argument
    add(
        "--connections",
        type=int,
        metavar="N",
        help="the most connections in a net (default: as many as `aplysia train` would use)",
    )
    add("--board", help=f"breed only nets whose classifier core fits this: {catalog.CHOICES}")
    add("--population", type=int, default=20, metavar="N", help="new nets in each generation (default: 20)")
    add(
        "--generations", type=int, default=10, metavar="N", help="raise it to continue a search (default: 10)"
    )
    add("--epochs", type=int, metavar="N", help="the most epochs for each net (default: as in train)")
    add("--seed", type=int, default=0, help="seeds the search and each training (default: 0)")
    add_executor(parser)
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="folder for results (default: runs/evolve-NAME, after DATA)")
    add("--force", action="store_true", help="drop the trials in that folder and start again")


def run(args: Namespace) -> Report:
    from tqdm import tqdm

    from aplysia.golden.lilarti.genome import MAX_CONNECTIONS
    from aplysia.lab.evolution.breeding import Contest, breed
    from aplysia.lab.evolution.running import BEST, FRONT, JOURNAL, TRIALS, Judge, earlier_results, save
    from aplysia.lab.files import refuse_to_replace
    from aplysia.lab.lilarti.lessons import Plan
    from aplysia.lab.lilarti.network import Network
    from aplysia.lab.lilarti.study import Source, readings
    from aplysia.lab.sweeps.journal import open_database
    from aplysia.sim.executor import Executor

    population = whole_number("--population", args.population, 4, 1000)
    generations = whole_number("--generations", args.generations, 1, 100_000 // population)
    plan = Plan(seed=args.seed, epochs=args.epochs)
    board = None if args.board is None else catalog.find(args.board)
    folder = args.out or Path("runs", f"evolve-{Path(args.data).resolve().stem}")
    refuse_to_replace(earlier_results(folder), args.force or (folder / JOURNAL).exists())
    source = Source(**{field.name: getattr(args, field.name) for field in fields(Source)})
    training, unseen, _ = source.load(None, plan.seed)
    if (read := readings(training, unseen)) and not args.json:
        print(*read, sep="\n", flush=True)
    contest = Contest.on(training, plan.seed, plan.epochs)
    sized = len(Network.for_data(training, seed=plan.seed).net.wiring)
    most = sized if args.connections is None else args.connections
    whole_number("--connections", most, 1, MAX_CONNECTIONS)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        Executor(args.workers, args.scheduler) as executor,
        open_database(folder / JOURNAL, args.force, "search") as journal,
        tqdm(total=population * generations + 1, unit=" trials", leave=False, disable=None) as bar,
    ):
        judge = Judge(journal, contest, executor, bar, population, most, board and (board.name, board.source))
        beings = breed(contest, judge, population, generations, most, board)
        kept, (usual,) = judge.kept, judge([None])
        files = save(folder, beings, (sized, usual))
    front = [
        {"file": name, "connections": b.connections, "held_back": b.accuracy} for name, b in files.items()
    ]
    best = dict(front[-1], file=BEST)
    control = {"file": "(the sized net)", "connections": sized, "held_back": usual}
    for row, genome in (best, [*files.values()][-1].genome), (control, None):
        row["test"] = contest.trained(genome, training).accuracy(unseen) if len(unseen) else None
    table: list[list[object]] = [["genome", "connections", "held back", "test"]]
    for row in *front[:-1], best, control:
        shares = ("" if row.get(key) is None else f"{row[key]:.1%}" for key in ("held_back", "test"))
        table.append([row["file"], row["connections"], *shares])
    lines = [
        f"{len(beings):,} genomes tried on {len(contest.rows):,} training examples"
        + f", {kept:,} of them in an earlier run" * bool(kept),
        aligned(table, left=1),
        f"The best was picked for its held-back score, so judge it by the {len(unseen):,} test examples"
        if len(unseen)
        else "The held-back scores flatter, since genomes were picked for them; --test gives a fair one",
        f"Wrote the genomes, {TRIALS} and {FRONT} in {folder}",
    ]
    figures = {"trials": len(beings), "trials_kept": kept, "front": front, "best": best, "sized": control}
    return Report("\n".join(lines), figures | {"read": list(map(vars, read)), "out": str(folder)})

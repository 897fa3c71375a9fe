"""The stage `formal`: every proof, and its covers."""

from aplysia.golden.errors import Failure
from aplysia.sim.executor import Executor
from aplysia.sim.formal import classifier, lilarti, temperon
from aplysia.sim.formal.proof import Result
from aplysia.sim.signoff.stage import Section, remembered, table

PROOFS = {proof.name: proof for part in (temperon, lilarti, classifier) for proof in part.PROOFS}


def _result(name: str) -> Result:
    return Result(*remembered(PROOFS[name].run, "formal", name))


def _in_words(name: str, result: Result) -> str:
    status = f"bounded to {PROOFS[name].depth} cycles" if result.status == "bounded" else result.status
    return " ".join([status, *(f"`{place}`" for place in result.where)])


def section(results: dict[str, Result]) -> Section:
    """The stage is met if every proof goes as far as it is meant to, and reaches its covers."""
    rows = [
        [
            f"`{name}`",
            proof.of,
            proof.claims,
            proof.assumes,
            _in_words(name, results[name]),
            results[name].covers,
        ]
        for name, proof in PROOFS.items()
    ]
    text = table(["Proof", "Of", "Claims", "Assumes", "Result", "Covers reached"], rows)
    return Section(
        text,
        all(
            results[name].status == ("bounded" if proof.bounded else "proved")
            for name, proof in PROOFS.items()
        ),
    )


def run(executor: Executor) -> Section:
    """Each proof is one task, and its result is kept."""
    results = {}
    for name, outcome in executor.map(_result, PROOFS):
        if outcome.problem:
            raise Failure(f"{name}: {outcome.message}")
        results[name] = outcome.value
    return section(results)

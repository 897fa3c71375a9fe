"""The suites by name."""

from aplysia.boards import designs
from aplysia.golden.errors import InputError
from aplysia.sim.regress import sparse, steering
from aplysia.sim.regress.classifier import tests as classifier_tests
from aplysia.sim.regress.generic import suite_for
from aplysia.sim.regress.lilarti import tests as lilarti_tests
from aplysia.sim.regress.link import tests as link_tests
from aplysia.sim.regress.suite import Suite
from aplysia.sim.regress.temperon import tests as temperon_tests

SUITES: dict[str, Suite] = {
    module.SUITE.name: module.SUITE
    for module in (temperon_tests, lilarti_tests, link_tests, classifier_tests, sparse, steering)
}
SUITES |= {name: suite_for(name) for name in designs.names() if name not in SUITES}


def find(name: str) -> Suite:
    """The suite of that name."""
    if name not in SUITES:
        raise InputError(f"there is no suite {name!r}; choose from {', '.join(SUITES)}")
    return SUITES[name]

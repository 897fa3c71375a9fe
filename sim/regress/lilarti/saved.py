"""What brings a saved LILARTI case up to date, so that one from release 0.1.0 plays on today's processor."""

import numpy as np
from msgspec import structs

from aplysia.golden.lilarti.compiler import design_for
from aplysia.golden.lilarti.net import Ints
from aplysia.golden.lilarti.params import LilartiParams
from aplysia.golden.lilarti.program import BLOCK, Note, Op, mask_bits
from aplysia.golden.lilarti.registers import INDEX_BITS, Region
from aplysia.sim.regress.case import Action, Case, Request, Send, plain, tiled
from aplysia.sim.regress.lilarti.programs import Program
from aplysia.sim.regress.lilarti.session import Load, is_allowed

_OPS = np.array([Op.SWEEP, Op.SWEEP, Op.ALTER, Op.DITHER, Op.AIM, Op.FIRE])
"""Today's operation for each number of the first processor. Its `REFIRE` and `REVIEW` count as `FIRE`."""
_OLD_FIELDS = ("block", "example_block", "feeds", "judges", "lane", "error_slot", "opens", "begins", "ends")
"""Those that only a `Run` has. Today's processor has nothing like the last five."""
_FREE_REGIONS: dict[int, int] = {Region.LINE_MASKS: 30, Region.SUCCESS: 31}
"""The first processor left these two unused. Each has a stand-in that is still unused."""


class Run(Program):
    """A `Program` for the first dither processor, which had other instructions."""

    def program(self, p: LilartiParams) -> Program:
        """The same contents of the RAMs and the same lessons, with each line as the nearest of today's."""
        count = min(self.presentation + self.waves, p.instructions)
        blocks_in_a_page = mask_bits(p.lanes) // BLOCK

        def old(name: str, most: int) -> Ints:
            return tiled(self.fields.get(name, ()), count).clip(0, most)

        op = _OPS[old("op", len(_OPS) - 1)]
        page, block = np.divmod(old("block", p.neurons // BLOCK), blocks_in_a_page)
        lines = {
            "op": np.where((op == Op.FIRE) & old("feeds", 1), Op.FEED, op),
            "note": np.where(old("judges", 1), Note.ERROR, old("note", max(Note))) * (op >= Op.FIRE),
            "mask": old("mask", 2**BLOCK - 1) << BLOCK * block,
            "page": page,
            "sensor_page": old("example_block", p.example_values // BLOCK) // blocks_in_a_page,
        }
        fields = {name: values for name, values in self.fields.items() if name not in _OLD_FIELDS}
        fields |= {name: column.tolist() for name, column in lines.items()}
        order = [first // blocks_in_a_page for first in self.order]
        return Program(**structs.asdict(structs.replace(self, fields=fields, order=order)))


def migrated(case: Case, actions: list[Action]) -> Case:
    """The case in today's actions, on a design with room for its nets, which may take more than they did."""
    params = named = LilartiParams(**case.design)
    for action in actions:
        if isinstance(action, Load):
            params = design_for(action.net(), params)
    grown = {name: value for name, value in vars(params).items() if value != getattr(named, name)}

    net_is_needed = False
    for action in reversed(actions):
        if isinstance(action, Send):
            action.requests = [_still_unused(params, request, net_is_needed) for request in action.requests]
        else:
            net_is_needed = not isinstance(action, Load | Program)
    today = [action.program(params) if isinstance(action, Run) else action for action in actions]
    return structs.replace(case, design=case.design | grown, actions=plain(today))


def _still_unused(params: LilartiParams, request: Request, net_is_needed: bool) -> Request:
    """Move a request that only makes sense for an unused region: it is out of range, or would spoil a net."""
    write, address, data = request
    region, index = divmod(address, 1 << INDEX_BITS)
    if region in _FREE_REGIONS and ((write and net_is_needed) or not is_allowed(params, request)):
        region = _FREE_REGIONS[region]
    return write, region << INDEX_BITS | index, data

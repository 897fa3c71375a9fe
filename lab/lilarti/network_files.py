"""Saved networks: an `.npz` file with the genome, every connection, the coding and the training record."""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from aplysia.golden.cache import digest
from aplysia.golden.classifier.trained import Samples
from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.coding import Coding
from aplysia.golden.lilarti.genome import FULL_CATALYST, Genome
from aplysia.golden.lilarti.genome.wiring import Kind, Wiring
from aplysia.golden.lilarti.net import Net, Success
from aplysia.golden.lilarti.online import COLUMN
from aplysia.golden.lilarti.ports import Ports
from aplysia.lab.files import Archive, refuse_to_replace, save_archive
from aplysia.lab.lilarti.averaging import Average
from aplysia.lab.lilarti.datasets import Form
from aplysia.lab.lilarti.genomes import toml as genome_toml
from aplysia.lab.lilarti.network import KEPT_SAMPLES, Network
from aplysia.lab.lilarti.scaling import Scaling
from aplysia.lab.lilarti.training import Record

KIND, VERSION = "LILARTI network", 1
_CODING = "step", "offset", "ramps"
_SAMPLES, _SAMPLES_KIND = ".samples.npz", "set of LILARTI samples"
_AVERAGE = "readings", "total", "lead"


@dataclass
class _About:
    genome: str
    form: Form
    record: Record | None
    bits: int = 16
    scaling: Scaling | None = None
    success: tuple[Annotated[int, Meta(ge=0, lt=2**11)], Annotated[int, Meta(ge=0, lt=2**16)]] = (0, 0)
    stream: bool = False


def save_network(network: Network, path: str | Path, force: bool = False) -> None:
    """Write a network to an `.npz` file, with all that it needs to answer or to go on training.

    The file holds none of the training examples. An existing file is replaced only with `force`.
    """
    refuse_to_replace([Path(path)], force)
    genome, coding = genome_toml.format_genome(network.net.genome), network.coding
    about = _About(genome, network.form, network.record, coding.bits, network.scaling, network.net.success)
    arrays = vars(network.net.wiring) | {name: getattr(coding, name) for name in _CODING}
    if network.columns is not None:
        about.stream, arrays["columns"] = True, network.columns
    if about.record and about.record.average:
        arrays |= {name: np.asarray(getattr(about.record.average, name)) for name in _AVERAGE}
        about.record = replace(about.record, average=None)
    save_archive(Path(path), KIND, VERSION, msgspec.to_builtins(about), arrays)


def load_network(path: str | Path) -> Network:
    """Read a network that `save_network` or `aplysia train` wrote, in this release or an earlier one."""
    archive = Archive(Path(path))
    saved = archive.about(KIND, VERSION)
    arrays = {field.name: archive.array(field.name) for field in fields(Wiring)}
    coded = [] if saved.get("scaling") else [archive.array(name) for name in _CODING]
    try:
        about = msgspec.convert(saved, _About)
        net = checked_net(genome_toml.parse(about.genome), Wiring(**arrays))
        net = replace(net, success=Success(*about.success))
        coding = _converted(about.scaling, net, about.form) if about.scaling else Coding(about.bits, *coded)
        network = Network(net, about.form, coding, about.record, about.scaling)
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
    if about.stream:
        network.columns = columns = archive.array("columns")
        fits = columns.dtype == COLUMN and columns.shape == (coding.inputs,) == (coding.sensors / 2,)
        if not (
            fits
            and np.all(columns["step"] > 0)
            and np.isfinite([columns["offset"], columns["variance"]]).all()
        ):
            raise InputError(f"{path}: its `columns` array does not fit its coding")
    if (record := about.record) and record.plan.average and record.tallies:
        readings, total, lead = sums = [archive.array(name) for name in _AVERAGE]
        shapes = [array.shape for array in sums if array.dtype.kind == "i"]
        if shapes != [(), *[(len(net.wiring),)] * 2] or not 0 <= readings < 1 << 24:
            raise InputError(f"{path}: its running mean does not fit its genome")
        record.average = Average(int(readings), total, lead)
    network.samples = _read_samples(network, Path(path))
    return network


def save_samples(network: Network, path: Path) -> None:
    """Put the network's few kept examples beside its file at `path`, which can be shared without them."""
    if network.samples:
        about = {"network": _identity(network)}
        save_archive(path.with_suffix(_SAMPLES), _SAMPLES_KIND, VERSION, about, network.samples._asdict())


def _read_samples(network: Network, path: Path) -> Samples | None:
    """Those that lie beside the file, unless they are damaged or were left by another network."""
    with suppress(OSError, InputError):
        archive, classes = Archive(path.with_suffix(_SAMPLES)), network.form.classes
        if archive.about(_SAMPLES_KIND, VERSION).get("network") == _identity(network):
            words, labels = map(archive.array, Samples._fields)
            shape = len(network.coding.outputs(words)), len(classes)
            fine = labels.dtype.kind in "iu" and labels.shape == shape and 0 < len(labels) <= KEPT_SAMPLES
            if fine and np.all((labels >= 0) & (labels < [len(names) for names in classes])):
                return Samples(words, labels)
    return None


def _identity(network: Network) -> str:
    return digest(list(map(list, network.form.classes)), network.coding.ramps.tolist())


def _converted(scaling: Scaling, net: Net, form: Form) -> Coding:
    ports = Ports.of(net)
    if len(scaling.origin) != len(scaling.factor) or scaling.sensors != len(ports.inputs):
        raise InputError("its scaling does not fit its genome")
    return scaling.coding(form.pixels, ports.limits[ports.inputs])


def checked_net(genome: Genome, wiring: Wiring) -> Net:
    """The net, if the connections are such as the genome could have. Compiled code checks no index."""

    def require(name: str, fine: object) -> None:
        if not np.all(np.asarray(fine)):
            raise InputError(f"its `{name}` array does not fit its genome")

    for name, array in vars(wiring).items():
        require(name, array.dtype == np.int32 and array.shape == (wiring.target.size,))
    require("link", (wiring.link >= 0) & (wiring.link < len(genome.links)))
    for end in ("source", "target"):
        spans = [genome.span(getattr(link, end)) for link in genome.links]
        first, stop = np.reshape([(span.start, span.stop) for span in spans], (-1, 2))[wiring.link].T
        require(end, (first <= getattr(wiring, end)) & (getattr(wiring, end) < stop))
    within = np.array([link.source == link.target for link in genome.links], bool)[wiring.link]
    require(
        "kind", np.where(within, wiring.kind == Kind.LATERAL, np.isin(wiring.kind, (Kind.I0, Kind.INPUT)))
    )
    require("target", np.diff(len(Kind) * wiring.target + wiring.kind) >= 0)
    require(
        "catalyst", (wiring.catalyst >= 0) & (wiring.catalyst <= FULL_CATALYST * (wiring.kind == Kind.INPUT))
    )
    net = Net(genome, wiring)
    limits = net.links[wiring.link, 0]
    require("weight", (limits["lowest"] <= wiring.weight) & (wiring.weight <= limits["highest"]))
    return net

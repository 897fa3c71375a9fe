"""LILARTI as a scikit-learn estimator."""

import numbers
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.genome import Sheet
from aplysia.golden.lilarti.net import Ints
from aplysia.lab.data.arrays import class_names, is_frame, table_of, values_like
from aplysia.lab.data.recipe import MAX_CLASSES, Recipe
from aplysia.lab.engines import Engine
from aplysia.lab.lilarti.datasets import Data, Form
from aplysia.lab.lilarti.engine import running
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import save_network
from aplysia.lab.lilarti.scaling import Scaling

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.preprocessing import StandardScaler
    from sklearn.utils.multiclass import check_classification_targets, unique_labels
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        check_random_state,
        validate_data,
    )
except ModuleNotFoundError:
    raise ImportError("LilartiClassifier needs scikit-learn: pip install 'aplysia[sklearn]'") from None

if TYPE_CHECKING:
    from aplysia.lab.package import Written


class LilartiClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A LILARTI net that is sized to the data, scales it, and learns it on any engine.

    `hidden` is the number of hidden neurons: by default 32, or 2.5 a class. `epochs` and `criterion` are as
    in `aplysia train`. `engine` is a name, or `OnBoard(port)`, and never changes a result.

    Once fitted it has `network_`, `classes_`, `class_count_`, `n_iter_` (epochs so far) and
    `cycles_checked_` (clock cycles of training that a simulator compared with the model).
    """

    def __init__(
        self,
        hidden: int | None = None,
        *,
        epochs: int | None = None,
        criterion: str = "window",
        engine: str | Engine = "golden",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.criterion = criterion
        self.engine = engine
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train a new net, until it has learned every row or reached the limit on epochs."""
        values, labels, recipe = self._checked(X, y, reset=True)
        data = self._start(recipe, values, labels, unique_labels(labels))
        self._scaler.fit(values)
        return self._train(data, self.epochs)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Present these rows once. The first call needs all the `classes`.

        The scaling follows every row seen so far, so the first batch may be small or one-sided.
        """
        first = not self.__sklearn_is_fitted__()
        if first and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit")
        if not first and classes is not None and not np.array_equal(unique_labels(classes), self.classes_):
            raise InputError(f"classes must be as in the first call, {self.classes_}, not {classes!r}")
        values, labels, recipe = self._checked(X, y, reset=first)
        if first:
            data = self._start(recipe, values, labels, unique_labels(classes))
        else:
            data = _as_data(self.network_.form, values, labels, self.classes_)
        scaler = self._scaler.partial_fit(values)
        varies = np.isclose(scaler.scale_**2, scaler.var_, atol=0)  # a constant column gets a scale of 1
        self.network_.coding = Scaling.standard(scaler.mean_, scaler.scale_ * varies).coding(
            False, Sheet.limit
        )
        return self._train(data, epochs=1)

    def predict_proba(self, X: ArrayLike) -> Reals:
        """Each class's share of the output neurons' firing. It ranks well, but is not calibrated.

        The class's share of the training rows, which is less than one step of an output, breaks ties.
        """
        check_is_fitted(self)
        given = validate_data(
            self, X, reset=False, skip_check_array=is_frame(X), ensure_all_finite="allow-nan"
        )
        outputs = self.network_.outputs(given, self.engine)
        firing = outputs + self.class_count_ / (self.class_count_.sum() + 1)
        return np.asarray(firing / firing.sum(axis=1, keepdims=True))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class whose neuron fires most. Where RECOGNIZE would not know, the commonest of those tied."""
        strongest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[strongest])

    def save(self, path: str | PathLike[str], force: bool = False) -> None:
        """Write the network, for `aplysia recognize` on any engine and for `aplysia verilog`."""
        check_is_fitted(self)
        save_network(self.network_, Path(path), force)

    def write_verilog(self, out: str | PathLike[str], **options: Any) -> "Written":
        """Write a processor sized for this net, with its weights. See `aplysia.write_verilog`."""
        from aplysia.lab.package import write_verilog

        check_is_fitted(self)
        return write_verilog("lilarti", out, network=self.network_, **options)

    def __sklearn_is_fitted__(self) -> bool:
        return getattr(self, "n_iter_", 0) > 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: ArrayLike, y: ArrayLike, reset: bool) -> tuple[Reals, NDArray[Any], Recipe]:
        """Plain numbers, the labels, and how `X` became those numbers. A data frame may hold text."""
        if is_frame(X):
            labels = validate_data(self, y=y, reset=reset)
            check_consistent_length(validate_data(self, X, reset=reset, skip_check_array=True), labels)
        else:
            X, labels = validate_data(self, X, y, reset=reset, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        if not reset:
            return values_like(self.network_.form.recipe, X), labels, self.network_.form.recipe
        values, recipe = table_of(X, str(getattr(y, "name", None) or ""))
        return values, labels, recipe

    def _start(self, recipe: Recipe, values: Reals, labels: NDArray[Any], classes: NDArray[Any]) -> Data:
        if len(classes) > MAX_CLASSES:
            raise InputError(f"{len(classes):,} classes are more than the limit of {MAX_CLASSES:,}")
        data = _as_data(Form(recipe, (class_names(classes),)), values, labels, classes)
        seed = self.random_state
        self._seed = int(
            seed if isinstance(seed, numbers.Integral) else check_random_state(seed).randint(2**31)
        )
        self.network_ = Network.for_data(data, hidden=self.hidden, seed=self._seed)
        self.classes_, self.class_count_ = classes, np.zeros(len(classes), int)
        self.n_iter_ = self.cycles_checked_ = 0
        self._scaler = StandardScaler()
        return data

    def _train(self, data: Data, epochs: int | None) -> Self:
        seed = self._seed + self.n_iter_  # so that each call of `partial_fit` shuffles afresh
        with running(self.engine, self.network_.net) as engine:
            record = self.network_.train(data, engine, seed=seed, epochs=epochs, criterion=self.criterion)
            self.cycles_checked_ += engine.cycles_checked
        self.n_iter_ += len(record.tallies)
        self.class_count_ += np.bincount(data.known_labels[:, 0], minlength=len(self.classes_))
        return self


def _as_data(form: Form, values: Reals, labels: NDArray[Any], classes: NDArray[Any]) -> Data:
    if not (known := np.isin(labels, classes)).all():
        raise InputError(f"y has the label {labels[~known][0]}, which is not among the classes {classes}")
    numbered: Ints = np.searchsorted(classes, labels)[:, None]
    return Data(form, values, numbered, [""] * len(values))

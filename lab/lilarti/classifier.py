"""LILARTI as a scikit-learn estimator."""

import functools
import numbers
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aplysia.golden.errors import InputError
from aplysia.golden.lilarti.coding import Reals
from aplysia.golden.lilarti.formats import Criterion
from aplysia.golden.lilarti.net import Ints
from aplysia.lab.data.arrays import class_names, is_frame, table_of, values_like
from aplysia.lab.data.recipe import MAX_CLASSES, Recipe
from aplysia.lab.data.table.column import LARGEST
from aplysia.lab.engines import Engine
from aplysia.lab.lilarti.datasets import UNKNOWN, Data, Form
from aplysia.lab.lilarti.engine import running
from aplysia.lab.lilarti.lessons import Plan
from aplysia.lab.lilarti.network import Network
from aplysia.lab.lilarti.network_files import save_network
from aplysia.lab.lilarti.stream import Stream, recipe_to_learn, stream_network

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets, unique_labels
    from sklearn.utils.validation import (
        assert_all_finite,
        check_consistent_length,
        check_is_fitted,
        check_random_state,
        column_or_1d,
        validate_data,
    )
except ModuleNotFoundError:
    raise ImportError("LilartiClassifier needs scikit-learn: pip install 'aplysia[sklearn]'") from None

if TYPE_CHECKING:
    from aplysia.lab.package import Written


class LilartiClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that sizes a LILARTI net to the data, scales the inputs, and trains it.

    `hidden` is the number of hidden neurons; by default, larger tables get more. `epochs` and `criterion` are
    as in `aplysia train`. `engine` says where the net runs, such as "verilator" or `OnBoard(port)`, and never
    changes a result.

    After `fit`, `network_` is the trained `Network` and `n_iter_` is its epochs so far. `classes_` and
    `class_count_` have the classes and their rows. `cycles_checked_` counts the clock cycles of training that
    a simulator compared with the model.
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

    @property
    def network_(self) -> Network:
        return self._stream.network

    @network_.setter
    def network_(self, network: Network) -> None:
        self._stream = Stream(network)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train a new net, until it has learned every row or reached the limit on epochs.

        `X` is dense numbers or a data frame, in which values may be missing, and `y` has one label a row.
        """
        values, labels, recipe = self._checked(X, y, reset=True)
        form = self._start(recipe, unique_labels(labels))
        data = Data(form, values, self._numbered(labels)[:, None], [""] * len(values))
        self.network_ = Network.for_data(data, hidden=self.hidden, seed=self._seed)
        with running(self.engine, self.network_.net) as engine:
            plan = {"seed": self._seed, "epochs": self.epochs, "criterion": self.criterion}
            record = self.network_.train(data, engine, False, **plan)
            self.cycles_checked_ = engine.cycles_checked
        return self._counted(data.known_labels[:, 0], len(record.tallies))

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn these rows once, keeping what was learned before. The first call needs all the `classes`.

        Unless `fit` came first, the scaling adapts as rows come, so the first batch may be small or
        one-sided, and a missing number counts as its column's mean so far. The first batch must, though,
        show the categories of any column of text.
        """
        if not self.__sklearn_is_fitted__():
            if classes is None:
                raise InputError("classes must be passed on the first call to partial_fit")
            form = self._start(self._checked(X, y, reset=True)[2], unique_labels(classes))
            self.network_ = stream_network(form, self.hidden, self._seed)
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise InputError(f"classes must be as in the first call, {self.classes_}, not {classes!r}")
        if (row := self._plain_row(X)) is not None and np.shape(y) == (1,):
            values, labels = row, np.asarray(y)
        else:
            values, labels, _ = self._checked(X, y, reset=False)
        numbers, criterion = self._numbered(labels), _criterion(self.criterion)
        if len(values) > 1:
            order = np.random.default_rng([self._seed, self.n_iter_]).permutation(len(values))
            values, numbers = values[order], numbers[order]
        if self.engine != "golden":
            with running(self.engine, self.network_.net) as engine:
                self._stream.meet(values, numbers, engine, 1, criterion)
                engine.read()  # which compares the hardware's weights with the model's
                self.cycles_checked_ += engine.cycles_checked
        else:
            self._stream.meet(values, numbers, None, 1, criterion)
        return self._counted(numbers, epochs=1)

    def predict_proba(self, X: ArrayLike) -> Reals:
        """Return each class's share of the output neurons' firing, for each row.

        The shares rank the classes well, but they are not true probabilities. A tie goes to the class with
        more training rows.
        """
        row = self._plain_row(X) if self.__sklearn_is_fitted__() and self.engine == "golden" else None
        if row is not None:
            outputs = self._stream.meet(row, np.array([UNKNOWN]))[0]
        else:
            check_is_fitted(self)
            given = validate_data(
                self, X, reset=False, skip_check_array=is_frame(X), ensure_all_finite="allow-nan"
            )
            outputs = self.network_.outputs(given, self.engine)
        firing = outputs + self.class_count_ / (self.class_count_.sum() + 1)
        return np.asarray(firing / firing.sum(axis=1, keepdims=True))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class whose neuron fires most, for each row. A tie goes to the commonest class."""
        strongest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[strongest])

    def save(self, path: str | PathLike[str], force: bool = False) -> None:
        """Write the network, for `aplysia recognize` on any engine and for `aplysia verilog`.

        If `X` had column names, `aplysia recognize` matches a table's columns by them.
        """
        check_is_fitted(self)
        save_network(self.network_, Path(path), force)

    def write_verilog(self, out: str | PathLike[str], **options: Any) -> "Written":
        """Write Verilog that powers up with this net. The keywords are those of `aplysia.write_verilog`."""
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
            validate_data(self, X, y, reset=reset, skip_check_array=True)
            assert_all_finite(labels := column_or_1d(y, warn=True), input_name="y")
            check_consistent_length(X, labels)
        else:
            X, labels = validate_data(self, X, y, reset=reset, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        if not reset:
            recipe = recipe_to_learn(self.network_)
            return values_like(recipe, X), labels, recipe
        values, recipe = table_of(X, str(getattr(y, "name", None) or ""))
        return values, labels, recipe

    def _plain_row(self, X: Any) -> Reals | None:
        """`X`, if it is one row of numbers that needs none of the checks, which take longer than a pass."""
        inputs, names = self.n_features_in_, getattr(self, "feature_names_in_", None)
        if names is None:
            usual = isinstance(X, np.ndarray | list)
        else:
            usual = hasattr(X, "iloc") and X.columns.tolist() == names.tolist()
        if not usual or len(X) != 1:
            return None
        row = np.asarray(X) if names is None else X.to_numpy()
        fits = row.dtype.kind in "fiu" and row.shape == (1, inputs) == (1, self._inputs)
        return row if fits and float(np.abs(row).max()) <= LARGEST else None

    def _start(self, recipe: Recipe, classes: NDArray[Any]) -> Form:
        if len(classes) > MAX_CLASSES:
            raise InputError(f"{len(classes):,} classes are more than the limit of {MAX_CLASSES:,}")
        seed = self.random_state
        self._seed = int(
            seed if isinstance(seed, numbers.Integral) else check_random_state(seed).randint(2**31)
        )
        self.classes_, self.class_count_ = classes, np.zeros(len(classes), int)
        self.n_iter_ = self.cycles_checked_ = 0
        self._inputs = recipe.size
        return Form(recipe, (class_names(classes),))

    def _numbered(self, labels: NDArray[Any]) -> Ints:
        known = {label: number for number, label in enumerate(self.classes_.tolist())}
        if strange := [label for label in labels.tolist() if label not in known]:
            raise InputError(f"y has the label {strange[0]}, which is not among the classes {self.classes_}")
        return np.array([known[label] for label in labels.tolist()])

    def _counted(self, labels: Ints, epochs: int) -> Self:
        self.n_iter_ += epochs
        self.class_count_ += np.bincount(labels, minlength=len(self.classes_))
        return self


@functools.cache
def _criterion(name: Any) -> Criterion:
    return Plan(criterion=name).until

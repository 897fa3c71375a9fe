"""What was taken from a user's file or folder, for every command to print."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from aplysia.lab.data.recipe import Examples, listed, natural_order


@dataclass(frozen=True)
class Reading:
    """`print` shows it in a few lines, and `vars` gives it whole, as `--json` does."""

    source: str
    examples: int
    label: str | None
    inputs: list[str]
    categories: dict[str, list[str]]
    left_out: dict[str, str]
    classes: dict[str, int]
    notes: list[str]

    @classmethod
    def of(cls, source: object, examples: Examples) -> "Reading":
        recipe, labels = examples.recipe, examples.labels or []
        rows, columns = recipe.shape
        if recipe.kind == "sound":
            inputs = [f"spectra of {rows} x {columns} bands, up to {recipe.top_hertz:,g} Hz"]
        elif recipe.kind == "image" or examples.white is not None:
            tone, planes = ("colour", 3) if recipe.colour else ("grey", 1)
            inputs = [f"{tone} pictures of {rows // planes} x {columns} pixels"]
        else:
            inputs = list(recipe.input_names)
        encodings = zip(recipe.inputs, recipe.encodings, strict=False)
        categories = {name: list(how.categories) for name, how in encodings if how.categories}
        counts = Counter(labels)
        classes = {name: counts[name] for name in sorted(counts, key=natural_order)}
        notes = list(examples.notes)
        if strange := [repr(name) for name in classes if recipe.classes and name not in recipe.classes]:
            notes.append(f"the net never learned these labels, so they count as wrong: {listed(strange)}")
        label = examples.label if labels else None
        return cls(
            str(source), len(examples.values), label, inputs, categories, examples.left_out, classes, notes
        )

    def __str__(self) -> str:
        kinds = {name: f" ({len(words)} categories)" for name, words in self.categories.items()}
        reasons = defaultdict(list)
        for what, why in self.left_out.items():
            reasons[why].append(what)
        lines = [
            ("label", self.label or "none"),
            ("inputs", listed([name + kinds.get(name, "") for name in self.inputs], 30)),
            *(("left out", f"{listed(things)}: {why}") for why, things in reasons.items()),
            ("classes", listed([f"{name} ({count:,})" for name, count in self.classes.items()], 30)),
            *(("note", note) for note in self.notes),
        ]
        title = f"Read {self.examples:,} example{'s' * (self.examples != 1)} from {self.source}"
        return "\n".join([title, *(f"  {heading:9} {text}" for heading, text in lines if text)])

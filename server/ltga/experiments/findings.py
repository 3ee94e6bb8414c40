"""From an experiment's design to its tasks, and to what a store holds of their answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ltga.core.errors import SpecError
from ltga.engine import Settings, resolve
from ltga.experiments.design import MAX_INSTANCES, Design, Family, Method
from ltga.experiments.learning import fit_model
from ltga.experiments.store import Store, key_of
from ltga.experiments.tasks import Case, Example, Optimum, Run, Trial


class Cell(NamedTuple):
    """One method on one instance."""

    design: Design
    family: Family
    method: Method
    size: int
    instance: int


def cells_of(design: Design) -> Iterator[Cell]:
    for family in design.problems:
        for size in family.sizes:
            for method in design.methods:
                if size <= family.largest.get(method.label, size):
                    for instance in range(family.instances):
                        yield Cell(design, family, method, size, instance)


def examples_of(family: Family, method: Method) -> list[Example]:
    if method.training is None:
        return []
    numbers = range(MAX_INSTANCES, MAX_INSTANCES + method.training.instances)
    size = min(family.sizes)
    return [Example(family.case(size, number), method.training.settings) for number in numbers]


def tree_of(design: Design) -> Example | None:
    figure = design.tree
    return Example(Case(figure.plugin, figure.parameters), figure.settings) if figure else None


@dataclass
class Findings:
    """What a store holds of experiments, and which task each of their cells needs next."""

    store: Store
    _models: dict[bytes, str] = field(default_factory=dict)

    def next_task(self, cell: Cell) -> Optimum | Trial:
        """The method's examples must have been run."""
        design, family, method, size, instance = cell
        case = family.case(size, instance)
        optimum = family.optimum.get(size, self.store.get(Optimum(case)))
        if optimum is None:
            return Optimum(case)
        settings = _settings_with(method, self.model(family, method))
        largest = design.max_population if method.is_bisected else None
        return Trial(case, settings, design.runs, largest, optimum)

    def runs(self, cell: Cell) -> tuple[float, list[Run]] | None:
        """With the optimum."""
        task = self.next_task(cell)
        if isinstance(task, Trial) and (runs := self.store.get(task)):
            return task.optimum, runs
        return None

    def model(self, family: Family, method: Method) -> str | None:
        if not (examples := examples_of(family, method)):
            return None
        key = key_of(examples[-1])
        if key not in self._models:
            results = [self.store.get(example) for example in examples]
            if None in results:
                return None
            pairs = zip(examples, results, strict=True)
            self._models[key] = fit_model((one.case.load(), result.tree) for one, result in pairs)
        return self._models[key]


def check(design: Design) -> None:
    """Finds a wrong name or setting now, and not hours into the work."""
    trials = [
        (family.case(size, 0), _settings_with(method, "[1]"), f"{method.label} on {family.label}")
        for _, family, method, size, instance in cells_of(design)
        if instance == 0
    ]
    examples = [(one.case, one.settings, "training or tree") for one in all_examples(design)]
    for case, settings, place in trials + examples:
        try:
            resolve(case.load(), Settings.from_keywords(**settings))
        except SpecError as error:
            raise type(error)(f"{place}: {error}") from None


def all_examples(design: Design) -> Iterator[Example]:
    yield from filter(None, [tree_of(design)])
    for family in design.problems:
        for method in design.methods:
            yield from examples_of(family, method)


def _settings_with(method: Method, model: str | None) -> dict[str, Any]:
    if method.training is None:
        return method.settings
    parameters = method.settings.get("metric_parameters", {}) | {"model": model}
    return method.settings | {"metric_parameters": parameters}

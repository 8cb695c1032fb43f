"""Which pipelines the declarations of the passes ask for, on which generators."""

from collections.abc import Sequence

from ..catalog import Pass, pipeline_of
from ..toolchain import Failed
from .generators import GENERATORS

# The pipelines for each generator.
Plan = dict[str, list[str]]


def generators_for(transform: Pass) -> list[str]:
    for name in transform.generators:
        if name not in GENERATORS:
            raise Failed(f"{transform.name} names the generator '{name}', which does not exist\n")
    return [
        name
        for name, it in GENERATORS.items()
        if name in transform.generators or (it.general and (it.structurable or not transform.needs))
    ]


def pipelines(transform: Pass, generator: str) -> list[str]:
    """The states of a special generator are its own preparation, and more would blur them."""
    before = [transform.preparation] * GENERATORS[generator].general
    return [pipeline_of([*before, *steps]) for steps in transform.variants()]


def declared(transforms: Sequence[Pass], generators: Sequence[str] = ()) -> Plan:
    """Each transform in each mode, on these generators or else on those that suit it."""
    plan: Plan = {}
    for transform in transforms:
        for generator in generators or generators_for(transform):
            plan.setdefault(generator, []).extend(pipelines(transform, generator))
    return plan

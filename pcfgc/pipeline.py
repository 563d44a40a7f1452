"""Runs passes, checks what each returns, and supplies the properties that a backend needs."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, get_args

from attrs import evolve

from pcfgc.extension.bases import Pass
from pcfgc.extension.component import parse_calls
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.precedence import MADE_BY
from pcfgc.ir.properties import CNF, Property
from pcfgc.ir.verify import find_flaw
from pcfgc.ir.verify_recipes import find_misspelling
from pcfgc.support.bulk import collector_paused
from pcfgc.support.diagnostics import LimitError, PcfgcError, PluginError

Passes = str | Pass | type[Pass] | Iterable[str | Pass | type[Pass]]

CHART_NEEDS: tuple[Property, ...] = ("trim", "lifted", "binary", "epsilon_free", "unit_acyclic")
"""The shape that the built-in backends run on."""

# In an order in which supplying one undoes no earlier one, but for trimming.
_SUPPLIED: tuple[Property, ...] = (
    "start_isolated", "left_recursion_free", *CNF, "unit_acyclic", "gnf", "trim", "proper"
)  # fmt: skip


class Step(NamedTuple):
    applied: Pass
    before: Grammar
    after: Grammar
    seconds: float

    def _repr_html_(self) -> str:
        from pcfgc.render.notebook import step_html

        return step_html(self)


def compile(
    grammar: Grammar,
    passes: Passes | None = None,
    *,
    plugins: Plugins | None = None,
    on_step: Callable[[Step], None] | None = None,
) -> Grammar:
    """The grammar after these passes: by default, in Chomsky normal form."""
    if not isinstance(grammar, Grammar):
        raise TypeError("expected a Grammar: call pcfgc.load or pcfgc.loads first")
    grammar.refuse_model()
    steps = cnf_passes(plugins) if passes is None else resolve_passes(passes, plugins)
    grammar = _with_precedence(grammar, on_step)
    for step in steps:
        if step.needs:
            needs = (step.needs,) if isinstance(step.needs, str) else step.needs
            grammar = supply(grammar, needs, plugins, on_step=on_step)
        started = time.perf_counter()
        before, grammar = grammar, run_pass(step, grammar)
        if on_step:
            on_step(Step(step, before, grammar, time.perf_counter() - started))
    return grammar


def supply(
    grammar: Grammar,
    needs: Collection[Property] = CHART_NEEDS,
    plugins: Plugins | None = None,
    *,
    on_step: Callable[[Step], None] | None = None,
) -> Grammar:
    """The grammar after just the passes that it takes to have these properties."""
    grammar.refuse_model()
    wanted = {*needs, *(CNF if "cnf" in needs else ())}
    if unknown := wanted - {"cnf", *_SUPPLIED}:
        raise PcfgcError(f"no grammar has the property {min(unknown)!r}")
    grammar = _with_precedence(grammar, on_step)
    for need in _SUPPLIED:
        if need in wanted and need not in grammar.properties:
            plugins = plugins or Plugins()
            grammar = compile(grammar, supplier(need, plugins), plugins=plugins, on_step=on_step)
    if lost := [need for need in wanted if need not in grammar.properties]:
        raise PcfgcError(
            f"no passes make this grammar {' and '.join(sorted(needs))} at once: "
            f"the last of them leave it not {min(lost)}"
        )
    return grammar


class _Precedence(Pass):
    """Drop the trees that the declared precedences rule out."""

    name = MADE_BY
    keeps_weights = False


def _with_precedence(grammar: Grammar, on_step: Callable[[Step], None] | None) -> Grammar:
    """Precedences are part of what a grammar means, so they are no pass that could be left out."""
    if not grammar.awaits_precedence:
        return grammar
    started, meant = time.perf_counter(), grammar.meant
    if on_step:
        on_step(Step(_Precedence(), grammar, meant, time.perf_counter() - started))
    return meant


def reweighting_passes(grammar: Grammar, later: Sequence[Pass] = ()) -> list[str | Pass]:
    """The passes to run again on a changed source: all up to the last that changes weights."""
    steps: list[tuple[str | Pass, bool]] = [
        (stage.origin.step or stage.origin.made_by, stage.origin.keeps_weights)
        for stage in grammar.stages
        if isinstance(stage.origin, Derived) and not stage.origin.parent.awaits_precedence
    ]
    steps += [(step, step.keeps_weights) for step in later]
    while steps and steps[-1][1]:
        steps.pop()
    return [step for step, _ in steps if step]


def supplier(need: Property, plugins: Plugins | None = None) -> type[Pass]:
    """The first registered pass whose main promise is this property."""
    for step in (plugins or Plugins()).passes:
        if step.ensures[:1] == (need,):
            return step
    raise PcfgcError(f"no installed pass makes a grammar {need}")


def cnf_passes(plugins: Plugins | None = None) -> list[Pass]:
    """The passes that give Chomsky normal form, without useless rules."""
    plugins = plugins or Plugins()
    return [supplier(need, plugins)() for need in (*CNF, "trim")]


def was_supplied(stage: Grammar, need: Property) -> bool:
    """Whether a stage is the output of the pass that `supply` runs for this property."""
    return isinstance(stage.origin, Derived) and stage.origin.made_by == supplier(need).name


def resolve_passes(passes: Passes, plugins: Plugins | None = None) -> list[Pass]:
    """Pass objects from text, classes or objects. A wrong name fails before anything runs."""
    resolved: list[Pass] = []
    for entry in [passes] if isinstance(passes, str | Pass | type) else passes:
        if isinstance(entry, str):
            plugins = plugins or Plugins()
            resolved += [plugins.passes[name].create(given) for name, given in parse_calls(entry)]
        elif isinstance(step := entry() if isinstance(entry, type) else entry, Pass):
            resolved.append(step)
        else:
            raise PcfgcError(f"{entry!r} is not a pass: subclass pcfgc.plugin.Pass")
    return resolved


def run_pass(step: Pass, grammar: Grammar) -> Grammar:
    promises = (step.ensures,) if isinstance(step.ensures, str) else step.ensures
    if unknown := [promise for promise in promises if promise not in get_args(Property)]:
        raise PluginError(
            f"the pass {step.name} ensures {unknown[0]!r}, which is no property; "
            f"there are: {', '.join(get_args(Property))}"
        )
    try:
        with collector_paused():
            result = step.apply(grammar)
    except LimitError as error:
        raise LimitError(f"the pass {step.name} stopped: {error}") from None
    except (PcfgcError, MemoryError):
        raise
    except Exception as error:
        raise PluginError(
            f"the pass {step.name} failed: {type(error).__name__}: {error}"
        ) from error
    if result is not grammar:
        if flaw := _flaw_in_output(result, grammar, step.proofread):
            raise PluginError(f"the pass {step.name} returned a malformed grammar: {flaw}")
        result = _signed(result, grammar, step)
    for promise in promises:
        if promise not in result.properties:
            raise PluginError(f"the pass {step.name} returned a grammar that is not {promise}")
    return result


def _signed(result: Grammar, grammar: Grammar, step: Pass) -> Grammar:
    """A pass may rewrite several times. Any of those may change weights; the last has its name."""
    for stage in result.stages[len(grammar.stages) :]:
        assert isinstance(stage.origin, Derived)
        origin = evolve(stage.origin, parent=grammar)
        if stage is result:
            origin = evolve(origin, made_by=str(step), keeps_weights=step.keeps_weights, step=step)
        elif not origin.made_by:
            origin = evolve(origin, keeps_weights=step.keeps_weights)
        grammar = evolve(stage, origin=origin)
    return grammar


def _flaw_in_output(result: object, grammar: Grammar, verify_recipes: bool) -> str | None:
    if not isinstance(result, Grammar):
        return f"it is a {type(result).__name__}; return Rewrite.finish()"
    stages = result.stages
    if grammar not in stages:
        return "it was not made from the pass's input by a Rewrite"
    for stage in stages[stages.index(grammar) + 1 :]:
        assert isinstance(stage.origin, Derived)
        if flaw := find_flaw(stage) or (verify_recipes and find_misspelling(stage, stage.origin)):
            return flaw
    return None

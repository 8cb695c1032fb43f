"""Random orders of the declared passes and LLVM's."""

from random import Random

from ..catalog import Steps, transforms

GRAPH = "module(require<ssa-dsg>)"
DEFAULT = "module(default<O2>)"
PROMOTE = "ssa-mem2reg"

# Not reg2mem, which by itself changes what many of the `cfg` modules print.
LLVM_PASSES = (
    *("sroa", "lcssa", "loop-simplify", "lower-switch", "simplifycfg", "sink", "adce"),
    *("instcombine<no-verify-fixpoint>", "reassociate", "sccp", "correlated-propagation"),
    *("jump-threading", "early-cse<memssa>", "gvn", "dse", "memcpyopt", "loop-mssa(licm)"),
    *("loop(loop-rotate)", "loop(indvars)", "loop-unroll<O2>", "loop-vectorize", "slp-vectorizer"),
    "loop-mssa(simple-loop-unswitch<nontrivial>)",
    *("module(cgscc(inline))", "module(ipsccp)", "module(globalopt)"),
)
ALIAS_CLIENTS = ("gvn", "dse", "loop-mssa(licm)", "memcpyopt")


def is_ours(step: str) -> bool:
    """The plugin adds passes to LLVM's default pipeline."""
    return "ssa-" in step or step == DEFAULT


def llvms_share(steps: Steps) -> Steps:
    """What LLVM does in some steps. Its default pipeline stands for the clean-up after a guard."""
    share = [DEFAULT if step.startswith("ssa-guard") else step for step in steps]
    return [step for step in share if "ssa-" not in step]


def random_order(random: Random, *, structurable: bool) -> Steps:
    """Eight draws, about half of them ours. A pass that needs another comes once at most."""
    free = [it for it in transforms() if not it.needs]
    demanding = [it for it in transforms() if it.needs]

    def draw() -> Steps:
        kind = random.random()
        if kind < 0.55:
            return random.choice(random.choice(free).variants())
        if kind < 0.62:
            return [GRAPH, *random.sample(ALIAS_CLIENTS, 2)]
        if kind < 0.64:
            return [GRAPH, DEFAULT]
        return [random.choice(LLVM_PASSES)]

    draws = [draw() for _ in range(8)]
    if structurable and demanding and random.random() < 0.2:
        draws.insert(random.randrange(8), random.choice(random.choice(demanding).variants()))
    # Most passes have little to do until the allocas are gone.
    draws.insert(random.choice((0, 0, 0, 2)), [random.choice(("sroa", "ssa-sroa", PROMOTE))])
    return [step for steps in draws for step in steps]

//! The passes. Each module declares its own in `PASSES`, and imports no other but [`declare`].

pub mod declare;

macro_rules! modules {
    ($($module:ident,)*) => {
        $(pub mod $module;)*

        /// In the order in which `print<ssa-help>` lists them.
        pub fn all() -> impl Iterator<Item = &'static dyn declare::Declared> {
            [$($module::PASSES),*].into_iter().flatten().copied()
        }
    };
}

modules! {
    mem2reg,
    sroa,
    phi_simplify,
    phi_fold,
    demote,
    guard,
    reuse,
    scalarize,
    skip,
    pad_records,
    sigma_forms,
    ranges,
    structurize,
    regions,
    annotate_cf,
    version_regions,
    dsg,
    repair,
    split_edges,
    phi_translate,
    edge_dominance,
    unroll_cost,
    stats,
}

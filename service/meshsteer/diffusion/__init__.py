"""NetDiff at run time: noise schedule, features, sampler and back ends."""

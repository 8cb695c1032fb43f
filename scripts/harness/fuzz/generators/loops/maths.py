"""Calls of the maths library that fail for some arguments, and statements that see `errno`."""

# `spread`, in runtime.h, gives zero, a negative number or a huge one about once in five times.
MATHS_FUNCTIONS = (
    "sqrt(spread({0}))",
    "sqrtf(spread({0}))",
    "log(spread({0}))",
    "log2f(spread({0}))",
    "log1p(spread({0}))",
    "exp(spread({0}))",
    "expf(-spread({0}))",
    "exp2(-spread({0}))",
    "cosh(spread({0}))",
    "sinhf(spread({0}))",
    "acos(spread({0}))",
    "atanh(spread({0}))",
    "pow(spread({0}), 120.5)",
    "pow(spread({0}), -120.5)",
    "powf(0.5f, spread({0}))",
    "fmod(3, spread({0}))",
    "tgamma(spread({0}))",
    "logl(spread({0}))",
)

# Shows on which trips `errno` is set. Its address is taken before the loop, as LICM would.
EACH_TRIP = "errors = errors * 31 + *error, *error = 0;"
OBSERVERS = (EACH_TRIP, "errors += errno;", "errno = 0;", "if (*error == ERANGE) break;")

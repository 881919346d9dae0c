"""The only reasons to skip a test where IBSCOPE_REQUIRE_TOOLS is set: limits that no installed package would lift."""
NO_NAMESPACES = "this user may not make a network namespace"
TOO_BUSY = "the machine is too busy to replay within the duration"
NOT_64_BITS = "the baseline is of a 64-bit build"
SANITIZED = "a sanitized build mixes with no ordinary program, library or baseline"

ALL = NO_NAMESPACES, TOO_BUSY, NOT_64_BITS, SANITIZED

/* dlopen() and dlsym(). */
#include "cli/watch/late_library.h"

#include <dlfcn.h>
#include <string.h>

bool cli_load_library(const char *soname, const struct cli_symbol *symbols, struct ibs_error *error)
{
    void *library = dlopen(soname, RTLD_LAZY);
    for (; library && symbols->name; symbols++) {
        void *function = dlsym(library, symbols->name);
        if (!function)
            break;
        /* Another sink's thread may be using it already. */
        if (memcmp(symbols->pointer, &function, sizeof function) != 0)
            memcpy(symbols->pointer, &function, sizeof function);
    }
    return !symbols->name || ibs_fail(error, IBS_FAULT_UNUSABLE, "this needs the library %s: install its package (%s)",
                                      soname, dlerror());
}

/* dlopen() and dlsym(). */
#include "lib/base/late_library.h"

#include <dlfcn.h>
#include <string.h>

bool ibs_load_library(const char *soname, const struct ibs_symbol *symbols, struct ibs_error *error)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_GLOBAL);
    for (; library && symbols->name; symbols++) {
        /* As with a linked library, one that is preloaded comes first. */
        void *function = dlsym(RTLD_DEFAULT, symbols->name);
        if (!function)
            break;
        /* Another sink's thread may be using it already. */
        if (memcmp(symbols->pointer, &function, sizeof function) != 0)
            memcpy(symbols->pointer, &function, sizeof function);
    }
    return !symbols->name || ibs_fail(error, IBS_FAULT_UNUSABLE, "this needs the library %s: install its package (%s)",
                                      soname, dlerror());
}

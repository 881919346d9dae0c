/* Libraries that are loaded only when an option needs them. Linked as usual, the two for HTTP would bring in dozens of
 * others, and make every command start several times more slowly. The two for RDMA must be the site's own, which match
 * its drivers, and many machines have none.
 *
 *     #define FUNCTIONS(X) X(curl, curl_, easy_init) X(curl, curl_, easy_cleanup)
 *     IBS_LATE_LIBRARY(curl, FUNCTIONS);
 *     if (ibs_load_library("libcurl.so.4", curl_symbols, error))
 *         handle = curl.easy_init();
 */
#ifndef IBS_BASE_LATE_LIBRARY_H
#define IBS_BASE_LATE_LIBRARY_H

#include "lib/base/error.h"

struct ibs_symbol {
    const char *name;
    void *pointer; /* to the function pointer that it fills */
};

/* `symbols` ends with a NULL name. The library stays loaded, and a second call writes nothing. */
bool ibs_load_library(const char *soname, const struct ibs_symbol *symbols, struct ibs_error *error);

#define IBS_LATE_POINTER(library, prefix, name) __typeof__(&prefix##name) name;
#define IBS_LATE_SYMBOL(library, prefix, name) {#prefix #name, (void *)&library.name},
#define IBS_LATE_LIBRARY(library, FUNCTIONS) \
    static struct { \
        FUNCTIONS(IBS_LATE_POINTER) \
    } library; \
    static const struct ibs_symbol library##_symbols[] = {FUNCTIONS(IBS_LATE_SYMBOL){0}}

#endif

/* Libraries that are loaded only when an option needs them. Linked as usual, the two for HTTP would bring in dozens of
 * others, and make every command start several times more slowly.
 *
 *     #define FUNCTIONS(X) X(curl, curl_, easy_init) X(curl, curl_, easy_cleanup)
 *     CLI_LATE_LIBRARY(curl, FUNCTIONS);
 *     if (cli_load_library("libcurl.so.4", curl_symbols, error))
 *         handle = curl.easy_init();
 */
#ifndef CLI_WATCH_LATE_LIBRARY_H
#define CLI_WATCH_LATE_LIBRARY_H

#include "lib/base/error.h"

struct cli_symbol {
    const char *name;
    void *pointer; /* to the function pointer that it fills */
};

/* `symbols` ends with a NULL name. The library stays loaded, and a second call writes nothing. */
bool cli_load_library(const char *soname, const struct cli_symbol *symbols, struct ibs_error *error);

#define CLI_LATE_POINTER(library, prefix, name) __typeof__(&prefix##name) name;
#define CLI_LATE_SYMBOL(library, prefix, name) {#prefix #name, (void *)&library.name},
#define CLI_LATE_LIBRARY(library, FUNCTIONS) \
    static struct { \
        FUNCTIONS(CLI_LATE_POINTER) \
    } library; \
    static const struct cli_symbol library##_symbols[] = {FUNCTIONS(CLI_LATE_SYMBOL){0}}

#endif

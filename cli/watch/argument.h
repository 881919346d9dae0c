/* Values on the command line that should not be seen in the list of processes. */
#ifndef CLI_WATCH_ARGUMENT_H
#define CLI_WATCH_ARGUMENT_H

#include "lib/base/error.h"

/* A new copy of the argument, or after "@" of the one line that the file of that name holds. NULL on failure. */
char *cli_secret_argument(const char *argument, struct ibs_error *error);
/* The FILE of "@FILE"; NULL for any other argument, or none. */
const char *cli_secret_file(const char *argument);

#endif

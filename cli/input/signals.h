/* SIGINT and SIGTERM as a request to stop cleanly. */
#ifndef CLI_INPUT_SIGNALS_H
#define CLI_INPUT_SIGNALS_H

#include <stdbool.h>

/* Another signal, a second or more after the first, ends the program at once. */
void cli_catch_stop_signals(void);
bool cli_stop_requested(void);

#endif

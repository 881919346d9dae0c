/* remember(key, value): what rules keep from one event to the next. It is bounded, forgets what stays idle, and
 * outlasts a reload. */
#ifndef CLI_ALERT_RULES_MEMORY_H
#define CLI_ALERT_RULES_MEMORY_H

#include <stdint.h>

#include "cli/lua/sandbox.h"

struct cli_memory;

/* The clock, which never runs back, must outlive it. */
struct cli_memory *cli_memory_new(const int64_t *now_ns);
void cli_memory_free(struct cli_memory *memory);
/* Gives a state the global functions remember() and recall(). */
void cli_memory_open(struct cli_memory *memory, lua_State *lua);

#endif

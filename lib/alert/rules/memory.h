/* remember(key, value): what rules keep from one event to the next. It is bounded, forgets what stays idle, and
 * outlasts a reload. */
#ifndef IBS_ALERT_RULES_MEMORY_H
#define IBS_ALERT_RULES_MEMORY_H

#include <stdint.h>

#include "lib/alert/lua/sandbox.h"
#include "lib/base/archive.h"

struct ibs_memory;

/* The clock, which never runs back, must outlive it. */
struct ibs_memory *ibs_memory_new(const int64_t *now_ns);
void ibs_memory_free(struct ibs_memory *memory);
void ibs_memory_archive(struct ibs_memory *memory, struct ibs_archive *archive);
/* Gives a state the global functions remember() and recall(). */
void ibs_memory_open(struct ibs_memory *memory, lua_State *lua);

#endif

/* A silence holds back the alerts that match all that it names. */
#ifndef IBS_ALERT_RULES_SILENCE_H
#define IBS_ALERT_RULES_SILENCE_H

#include "lib/alert/alert.h"
#include "lib/alert/lua/sandbox.h"

/* Starts as all zeros. */
struct ibs_silence {
    char *rule, *source, *where; /* patterns with * and ? */
    GArray *traps;
    int64_t starts_ns, ends_ns;
};

/* From the table that is the first argument. */
void ibs_silence_read(lua_State *lua, struct ibs_silence *silence);
void ibs_silence_free(void *silence);
bool ibs_silence_holds(const struct ibs_silence *silence, const struct ibs_alert *alert, int64_t time_ns);

#endif

/* A silence holds back the alerts that match all that it names. */
#ifndef CLI_ALERT_RULES_SILENCE_H
#define CLI_ALERT_RULES_SILENCE_H

#include "cli/alert/alert.h"
#include "cli/lua/sandbox.h"

/* Starts as all zeros. */
struct cli_silence {
    char *rule, *source, *where; /* patterns with * and ? */
    GArray *traps;
    int64_t starts_ns, ends_ns;
};

/* From the table that is the first argument. */
void cli_silence_read(lua_State *lua, struct cli_silence *silence);
void cli_silence_free(void *silence);
bool cli_silence_holds(const struct cli_silence *silence, const struct cli_alert *alert, int64_t time_ns);

#endif

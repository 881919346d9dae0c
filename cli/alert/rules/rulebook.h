/* The rules and silences that the default rules and the users' files define, in one Lua state. */
#ifndef CLI_ALERT_RULES_RULEBOOK_H
#define CLI_ALERT_RULES_RULEBOOK_H

#include "cli/alert/rules/memory.h"
#include "cli/alert/rules/script.h"
#include "cli/alert/rules/silence.h"

struct cli_rule_files {
    bool with_defaults;
    char **paths; /* or NULL */
};

struct cli_rulebook {
    GPtrArray *rules, *silences;
    struct cli_scripts scripts;

    /* While it loads. */
    bool loading;
    const char *unfinished; /* the rule whose members have not come yet */
    unsigned flawed;        /* definitions whose error a script has caught */
};

/* The memory and the format must outlive it. A message starts with the file and the line. */
struct cli_rulebook *cli_rulebook_load(const struct cli_rule_files *files, struct cli_memory *memory,
                                       const struct cli_alert_format *format, struct ibs_error *error);
void cli_rulebook_free(struct cli_rulebook *rulebook);
const char *cli_default_rules(void);

#endif

/* The rules and silences that the default rules and the users' files define, in one Lua state. */
#ifndef IBS_ALERT_RULES_RULEBOOK_H
#define IBS_ALERT_RULES_RULEBOOK_H

#include "lib/alert/rules/memory.h"
#include "lib/alert/rules/script.h"
#include "lib/alert/rules/silence.h"

struct ibs_rule_files {
    bool with_defaults;
    char **paths; /* or NULL */
};

struct ibs_rulebook {
    GPtrArray *rules, *silences;
    struct ibs_scripts scripts;

    /* While it loads. */
    bool loading;
    const char *unfinished; /* the rule whose members have not come yet */
    unsigned flawed;        /* definitions whose error a script has caught */
};

/* The memory and the format must outlive it. A message starts with the file and the line. */
struct ibs_rulebook *ibs_rulebook_load(const struct ibs_rule_files *files, struct ibs_memory *memory,
                                       const struct ibs_alert_format *format, struct ibs_error *error);
void ibs_rulebook_free(struct ibs_rulebook *rulebook);
const char *ibs_default_rules(void);

#endif

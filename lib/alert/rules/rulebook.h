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
    GStringChunk *names;
    const char *unfinished; /* the rule whose members have not come yet */
    unsigned flawed;        /* definitions whose error a script has caught */
};

/* The memory and the format must outlive it. The rules' names go into `names`, since alerts outlast a reload. A message
 * starts with the file and the line. */
struct ibs_rulebook *ibs_rulebook_load(const struct ibs_rule_files *files, struct ibs_memory *memory,
                                       GStringChunk *names, const struct ibs_alert_format *format,
                                       struct ibs_error *error);
void ibs_rulebook_free(struct ibs_rulebook *rulebook);
const char *ibs_default_rules(void);

#endif

/* What can be captured from on this machine: RDMA devices and network interfaces. */
#ifndef CLI_DEVICES_SURVEY_H
#define CLI_DEVICES_SURVEY_H

#include "cli/devices/verbs.h"
#include "cli/live/sysfs.h"

/* The driver's word where it answers, else that of sysfs. What neither knows is empty or 0. */
struct cli_device_identity {
    struct cli_device_attributes attributes;
    const char *problem; /* why the driver did not answer, or NULL */
};

struct cli_interface {
    char *name;
    bool up;
    GPtrArray *addresses; /* as text */
};

struct cli_survey {
    GArray *devices;                        /* struct cli_rdma_device */
    struct cli_device_identity *identities; /* one for each device */
    GArray *interfaces;                     /* struct cli_interface */
    const char *verbs_problem;              /* why no driver can be asked, or NULL */
};

void cli_survey_take(struct cli_survey *survey);
void cli_survey_clear(struct cli_survey *survey);

/* The command that records from it. The caller frees it. */
char *cli_interface_command(const struct cli_interface *interface);

void cli_survey_append_text(const struct cli_survey *survey, GString *text);
void cli_survey_append_json(const struct cli_survey *survey, GString *text);

#endif

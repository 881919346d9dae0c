/* What the report calls things: files without their folders, and nodes by name where a text has only an address. */
#ifndef CLI_REPORT_NAMES_H
#define CLI_REPORT_NAMES_H

#include "lib/analysis/fabric/fabric.h"

struct cli_report_names {
    const char *const *paths;
    char **files; /* with only as many folders as tell them apart */
    const struct ibs_fabric *fabric;
    GRegex *pattern;      /* of an address; NULL where no node is known */
    GHashTable *moved;    /* the LIDs that changed hands, and so name no one node */
    GPtrArray *addresses; /* char *: those met so far that the fabric knows, in that order */
    GHashTable *ports;    /* the struct ibs_port of each */
};

/* `fabric` may be NULL. */
void cli_report_names_init(struct cli_report_names *names, const char *const *paths, const struct ibs_fabric *fabric);
void cli_report_names_clear(struct cli_report_names *names);
/* What frame references need: the files where there are several, else NULL. */
const char *const *cli_report_several_files(const struct cli_report_names *names);

/* Its port, or NULL. */
const struct ibs_port *cli_report_note_address(struct cli_report_names *names, const char *address);
/* A new text, in which "/tmp/a.pcap" is "a.pcap" and "lid:5" is "leaf02 (lid:5)". */
GString *cli_report_reword(struct cli_report_names *names, const char *text);

#endif

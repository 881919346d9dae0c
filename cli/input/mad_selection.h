/* Selecting management packets by class, attribute and trap. */
#ifndef CLI_INPUT_MAD_SELECTION_H
#define CLI_INPUT_MAD_SELECTION_H

#include <glib.h>

#include "lib/events/packet.h"

/* Each is a set of numbers, or NULL where its option was not given. All zeros is the empty selection. */
struct cli_mad_selection {
    GHashTable *classes, *attributes, *traps;
};

/* Each takes one name or number, and reports a bad one. */
bool cli_mad_selection_add_class(struct cli_mad_selection *selection, const char *word);
bool cli_mad_selection_add_attribute(struct cli_mad_selection *selection, const char *word);
bool cli_mad_selection_add_trap(struct cli_mad_selection *selection, const char *word);
void cli_mad_selection_clear(struct cli_mad_selection *selection);

bool cli_mad_selection_is_empty(const struct cli_mad_selection *selection);
bool cli_mad_selection_matches(const struct cli_mad_selection *selection, const struct ibs_packet *packet);

#endif

/* Chosen fields of a packet, as columns. */
#ifndef CLI_RENDER_COLUMNS_H
#define CLI_RENDER_COLUMNS_H

#include "lib/analysis/packet.h"
#include "lib/error.h"
#include "lib/text/text.h"

/* Fails unless the name is that of a field with a value. */
bool cli_check_column(const char *name, struct ibs_error *error);
/* A line with a tab between columns. An absent field is empty; one that occurs several times has commas between. */
void cli_append_columns(GString *text, const struct ibs_packet *packet, const char *file, char *const *names);

#endif

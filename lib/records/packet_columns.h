/* Chosen fields of a packet, as columns. */
#ifndef IBS_RECORDS_PACKET_COLUMNS_H
#define IBS_RECORDS_PACKET_COLUMNS_H

#include "lib/base/error.h"
#include "lib/base/text.h"
#include "lib/events/packet.h"

/* Fails unless the name is that of a field with a value. */
bool ibs_check_column(const char *name, struct ibs_error *error);
/* A line with a tab between columns. An absent field is empty; one that occurs several times has commas between. */
void ibs_append_columns(GString *text, const struct ibs_packet *packet, const char *file, char *const *names);

#endif

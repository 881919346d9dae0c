/* Decoded fields as JSON. */
#ifndef IBS_RECORDS_PACKET_JSON_H
#define IBS_RECORDS_PACKET_JSON_H

#include "lib/events/packet.h"
#include "lib/records/json.h"

/* An object of the header's fields; for an SA table, an array of them. */
void ibs_json_header(struct ibs_json *json, const char *key, const struct ibs_header *header);
/* `frame`, `time` and every header, inside an object that the caller begins and ends. */
void ibs_json_packet_members(struct ibs_json *json, const struct ibs_packet *packet);

#endif

/* Decoded fields as JSON. */
#ifndef CLI_RENDER_PACKET_JSON_H
#define CLI_RENDER_PACKET_JSON_H

#include "cli/render/json.h"
#include "lib/analysis/packet.h"

/* An object of the header's fields; for an SA table, an array of them. */
void cli_json_header(struct cli_json *json, const char *key, const struct ibs_header *header);
/* `frame`, `time` and every header, inside an object that the caller begins and ends. */
void cli_json_packet_members(struct cli_json *json, const struct ibs_packet *packet);

#endif

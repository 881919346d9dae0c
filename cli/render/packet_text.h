/* A packet for people: its line, its fields and its bytes. */
#ifndef CLI_RENDER_PACKET_TEXT_H
#define CLI_RENDER_PACKET_TEXT_H

#include "lib/base/text.h"
#include "lib/events/packet.h"

/* Styled for standard output. `files` is as in struct ibs_json. */
void cli_append_packet_line(GString *text, const struct ibs_packet *packet, const char *const *files);
void cli_append_packet_fields(GString *text, const struct ibs_packet *packet, const char *const *files);
void cli_append_packet_bytes(GString *text, const struct ibs_packet *packet);

/* The frame from its link header on, without an ERF header. */
const uint8_t *cli_packet_bytes(const struct ibs_packet *packet, uint32_t *size);

#endif

/* Turns packets into text on several cores, and prints it in the packets' order. */
#ifndef CLI_RENDER_PRINTER_H
#define CLI_RENDER_PRINTER_H

#include <glib.h>

#include "lib/events/packet.h"

/* Runs on any thread, so it may only read its context. */
typedef void (*cli_packet_format)(GString *text, const struct ibs_packet *packet, const void *context);

struct cli_printer;

/* `threads` includes the caller's. With one, each packet is appended to the output at once, as a stream needs. */
struct cli_printer *cli_printer_new(cli_packet_format format, const void *context, unsigned threads);
/* False once nothing more can be written. */
bool cli_printer_add(struct cli_printer *printer, const struct ibs_packet *packet);
/* Prints what is left, and frees. */
void cli_printer_close(struct cli_printer *printer);

#endif

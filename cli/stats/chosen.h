/* Which rows of the management plane and of flow control the selection shows: those with a selected packet. */
#ifndef CLI_STATS_CHOSEN_H
#define CLI_STATS_CHOSEN_H

#include "cli/input/input.h"
#include "lib/analysis/cm/connections.h"
#include "lib/analysis/mad/management.h"
#include "lib/analysis/pause/pauses.h"

struct cli_chosen;

struct cli_chosen *cli_chosen_new(struct cli_input *input);
void cli_chosen_free(struct cli_chosen *chosen);
/* cli_input_selects(), which also notes the packet's rows. With a selection, it must see every packet. */
bool cli_chosen_take(struct cli_chosen *chosen, const struct ibs_packet *packet);

/* Each is true of every row where there is no selection. */
bool cli_chosen_topic(const struct cli_chosen *chosen, const void *mad_row);
bool cli_chosen_requester(const struct cli_chosen *chosen, const void *requester);
bool cli_chosen_notice(const struct cli_chosen *chosen, const void *notice_row);
bool cli_chosen_connection(const struct cli_chosen *chosen, const void *connection);
bool cli_chosen_pause(const struct cli_chosen *chosen, const void *pause_row);

#endif

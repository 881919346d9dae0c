/* A short ring of copied packets. */
#include "cli/alert/lookahead.h"

static void show(const struct cli_lookahead *lookahead, const struct cli_event *notice)
{
    cli_engine_set_time(lookahead->engine, notice->time_ns);
    cli_engine_show(lookahead->engine, notice);
}

static struct cli_held_notice *held_at(struct cli_lookahead *lookahead, unsigned index)
{
    return &lookahead->held[(lookahead->first + index) % CLI_LOOKAHEAD_DEPTH];
}

static void show_first(struct cli_lookahead *lookahead)
{
    show(lookahead, &held_at(lookahead, 0)->event);
    lookahead->first++;
    lookahead->count--;
}

void cli_lookahead_drain(struct cli_lookahead *lookahead)
{
    while (lookahead->count > 0)
        show_first(lookahead);
}

static void copy(struct cli_held_notice *held, const struct cli_event *notice)
{
    const uint8_t *bytes = notice->packet->frame.bytes;
    memcpy(held->bytes, bytes, notice->packet->frame.captured);
    held->packet = *notice->packet;
    held->packet.frame.bytes = held->bytes;
    held->packet.dissection.bytes = held->bytes + (notice->packet->dissection.bytes - bytes);
    held->event = *notice;
    held->event.packet = &held->packet;
    held->event.notice.header.bytes = held->bytes + (notice->notice.header.bytes - bytes);
    held->event.notice.header.mad = held->bytes + (notice->notice.header.mad - bytes);
}

void cli_lookahead_add(struct cli_lookahead *lookahead, const struct cli_event *notice)
{
    if (notice->packet->frame.captured > CLI_LOOKAHEAD_BYTES || notice->packet->verdict.reassembled) {
        cli_lookahead_drain(lookahead);
        show(lookahead, notice);
        return;
    }
    if (lookahead->count == CLI_LOOKAHEAD_DEPTH)
        show_first(lookahead);
    if (lookahead->count == 1)
        cli_engine_prefetch(lookahead->engine, &held_at(lookahead, 0)->event, CLI_PREFETCH_STATE);
    cli_engine_prefetch(lookahead->engine, notice, CLI_PREFETCH_INDEX);
    copy(held_at(lookahead, lookahead->count++), notice);
}

/* A short list of copied packets. */
#include "cli/alert/lookahead.h"

static void show(const struct cli_lookahead *lookahead, const struct cli_event *notice)
{
    cli_engine_set_time(lookahead->engine, notice->time_ns);
    cli_engine_show(lookahead->engine, notice);
}

void cli_lookahead_drain(struct cli_lookahead *lookahead)
{
    if (!lookahead->count)
        return;
    const struct cli_event *notices[IBS_AGING_BATCH];
    for (size_t i = 0; i < lookahead->count; i++)
        notices[i] = &lookahead->held[i].event;
    cli_engine_prefetch(lookahead->engine, notices, lookahead->count);
    for (size_t i = 0; i < lookahead->count; i++)
        show(lookahead, notices[i]);
    lookahead->count = 0;
}

static void copy(struct cli_held_notice *held, const struct cli_event *notice)
{
    const uint8_t *bytes = notice->packet->frame.bytes;
    /* For memcpy() of a bounded size, GCC picks a slow string instruction. */
    memmove(held->bytes, bytes, notice->packet->frame.captured);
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
    copy(&lookahead->held[lookahead->count++], notice);
    if (lookahead->count == IBS_AGING_BATCH)
        cli_lookahead_drain(lookahead);
}

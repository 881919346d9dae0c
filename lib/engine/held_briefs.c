#include "lib/engine/held_briefs.h"

#include <stdlib.h>

#include "lib/base/order.h"
#include "lib/engine/held_packets.h"

/* Half of the room may be taken by those that were passed on. */
#define MOST_HELD (((size_t)IBS_MAX_HELD_MIB << 20) / 2 / sizeof(struct ibs_brief))

static guint count_of(const struct ibs_held_briefs *held)
{
    return held->briefs ? held->briefs->len - held->oldest : 0;
}

static struct ibs_brief *oldest_of(const struct ibs_held_briefs *held)
{
    return &g_array_index(held->briefs, struct ibs_brief, held->oldest);
}

void ibs_held_briefs_clear(struct ibs_held_briefs *held)
{
    g_clear_pointer(&held->briefs, g_array_unref);
}

void ibs_held_briefs_release(struct ibs_held_briefs *held, bool ended)
{
    guint count = count_of(held);
    guint ready = 0;
    while (ready < count && (ended || !oldest_of(held)[ready].may_be_resent || count - ready > MOST_HELD))
        ready++;
    if (!ready)
        return;
    held->taker.take(held->taker.context, oldest_of(held), ready);
    held->oldest += ready;
    if (held->oldest >= count - ready) {
        g_array_remove_range(held->briefs, 0, held->oldest);
        held->oldest = 0;
    }
}

/* One that is not decided comes alone. */
static void take(void *context, const struct ibs_brief *briefs, size_t count)
{
    struct ibs_held_briefs *held = context;
    if (G_LIKELY(!count_of(held) && !briefs->may_be_resent)) {
        held->taker.take(held->taker.context, briefs, count);
        return;
    }
    if (!held->briefs)
        held->briefs = g_array_new(FALSE, FALSE, sizeof *briefs);
    g_array_append_vals(held->briefs, briefs, (guint)count);
    ibs_held_briefs_release(held, false);
}

static int compare_frame(const void *key, const void *brief)
{
    return ibs_order(*(const ibs_frame_id *)key, ((const struct ibs_brief *)brief)->frame);
}

static void revise(void *context, const struct ibs_revision *revision)
{
    struct ibs_held_briefs *held = context;
    guint count = count_of(held);
    struct ibs_brief *brief =
        count ? bsearch(&revision->frame, oldest_of(held), count, sizeof *brief, compare_frame) : NULL;
    if (!brief)
        return;
    struct ibs_verdict verdict = {.marks = brief->marks};
    ibs_verdict_revise(&verdict, revision);
    brief->marks = verdict.marks;
    brief->may_be_resent = false;
}

struct ibs_brief_taker ibs_held_briefs_taker(struct ibs_held_briefs *held)
{
    return (struct ibs_brief_taker){take, held};
}

struct ibs_reviser ibs_held_briefs_reviser(struct ibs_held_briefs *held)
{
    return (struct ibs_reviser){IBS_ASKS_IF_RESENT, revise, held};
}

int64_t ibs_held_briefs_oldest_ns(const struct ibs_held_briefs *held, int64_t otherwise)
{
    return count_of(held) ? oldest_of(held)->time_ns : otherwise;
}

/* Most of a verdict is zero, so each is kept as a mask of its other words, and those words. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/wireshark/verdicts.h"

#include <string.h>

enum {
    WORDS = sizeof(struct ibs_verdict) / sizeof(uint32_t)
};
_Static_assert(WORDS <= 32 && sizeof(struct ibs_verdict) % sizeof(uint32_t) == 0, "a verdict must fit the mask");

struct entry {
    uint32_t start; /* of its mask in `words`; at 0 is that of the empty verdict */
    uint32_t reply;
};

struct plugin_verdicts {
    GArray *entries; /* by frame number */
    GArray *words;
    GPtrArray *reassembled;
};

struct plugin_verdicts *plugin_verdicts_new(void)
{
    struct plugin_verdicts *verdicts = g_new(struct plugin_verdicts, 1);
    verdicts->entries = g_array_new(false, true, sizeof(struct entry));
    verdicts->words = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), 1);
    verdicts->reassembled = g_ptr_array_new_with_free_func(g_free);
    return verdicts;
}

void plugin_verdicts_free(struct plugin_verdicts *verdicts)
{
    g_array_unref(verdicts->entries);
    g_array_unref(verdicts->words);
    g_ptr_array_unref(verdicts->reassembled);
    g_free(verdicts);
}

static struct entry entry_of(const struct plugin_verdicts *verdicts, uint32_t frame)
{
    return frame < verdicts->entries->len ? g_array_index(verdicts->entries, struct entry, frame) : (struct entry){0};
}

static uint32_t pack(GArray *store, const struct ibs_verdict *verdict)
{
    uint32_t words[WORDS];
    memcpy(words, verdict, sizeof words);
    uint32_t packed[1 + WORDS] = {0};
    uint32_t count = 1;
    for (unsigned i = 0; i < WORDS; i++) {
        if (words[i]) {
            packed[0] |= 1U << i;
            packed[count++] = words[i];
        }
    }
    if (!packed[0])
        return 0;
    g_array_append_vals(store, packed, count);
    return store->len - count;
}

static void link_reply(struct plugin_verdicts *verdicts, ibs_frame_id request, uint32_t reply)
{
    if (!request || request >= reply)
        return;
    struct entry *entry = &g_array_index(verdicts->entries, struct entry, request);
    if (!entry->reply)
        entry->reply = reply;
}

void plugin_verdicts_keep(struct plugin_verdicts *verdicts, uint32_t frame, const struct ibs_verdict *verdict)
{
    struct ibs_verdict kept = *verdict;
    if (kept.reassembled) {
        void *copy = g_memdup2(kept.reassembled, kept.reassembled_size);
        g_ptr_array_add(verdicts->reassembled, copy);
        kept.reassembled = copy;
    }
    if (frame >= verdicts->entries->len)
        g_array_set_size(verdicts->entries, frame + 1);
    g_array_index(verdicts->entries, struct entry, frame) = (struct entry){.start = pack(verdicts->words, &kept)};

    link_reply(verdicts, kept.acknowledges, frame);
    if (!(kept.marks & IBS_MARK_MAD_RETRY))
        link_reply(verdicts, kept.request, frame);
}

struct ibs_verdict plugin_verdicts_of(const struct plugin_verdicts *verdicts, uint32_t frame)
{
    const uint32_t *packed = &g_array_index(verdicts->words, uint32_t, entry_of(verdicts, frame).start);
    uint32_t mask = *packed++;
    uint32_t words[WORDS];
    for (unsigned i = 0; i < WORDS; i++)
        words[i] = mask >> i & 1 ? *packed++ : 0;
    struct ibs_verdict verdict;
    memcpy(&verdict, words, sizeof verdict);
    return verdict;
}

void plugin_verdicts_revise(struct plugin_verdicts *verdicts, const struct ibs_revision *revision)
{
    struct ibs_verdict verdict = plugin_verdicts_of(verdicts, (uint32_t)revision->frame);
    ibs_verdict_revise(&verdict, revision);
    g_array_index(verdicts->entries, struct entry, revision->frame).start = pack(verdicts->words, &verdict);
}

uint32_t plugin_verdicts_reply_to(const struct plugin_verdicts *verdicts, uint32_t frame)
{
    return entry_of(verdicts, frame).reply;
}

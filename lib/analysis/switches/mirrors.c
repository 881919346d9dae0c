#include "lib/analysis/switches/mirrors.h"

#include "dissectors/link.h"
#include "dissectors/tunnel.h"
#include "lib/base/hash.h"
#include "lib/base/text.h"

enum {
    MOST_COUNTERS = 1 << 14
};

#define ALL_SESSIONS UINT64_MAX

/* Some switches number each session's frames, and some all that go to one collector. So there is a counter for each
 * session, and one for all between two addresses. */
struct counter {
    uint64_t tunnel, session; /* the key */
    struct ibs_numbering numbering;
    uint64_t latest_session;
    bool sessions_count_apart;
};

static void tell_lost(GString *text, const struct ibs_evidence *evidence)
{
    ibs_append_count(text, evidence->count, "frame");
    ibs_append(text, " of a mirror never reached the capture, by the gaps in GRE's sequence numbers");
}

static const struct ibs_diagnosis lost = {
    IBS_FINDING_CAPTURE_LOSS, tell_lost,
    .advice = "This is the mirror's loss, not that of the traffic. Mirror fewer ports or truncate the frames, and "
              "check the mirror's rate limit and its path to the collector."};

void ibs_mirrors_init(struct ibs_mirrors *mirrors)
{
    ibs_aging_init(&mirrors->counters, 2 * sizeof(uint64_t), sizeof(struct counter), MOST_COUNTERS);
}

void ibs_mirrors_clear(struct ibs_mirrors *mirrors)
{
    ibs_aging_clear(&mirrors->counters);
}

static uint64_t tunnel_of(const struct ibs_dissection *packet)
{
    const uint8_t *ip = packet->bytes + packet->outer.mirror_network;
    uint64_t key = ibs_hash_word(0, ibs_gre_key(packet->bytes + packet->outer.gre));
    return ibs_ipv4_version(ip) == 4 ? ibs_hash_word(key, ibs_le64(ibs_ipv4_source(ip)))
                                     : ibs_hash_bytes(key, ibs_ipv6_source(ip), 2 * sizeof(uint8_t[16]));
}

void ibs_mirrors_feed(struct ibs_mirrors *mirrors, const struct ibs_event_stream *events)
{
    const struct ibs_dissection *packet = &events->packet->dissection;
    uint32_t number = ibs_gre_sequence(packet->bytes + packet->outer.gre);
    struct ibs_mirror_view view = ibs_mirror_view_of(packet);
    uint64_t session = (uint64_t)view.engine << 16 | view.session;
    uint64_t tunnel = tunnel_of(packet);

    struct counter *all = ibs_aging_obtain(&mirrors->counters, (uint64_t[]){tunnel, ALL_SESSIONS});
    bool follows_another = all->numbering.has_begun && all->latest_session != session;
    uint32_t most = all->sessions_count_apart || !follows_another ? UINT32_MAX : number - all->numbering.highest - 1;
    all->numbering = (struct ibs_numbering){.highest = number, .has_begun = true};
    all->latest_session = session;

    struct counter *own = ibs_aging_obtain(&mirrors->counters, (uint64_t[]){tunnel, session});
    bool counts_apart = follows_another && own->numbering.has_begun && number == own->numbering.highest + 1;
    ibs_numbering_take(&own->numbering, number, most, &mirrors->gaps, events);
    if (counts_apart) {
        all = ibs_aging_obtain(&mirrors->counters, (uint64_t[]){tunnel, ALL_SESSIONS});
        all->sessions_count_apart = true;
    }
}

uint64_t ibs_mirrors_review(struct ibs_mirrors *mirrors, struct ibs_event_stream *events)
{
    return ibs_gaps_tell(&mirrors->gaps, &lost, events);
}

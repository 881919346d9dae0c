#include "lib/analysis/qp/runs.h"

enum {
    FIRST_CAPACITY = 4
};
/* A longer hole probably held other messages, so its bytes are not added to this one. */
enum {
    LONGEST_HOLE_IN_A_MESSAGE = 16,
    RETIRED_HOLES_KEPT = 256
};

uint32_t ibs_runs_rank(const struct ibs_flow *flow, int64_t psn)
{
    const struct ibs_run *runs = ibs_runs_head(flow);
    uint32_t low = 0;
    uint32_t high = flow->run_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (runs[middle].first <= psn)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct ibs_run *ibs_runs_find(const struct ibs_flow *flow, int64_t psn)
{
    uint32_t rank = ibs_runs_rank(flow, psn);
    struct ibs_run *run = rank ? ibs_runs_head(flow) + rank - 1 : NULL;
    return run && psn < ibs_run_end(run) ? run : NULL;
}

static void free_runs(struct ibs_flow *flow)
{
    if (flow->runs != flow->inline_runs)
        g_free(flow->runs);
}

G_GNUC_NO_INLINE static void make_room(struct ibs_flow *flow)
{
    size_t size = flow->run_count * sizeof *flow->runs;
    if (flow->run_head > flow->run_capacity / 4) {
        memmove(flow->runs, ibs_runs_head(flow), size);
    } else {
        flow->run_capacity = (uint16_t)MAX(flow->run_capacity * 2, FIRST_CAPACITY);
        struct ibs_run *runs = memcpy(g_new(struct ibs_run, flow->run_capacity), ibs_runs_head(flow), size);
        free_runs(flow);
        flow->runs = runs;
    }
    flow->run_head = 0;
}

static struct ibs_run *add_at_end(struct ibs_flow *flow)
{
    if (G_UNLIKELY(flow->run_head + flow->run_count == flow->run_capacity))
        make_room(flow);
    return ibs_runs_head(flow) + flow->run_count++;
}

static void trim(struct ibs_flow *flow)
{
    if (G_LIKELY(flow->run_count < IBS_MOST_RUNS_UNRELIABLE))
        return;
    uint32_t most = flow->flags & IBS_FLOW_ANSWERED ? IBS_MOST_RUNS_ANSWERED : IBS_MOST_RUNS_UNANSWERED;
    if (flow->run_count >= most || flow->transport == IBS_UC)
        ibs_runs_retire_head(flow);
}

struct ibs_run *ibs_runs_append(struct ibs_flow *flow)
{
    trim(flow);
    return add_at_end(flow);
}

static void join_if_one_message(struct ibs_flow *flow, uint32_t index)
{
    struct ibs_run *later = ibs_runs_head(flow) + index;
    if (index == 0 || index >= flow->run_count)
        return;
    struct ibs_run *earlier = later - 1;
    if (ibs_run_end(earlier) != later->first || earlier->flags & IBS_RUN_ENDS || later->flags & IBS_RUN_STARTS ||
        ibs_message_family(earlier->kind) != ibs_message_family(later->kind))
        return;
    earlier->span += later->span;
    earlier->bytes += later->bytes;
    earlier->kind = later->kind;
    earlier->flags |= later->flags;
    earlier->frame = later->frame;
    earlier->time_ns = later->time_ns;
    memmove(later, later + 1, (--flow->run_count - index) * sizeof *later);
}

void ibs_runs_fill(struct ibs_flow *flow, const struct ibs_run *run)
{
    uint32_t index = ibs_runs_rank(flow, run->first);
    add_at_end(flow);
    struct ibs_run *slot = ibs_runs_head(flow) + index;
    uint32_t later_runs = flow->run_count - 1U - index;
    memmove(slot + 1, slot, later_runs * sizeof *slot);
    *slot = *run;
    int64_t room = (later_runs ? slot[1].first : flow->next) - slot->first;
    slot->span = (uint32_t)MIN(room, slot->flags & IBS_RUN_OPEN_SPAN ? ibs_runs_longest_span(flow, slot) : slot->span);
    join_if_one_message(flow, index + 1);
    join_if_one_message(flow, index);
    trim(flow);
}

uint32_t ibs_runs_longest_span(const struct ibs_flow *flow, const struct ibs_run *run)
{
    return run->flags & IBS_RUN_OPEN_LENGTH ? IBS_PSN_WINDOW : ibs_read_span(run->bytes, flow->least_mtu);
}

static void close_spans(struct ibs_flow *flow)
{
    struct ibs_run *tail = ibs_runs_tail(flow);
    for (struct ibs_run *run = ibs_runs_head(flow); tail && run <= tail; run++) {
        if ((run->flags & (IBS_RUN_OPEN_SPAN | IBS_RUN_OPEN_LENGTH)) != IBS_RUN_OPEN_SPAN)
            continue;
        run->flags &= (uint8_t)~IBS_RUN_OPEN_SPAN;
        run->span = ibs_read_span(run->bytes, flow->mtu);
        if (run < tail) {
            run->span = (uint32_t)MIN(run->span, run[1].first - run->first);
        } else if (ibs_run_end(run) > flow->next) {
            flow->following = flow->following == flow->next ? ibs_run_end(run) : flow->following;
            flow->next = ibs_run_end(run);
        }
    }
}

void ibs_runs_learn_mtu(struct ibs_flow *flow, uint32_t mtu)
{
    struct ibs_flow *both[] = {flow, flow->peer};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        if (both[i] && !both[i]->mtu) {
            both[i]->mtu = both[i]->least_mtu = (uint16_t)mtu;
            close_spans(both[i]);
        }
    }
}

void ibs_flight_measure(struct ibs_flow *flow)
{
    uint64_t acked_bytes = 0;
    const struct ibs_run *run = ibs_runs_head(flow);
    for (uint32_t i = 0; i < flow->run_count && run->first < flow->acked; i++, run++)
        acked_bytes += ibs_run_end(run) <= flow->acked ? run->bytes : (uint64_t)(flow->acked - run->first) * flow->mtu;
    flow->flight.most_bytes = MAX(flow->flight.most_bytes, flow->flight.bytes - MIN(flow->flight.bytes, acked_bytes));
}

void ibs_runs_note_size(struct ibs_flow *flow, const struct ibs_run *run)
{
    if (ibs_run_end(run) > flow->acked || !(flow->flags & IBS_FLOW_ANSWERED || flow->peer))
        return;
    uint16_t size = (uint16_t)MIN(run->bytes, flow->mtu ? flow->mtu : (uint32_t)IBS_LARGEST_MTU);
    flow->retired.largest_acked = size < run->bytes ? UINT16_MAX : size;
    struct ibs_path *path = flow->path;
    if (size <= path->largest_passed)
        return;
    path->rise.flow = flow->id;
    path->rise.psn = (uint32_t)run->first & IBS_PSN_MASK;
    path->rise.before = path->largest_passed;
    path->rise.is_in_doubt = false;
    path->largest_passed = size;
}

/* Where retired messages, their faults and their sizes go. */
struct books {
    struct ibs_retired *retired;
    struct ibs_message_faults *faults;
    struct ibs_histogram *sizes; /* or NULL */
};

static void count_message(const struct books *books, enum ibs_message kind, uint64_t bytes, int64_t end)
{
    bool failed = books->faults->refused && end > books->faults->refused_psn;
    if (failed) {
        ibs_tally_add(&books->faults->failed[kind], bytes);
        return;
    }
    ibs_tallies_add(&books->retired->messages, kind, bytes);
    if (books->sizes)
        ibs_histogram_add(books->sizes, bytes);
}

static bool is_carrying(const struct ibs_retired *retired)
{
    return retired->last_span && !(retired->last_flags & IBS_RUN_ENDS);
}

/* A message whose LAST packet was not seen, though it was sent or refused. */
static void count_carried(const struct books *books)
{
    const struct ibs_message_faults *faults = books->faults;
    count_message(books, books->retired->last_kind, MAX(faults->carried_bytes, faults->carried_declared),
                  books->retired->end);
}

/* Any packet that a hole hides before a MIDDLE or LAST one was a full MTU. */
static void retire(const struct ibs_flow *flow, const struct books *books, const struct ibs_run *run)
{
    struct ibs_retired *retired = books->retired;
    struct ibs_message_faults *faults = books->faults;
    uint64_t hole = (uint64_t)MAX(run->first - retired->end, 0);
    faults->missed += (uint64_t)MAX(MIN(run->first, flow->acked) - retired->end, 0);

    uint64_t bytes = run->bytes;
    uint32_t declared = run->declared;
    bool continues = false;
    if (is_carrying(retired)) {
        uint64_t joined = faults->carried_bytes + hole * flow->mtu + bytes;
        continues = !(run->flags & IBS_RUN_STARTS) && ibs_message_family(run->kind) == retired->last_kind &&
                    (faults->carried_declared ? joined <= faults->carried_declared : hole <= LONGEST_HOLE_IN_A_MESSAGE);
        if (continues) {
            bytes = joined;
            declared = faults->carried_declared;
        } else if (hole) {
            count_carried(books);
            hole = MIN(hole - 1, 1);
        }
    }
    if (!continues && !(run->flags & IBS_RUN_STARTS))
        bytes += (hole <= LONGEST_HOLE_IN_A_MESSAGE ? hole : 1) * flow->mtu;

    if (run->flags & IBS_RUN_ENDS)
        count_message(books, run->kind, bytes, ibs_run_end(run));
    faults->carried_bytes = bytes;
    faults->carried_declared = declared;
    ibs_retired_note(retired, run);
}

/* What is left of a hole. One that lies between two messages has not been counted in either. */
struct retired_hole {
    struct ibs_psn_range psns;
    bool is_between_messages;
    uint32_t bytes; /* of the message that is turning up in it */
};

static void remember_hole(struct ibs_flow *flow, const struct ibs_run *next)
{
    GArray **holes = &ibs_flow_faults(flow)->missed.holes;
    struct retired_hole hole = {
        {flow->retired.end, next->first}, !is_carrying(&flow->retired) && next->flags & IBS_RUN_STARTS, 0};
    if (!*holes)
        *holes = g_array_new(FALSE, FALSE, sizeof hole);
    if ((*holes)->len == 2 * RETIRED_HOLES_KEPT)
        g_array_remove_range(*holes, 0, RETIRED_HOLES_KEPT);
    g_array_append_val(*holes, hole);
}

bool ibs_runs_fill_retired(struct ibs_flow *flow, const struct ibs_run *packet)
{
    GArray *holes = flow->faults ? flow->faults->missed.holes : NULL;
    guint at = holes ? holes->len : 0;
    while (at && g_array_index(holes, struct retired_hole, at - 1).psns.first > packet->first)
        at--;
    struct retired_hole *hole = at ? &g_array_index(holes, struct retired_hole, at - 1) : NULL;
    if (!hole || packet->first >= hole->psns.end)
        return false;
    struct retired_hole before = {.psns = {hole->psns.first, packet->first}};
    hole->psns.first = MIN(ibs_run_end(packet), hole->psns.end);
    flow->faults->messages.missed -= MIN(flow->faults->messages.missed, (uint64_t)(hole->psns.first - packet->first));
    hole->bytes = (packet->flags & IBS_RUN_STARTS ? 0 : hole->bytes) + packet->bytes;
    if (hole->is_between_messages && packet->flags & IBS_RUN_ENDS)
        count_message(&(struct books){&flow->retired, &flow->faults->messages, &flow->retired.sizes}, packet->kind,
                      hole->bytes, ibs_run_end(packet));
    before.is_between_messages = hole->is_between_messages && packet->flags & IBS_RUN_STARTS;
    if (before.psns.first < before.psns.end && holes->len < 2 * RETIRED_HOLES_KEPT)
        g_array_insert_val(holes, at - 1, before);
    return true;
}

void ibs_runs_retire_head(struct ibs_flow *flow)
{
    const struct ibs_run *run = ibs_runs_head(flow);
    bool may_have_failed = ibs_run_end(run) > flow->acked && flow->faults;
    if ((run->flags & IBS_RUN_WHOLE) == IBS_RUN_WHOLE && run->first == flow->retired.end && !may_have_failed) {
        ibs_runs_retire_whole_head(flow);
        return;
    }
    if (run->first > flow->retired.end && flow->acked >= run->first)
        remember_hole(flow, run);
    retire(flow, &(struct books){&flow->retired, &ibs_flow_faults(flow)->messages, &flow->retired.sizes}, run);
    ibs_runs_drop_head(flow);
}

static void close_books(const struct ibs_flow *flow, const struct books *books)
{
    struct ibs_retired *retired = books->retired;
    bool acknowledged_more = flow->acked > retired->end && !(retired->last_flags & IBS_RUN_OPEN_SPAN);
    if (is_carrying(retired) && (acknowledged_more || books->faults->refused))
        count_carried(books);
    if (acknowledged_more)
        books->faults->missed += (uint64_t)(flow->acked - retired->end);
    retired->end = MAX(retired->end, flow->acked);
    retired->last_span = 0;
}

void ibs_runs_settle(struct ibs_flow *flow)
{
    while (flow->run_count)
        ibs_runs_retire_head(flow);
    if (flow->faults || flow->acked > flow->retired.end)
        close_books(flow, &(struct books){&flow->retired, &ibs_flow_faults(flow)->messages, &flow->retired.sizes});
    free_runs(flow);
    flow->runs = flow->inline_runs;
    flow->run_capacity = IBS_INLINE_RUNS;
}

void ibs_runs_preview(const struct ibs_flow *flow, struct ibs_tally messages[IBS_MESSAGE_KINDS],
                      struct ibs_message_faults *faults)
{
    struct ibs_retired retired = flow->retired;
    for (size_t kind = 0; kind < IBS_MESSAGE_KINDS; kind++)
        messages[kind] = ibs_tally_of(&retired.messages, kind);
    retired.messages.others = messages;
    *faults = flow->faults ? flow->faults->messages : (struct ibs_message_faults){0};
    struct books books = {&retired, faults, NULL};
    for (uint32_t i = 0; i < flow->run_count; i++)
        retire(flow, &books, ibs_runs_head(flow) + i);
    close_books(flow, &books);
    for (size_t kind = 0; kind < IBS_MESSAGE_KINDS; kind++)
        messages[kind] = ibs_tally_of(&retired.messages, kind);
}

uint64_t ibs_runs_missed(const struct ibs_flow *flow)
{
    struct ibs_tally messages[IBS_MESSAGE_KINDS];
    struct ibs_message_faults faults;
    ibs_runs_preview(flow, messages, &faults);
    return faults.missed;
}

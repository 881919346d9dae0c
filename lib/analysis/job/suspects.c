/* Which hosts the errors have in common. An error between two hosts blames neither, however often it is repeated, so
 * this counts pairs of hosts and not errors. */
#include "lib/analysis/job/names.h"
#include "lib/base/order.h"

/* Seven retries of a second: UCX's default, and less than NCCL's since 2.14. */
#define RETRIES_NS (7 * IBS_SECOND_NS)

/* A host, or what stands for one whose name is unknown. */
struct party {
    GHashTable *partners; /* struct party */
    const char *port;     /* of its first error */
    bool has_more_ports;
    bool is_address; /* so that it may share its host with another */
    bool has_own_fault, is_suspect;
    guint degree;
};

static void free_party(void *party)
{
    g_hash_table_unref(((struct party *)party)->partners);
    g_free(party);
}

static const char *port_name(const struct ibs_job_end *end)
{
    return end->address ? end->address : end->device;
}

/* NULL for an end of which nothing is known. */
static struct party *party_of(GHashTable *parties, const struct ibs_job_end *end)
{
    const char *name = end->host ? end->host : end->socket ? end->socket : end->address;
    struct party *party = name ? g_hash_table_lookup(parties, name) : NULL;
    if (name && !party) {
        party = g_new(struct party, 1);
        *party = (struct party){g_hash_table_new(NULL, NULL), port_name(end), .is_address = !end->host && !end->socket};
        g_hash_table_insert(parties, (char *)name, party);
    }
    if (party)
        party->has_more_ports |= party->port != port_name(end);
    return party;
}

/* A rank that fails takes its QPs with it, and then all its peers name it, though it may have been only a witness. */
static void mark_followers(const GPtrArray *errors)
{
    g_autoptr(GHashTable) first_of_host = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < errors->len; i++) {
        struct ibs_job_error *error = errors->pdata[i];
        if (!error->time_ns)
            break;
        const struct ibs_job_error *first = g_hash_table_lookup(first_of_host, error->far.host);
        int64_t later_ns = first ? error->time_ns - first->time_ns : 0;
        error->follows_peer = !error->is_local && later_ns >= RETRIES_NS && later_ns <= IBS_JOB_WINDOW_NS;
        first = g_hash_table_lookup(first_of_host, error->near.host);
        if (error->near.host && (!first || error->time_ns - first->time_ns > IBS_JOB_WINDOW_NS))
            g_hash_table_insert(first_of_host, (char *)error->near.host, error);
    }
}

/* A job can outlive a port error by hours. */
static void dismiss_distant_events(const GPtrArray *events, const GPtrArray *errors)
{
    if (!errors->len)
        return;
    const struct ibs_job_error *first = errors->pdata[0];
    const struct ibs_job_error *last = errors->pdata[errors->len - 1];
    for (guint i = 0; last->time_ns && i < events->len; i++) {
        struct ibs_job_error *event = events->pdata[i];
        if (event->time_ns && MAX(first->time_ns - event->time_ns, event->time_ns - last->time_ns) > IBS_JOB_WINDOW_NS)
            event->is_local = false;
    }
}

static bool is_evidence(const struct ibs_job_error *error)
{
    return error->text ? error->is_local : !error->follows_peer;
}

/* Returns the number of pairs. */
static guint join_parties(const struct ibs_job *job, GHashTable *parties)
{
    guint pairs = 0;
    for (guint i = 0; i < job->errors->len + job->events->len; i++) {
        const struct ibs_job_error *error = ibs_job_report(job, i);
        if (!is_evidence(error))
            continue;
        struct party *near = party_of(parties, &error->near);
        struct party *far = error->is_local ? NULL : party_of(parties, &error->far);
        if (near && error->is_local)
            near->has_own_fault = true;
        if (near && far && near != far && g_hash_table_add(near->partners, far))
            pairs += (guint)g_hash_table_add(far->partners, near);
    }
    for (guint i = 0; i < job->link_changes->len; i++) {
        const struct ibs_job_link_change *change = &g_array_index(job->link_changes, struct ibs_job_link_change, i);
        struct party *party = change->is_fault ? party_of(parties, &change->end) : NULL;
        if (party)
            party->has_own_fault = true;
    }
    return pairs;
}

/* Partners with no fault of their own, and at most half as many partners. Bare addresses that several of its ports
 * failed to reach count as one, since they may be the ports of one dead host. */
static guint count_witnesses(const struct party *party)
{
    guint hosts = 0;
    guint addresses = 0;
    GHashTableIter partners;
    g_hash_table_iter_init(&partners, party->partners);
    for (void *entry; g_hash_table_iter_next(&partners, &entry, NULL);) {
        const struct party *partner = entry;
        if (!partner->has_own_fault && 2 * g_hash_table_size(partner->partners) <= g_hash_table_size(party->partners))
            ++*(partner->is_address ? &addresses : &hosts);
    }
    return hosts + (party->has_more_ports ? MIN(addresses, 1) : addresses);
}

/* Returns how many hosts show a fault of their own. */
static guint mark_suspects(GHashTable *parties, guint pairs)
{
    g_autoptr(GList) all = g_hash_table_get_values(parties);
    guint covered = 0;
    guint faulty_count = 0;
    struct party *faulty = NULL;
    for (const GList *entry = all; entry; entry = entry->next) {
        struct party *party = entry->data;
        party->degree = g_hash_table_size(party->partners);
        party->is_suspect = 4 * party->degree > pairs && count_witnesses(party) >= 2;
        covered += party->is_suspect ? party->degree : 0;
        faulty_count += party->has_own_fault;
        faulty = party->has_own_fault ? party : faulty;
    }
    for (const GList *entry = all; entry && 2 * covered <= pairs; entry = entry->next)
        ((struct party *)entry->data)->is_suspect = false;
    /* A fault that several hosts report is the job's or a switch's, and one far from the errors is another matter. */
    if (faulty_count == 1 && (faulty->degree || !pairs))
        faulty->is_suspect |= 2 * faulty->degree >= pairs;
    return faulty_count;
}

static void count_for(struct ibs_job *job, GHashTable *parties, GHashTable *ports, const struct ibs_job_end *end,
                      bool is_error)
{
    const struct party *party = party_of(parties, end);
    if (!party || !party->is_suspect)
        return;
    char *key = g_strdup_printf("%p %p", (const void *)party, (const void *)port_name(end));
    struct ibs_job_suspect *suspect = g_hash_table_lookup(ports, key);
    if (!suspect) {
        suspect = g_new(struct ibs_job_suspect, 1);
        *suspect = (struct ibs_job_suspect){*end, .partners = party->degree, .has_own_fault = party->has_own_fault};
        g_ptr_array_add(job->suspects, suspect);
    }
    g_hash_table_insert(ports, key, suspect);
    suspect->end.socket = end->socket ? end->socket : suspect->end.socket;
    suspect->errors += is_error;
}

static int compare_suspects(const void *left, const void *right)
{
    const struct ibs_job_suspect *a = *(void *const *)left;
    const struct ibs_job_suspect *b = *(void *const *)right;
    int order = ibs_order(b->partners, a->partners);
    order = order ? order : ibs_order(port_name(&b->end) != NULL, port_name(&a->end) != NULL);
    return order ? order : ibs_order(b->errors, a->errors);
}

void ibs_job_finish(struct ibs_job *job)
{
    if (job->is_cut_short || !(job->errors->len + job->flushes))
        return;
    g_autoptr(GPtrArray) errors = ibs_job_errors_by_time(job);
    mark_followers(errors);
    dismiss_distant_events(job->events, errors);
    g_autoptr(GHashTable) parties = g_hash_table_new_full(NULL, NULL, NULL, free_party);
    g_autoptr(GHashTable) ports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    job->faulty_hosts = mark_suspects(parties, join_parties(job, parties));
    for (guint i = 0; i < job->errors->len + job->events->len; i++) {
        const struct ibs_job_error *error = ibs_job_report(job, i);
        if (!is_evidence(error))
            continue;
        count_for(job, parties, ports, &error->near, !error->text);
        if (!error->is_local)
            count_for(job, parties, ports, &error->far, true);
    }
    g_ptr_array_sort(job->suspects, compare_suspects);
}

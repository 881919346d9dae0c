/* The map, its causes and its counts, from one run to the next. A change to what is kept needs a new version of the
 * state file. Frames, routes and the list of changes belong to a run. */
#include "lib/analysis/fabric/model.h"

enum {
    PORT_BITS = 8,
    MAX_LMC = 7,
    MAX_LANES = 12
};

struct keeper {
    struct ibs_archive *archive;
    struct ibs_fabric *fabric;
    GHashTable *numbers; /* of the causes, from 1, while it is written */
};

static struct ibs_port *keep_port(const struct keeper *keeper, const struct ibs_port *port)
{
    uint64_t number =
        ibs_archive_number(keeper->archive, port ? (port->node->index + 1) << PORT_BITS | port->number : 0,
                           ((uint64_t)keeper->fabric->nodes->len << PORT_BITS) + UINT8_MAX);
    struct ibs_node *node = number >> PORT_BITS ? keeper->fabric->nodes->pdata[(number >> PORT_BITS) - 1] : NULL;
    keeper->archive->failed |= node && (uint8_t)number > node->port_count;
    return node && !keeper->archive->failed ? &node->ports[(uint8_t)number] : NULL;
}

static struct ibs_cause *keep_cause(const struct keeper *keeper, const struct ibs_cause *cause)
{
    GPtrArray *all = keeper->fabric->causes.all;
    uint64_t number =
        ibs_archive_number(keeper->archive, GPOINTER_TO_UINT(g_hash_table_lookup(keeper->numbers, cause)), all->len);
    return number ? all->pdata[number - 1] : NULL;
}

static void keep_rate(struct ibs_archive *archive, struct ibs_rate *rate)
{
    IBS_KEEP(archive, rate->lanes, MAX_LANES);
    IBS_KEEP(archive, rate->speed, IBS_SPEED_XDR);
}

static void keep_news(const struct keeper *keeper, struct ibs_link_news *news)
{
    news->cause = keep_cause(keeper, news->cause);
    IBS_KEEP_TIME(keeper->archive, news->at_ns);
}

static void keep_address(const struct keeper *keeper, struct ibs_port *port)
{
    uint64_t guid = ibs_archive_number(keeper->archive, port->guid, UINT64_MAX);
    bool owns_lid = ibs_fabric_lid_owner(keeper->fabric, port->lid) == port;
    uint32_t lid = (uint32_t)ibs_archive_number(keeper->archive, owns_lid ? port->lid : 0, UINT16_MAX);
    uint32_t lmc = (uint32_t)ibs_archive_number(keeper->archive, port->lmc, MAX_LMC);
    IBS_KEEP(keeper->archive, port->capabilities, UINT32_MAX);
    IBS_KEEP(keeper->archive, port->capabilities2, UINT16_MAX);
    if (!ibs_archive_reads(keeper->archive))
        return;
    ibs_fabric_set_port_guid(keeper->fabric, port, guid);
    ibs_fabric_set_lid(keeper->fabric, port, lid, lmc);
}

static void keep_node(const struct keeper *keeper, struct ibs_node *node)
{
    struct ibs_archive *archive = keeper->archive;
    struct ibs_node read = node ? *node : (struct ibs_node){0};
    IBS_KEEP(archive, read.guid, UINT64_MAX);
    IBS_KEEP(archive, read.type, IBS_NODE_ROUTER);
    IBS_KEEP(archive, read.port_count, IBS_MAX_PORT_NUMBER);
    IBS_KEEP_FLAG(archive, read.is_hearsay);
    g_autofree char *description = ibs_archive_text(archive, read.description);
    if (!node) {
        bool may_grow = read.is_hearsay && read.type == IBS_NODE_SWITCH;
        if (read.port_count && !ibs_fabric_node_by_guid(keeper->fabric, read.guid))
            node = ibs_fabric_add_node(keeper->fabric, read.guid, read.type,
                                       may_grow ? IBS_MAX_PORT_NUMBER : read.port_count);
        archive->failed |= !node;
        if (!node)
            return;
        node->port_count = read.port_count;
        node->is_hearsay = read.is_hearsay;
        if (description)
            ibs_fabric_describe(keeper->fabric, node, description, strlen(description));
    }
    IBS_KEEP(archive, node->system_guid, UINT64_MAX);
    IBS_KEEP(archive, node->vendor_id, UINT32_MAX);
    IBS_KEEP(archive, node->device_id, UINT32_MAX);
    IBS_KEEP(archive, node->spoke, UINT64_MAX);
    IBS_KEEP_FLAG(archive, node->was_removed);
    IBS_KEEP_FLAG(archive, node->is_cut_off);
    archive->failed |= node->is_cut_off && node->type != IBS_NODE_SWITCH;
    for (uint32_t number = 0; number <= node->port_count; number++)
        if (ibs_node_end_port(node, number) == &node->ports[number])
            keep_address(keeper, &node->ports[number]);
}

static void keep_story(const struct keeper *keeper, struct ibs_port *port)
{
    struct ibs_archive *archive = keeper->archive;
    struct ibs_link_story *story = &port->story;
    keep_rate(archive, &story->best_rate);
    IBS_KEEP_FLAG(archive, story->is_configured);
    if (!ibs_archive_number(
            archive, story->lost || story->cause || story->former_peer || story->falls_ns[0] || story->is_listed, 1))
        return;
    story->cause = keep_cause(keeper, story->cause);
    story->former_peer = keep_port(keeper, story->former_peer);
    IBS_KEEP(archive, story->round, UINT32_MAX);
    IBS_KEEP(archive, story->new_falls, UINT8_MAX);
    IBS_KEEP(archive, story->lost, UINT64_MAX);
    IBS_KEEP_FLAG(archive, story->is_lost);
    IBS_KEEP_FLAG(archive, story->was_seen_down);
    IBS_KEEP_FLAG(archive, story->is_last_fall_counted);
    IBS_KEEP_FLAG(archive, story->is_presumed_down);
    IBS_KEEP_TIME(archive, story->changed_ns);
    for (size_t i = 0; i < IBS_FLAP_FALLS; i++)
        IBS_KEEP_TIME(archive, story->falls_ns[i]);
    if (ibs_archive_number(archive, story->is_listed, 1))
        ibs_fabric_list_link(keeper->fabric, port);
}

static void keep_links(const struct keeper *keeper, struct ibs_node *node)
{
    struct ibs_archive *archive = keeper->archive;
    node->outage = keep_cause(keeper, node->outage);
    archive->failed |= node->outage && node->outage->kind != IBS_FINDING_SWITCH_DOWN;
    keep_news(keeper, &node->news);
    for (struct ibs_port *port = node->ports + 1; port <= node->ports + node->port_count; port++) {
        struct ibs_port *peer = keep_port(keeper, port->peer);
        if (peer && !port->peer && !peer->peer) {
            bool is_down = peer->link_down;
            ibs_fabric_connect(keeper->fabric, port, peer);
            peer->link_down = is_down;
        }
        IBS_KEEP(archive, port->state, IBS_PORT_ACTIVE);
        IBS_KEEP_FLAG(archive, port->link_down);
        IBS_KEEP_FLAG(archive, port->fdr10);
        IBS_KEEP_FLAG(archive, port->left_with_switch);
        keep_rate(archive, &port->rates.active);
        IBS_KEEP(archive, port->told_causes, UINT8_MAX);
        IBS_KEEP(archive, port->told_mbps, UINT32_MAX);
        keep_story(keeper, port);
    }
}

static struct ibs_cause *keep_identity(const struct keeper *keeper, struct ibs_cause *cause)
{
    struct ibs_archive *archive = keeper->archive;
    struct ibs_cause key = cause ? *cause : (struct ibs_cause){.kind = IBS_FIRST_CAUSE, .subject = {IBS_ABOUT_PORT}};
    struct ibs_port_subject *subject = &key.subject.port;
    key.kind = IBS_FIRST_CAUSE + (uint32_t)ibs_archive_number(archive, key.kind - IBS_FIRST_CAUSE,
                                                              IBS_FINDING_COUNTER_ERRORS - IBS_FIRST_CAUSE);
    g_autofree char *source = ibs_archive_text(archive, key.source);
    g_autofree char *local_name = ibs_archive_text(archive, key.local_name);
    const struct ibs_node *node = ibs_fabric_node_by_guid(keeper->fabric, subject->guid);
    const struct ibs_port *port = keep_port(keeper, subject->cable || !node ? subject->cable : node->ports);
    IBS_KEEP(archive, subject->lid, UINT16_MAX);
    subject->number = (int)ibs_archive_number(archive, (uint64_t)subject->number + 1, UINT8_MAX + 1) - 1;
    if (cause)
        return cause;
    g_strlcpy(key.source, source ? source : "", sizeof key.source);
    subject->name = local_name ? &local_name : NULL;
    if (port)
        key.subject = ibs_port_subject(port);
    bool is_placed = key.kind != IBS_FINDING_SWITCH_DOWN || (port && port->node->type == IBS_NODE_SWITCH);
    return is_placed && !ibs_cause_find(keeper->fabric, &key) ? ibs_cause_add(keeper->fabric, &key) : NULL;
}

/* What the code that follows a cause takes for granted. */
static bool is_sound(const struct ibs_cause *cause)
{
    bool may_lack_port =
        cause->kind == IBS_FINDING_COUNTER_ERRORS || (cause->is_inferred && cause->kind == IBS_FINDING_LINK_FLAP);
    for (guint i = 0; i < cause->links->len; i++) {
        const struct ibs_cause_link *link = ibs_cause_link(cause, i);
        if (!link->port ? !may_lack_port
            : cause->kind == IBS_FINDING_RECABLED
                ? !link->peer || !link->former
                : cause->kind == IBS_FINDING_HOSTS_DOWN && link->port->node->type == IBS_NODE_SWITCH && !link->peer)
            return false;
    }
    if (cause->kind == IBS_FINDING_HOSTS_DOWN && ibs_cause_stands(cause) && cause->count > cause->links->len)
        return false;
    return cause->links->len || cause->kind == IBS_FINDING_SWITCH_DOWN;
}

static void keep_members(const struct keeper *keeper, struct ibs_cause *cause)
{
    g_array_set_size(cause->links, ibs_archive_count(keeper->archive, cause->links->len));
    for (guint i = 0; i < cause->links->len; i++) {
        struct ibs_cause_link *link = &g_array_index(cause->links, struct ibs_cause_link, i);
        struct ibs_cause_link old = ibs_archive_reads(keeper->archive) ? (struct ibs_cause_link){0} : *link;
        link->port = keep_port(keeper, old.port);
        link->peer = keep_port(keeper, old.peer);
        link->former = keep_port(keeper, old.former);
    }
    g_ptr_array_set_size(cause->hosts, (int)ibs_archive_count(keeper->archive, cause->hosts->len));
    for (guint i = 0; i < cause->hosts->len; i++) {
        const struct ibs_node *host = cause->hosts->pdata[i];
        const struct ibs_port *port = keep_port(keeper, host ? host->ports : NULL);
        cause->hosts->pdata[i] = port ? port->node : NULL;
        keeper->archive->failed |= !port;
    }
}

static void keep_whole_cause(const struct keeper *keeper, struct ibs_cause *cause)
{
    struct ibs_archive *archive = keeper->archive;
    cause = keep_identity(keeper, cause);
    archive->failed |= !cause;
    if (!cause)
        return;
    IBS_KEEP(archive, cause->severity, IBS_CRITICAL);
    IBS_KEEP(archive, cause->state, IBS_CAUSE_REPLACED);
    IBS_KEEP(archive, cause->round, UINT32_MAX);
    IBS_KEEP(archive, cause->count, UINT32_MAX);
    IBS_KEEP_FLAG(archive, cause->is_inferred);
    IBS_KEEP_TIME(archive, cause->began_ns);
    IBS_KEEP_TIME(archive, cause->active_ns);
    IBS_KEEP_TIME(archive, cause->ended_ns);
    IBS_KEEP_TIME(archive, cause->due_ns);
    keep_rate(archive, &cause->rate);
    keep_rate(archive, &cause->usual_rate);
    for (size_t i = 0; i < IBS_WATCHED_COUNTERS; i++)
        IBS_KEEP(archive, cause->errors.risen[i], UINT16_MAX);
    IBS_KEEP_FLAG(archive, cause->errors.is_saturated);
    IBS_KEEP_TIME(archive, cause->errors.interval_ns);
    keep_members(keeper, cause);
    if (!ibs_archive_reads(archive))
        return;
    archive->failed |= !is_sound(cause);
    if (ibs_cause_stands(cause))
        g_ptr_array_add(keeper->fabric->causes.standing, cause);
}

static void keep_causes(const struct keeper *keeper)
{
    struct ibs_causes *causes = &keeper->fabric->causes;
    bool reads = ibs_archive_reads(keeper->archive);
    for (guint i = 0; !reads && i < causes->all->len; i++)
        g_hash_table_insert(keeper->numbers, causes->all->pdata[i], GUINT_TO_POINTER(i + 1));
    uint32_t count = ibs_archive_count(keeper->archive, causes->all->len);
    for (uint32_t i = 0; i < count && !keeper->archive->failed; i++)
        keep_whole_cause(keeper, reads ? NULL : causes->all->pdata[i]);
    keep_news(keeper, &causes->news);
    causes->last_hosts = keep_cause(keeper, causes->last_hosts);
    IBS_KEEP_TIME(keeper->archive, causes->last_hosts_ns);
    keeper->archive->failed |= causes->last_hosts && causes->last_hosts->kind != IBS_FINDING_HOSTS_DOWN &&
                               causes->last_hosts->kind != IBS_FINDING_LINK_DOWN;
}

static void keep_tallies(const struct keeper *keeper)
{
    struct ibs_fabric *fabric = keeper->fabric;
    if (!ibs_archive_number(keeper->archive, fabric->link_traps != NULL, 1))
        return;
    if (!fabric->link_traps)
        fabric->link_traps = g_new0(struct ibs_link_trap, IBS_UNICAST_LIDS);
    /* Each LID that has one gives its distance from the last, and 0 ends the list. */
    for (uint32_t lid = 0, next = 0;; lid = next) {
        while (!ibs_archive_reads(keeper->archive) && ++next < IBS_UNICAST_LIDS && !fabric->link_traps[next].tally)
            continue;
        next = lid + (uint32_t)ibs_archive_number(keeper->archive, next < IBS_UNICAST_LIDS ? next - lid : 0,
                                                  IBS_UNICAST_LIDS - 1 - lid);
        if (next == lid)
            return;
        struct ibs_link_trap *trap = &fabric->link_traps[next];
        IBS_KEEP(keeper->archive, trap->tally, UINT32_MAX);
        IBS_KEEP_TIME(keeper->archive, trap->tally_ns);
        trap->cause = keep_cause(keeper, trap->cause);
    }
}

static void keep_readings(struct ibs_archive *archive, struct ibs_aging_table *readings)
{
    struct ibs_counter_reading *next = ibs_aging_oldest(readings);
    for (uint32_t left = ibs_archive_count(archive, readings->count); left && !archive->failed; left--) {
        struct ibs_counter_reading reading = next ? *next : (struct ibs_counter_reading){0};
        IBS_KEEP(archive, reading.id, UINT64_MAX);
        IBS_KEEP_TIME(archive, reading.at_ns);
        for (size_t i = 0; i < IBS_WATCHED_COUNTERS; i++)
            IBS_KEEP(archive, reading.values[i], UINT16_MAX);
        if (next)
            next = ibs_aging_newer(readings, next);
        else if (!ibs_aging_is_full(readings) && !ibs_aging_find(readings, &reading.id))
            *(struct ibs_counter_reading *)ibs_aging_add(readings, &reading.id, 0) = reading;
    }
}

void ibs_fabric_archive(struct ibs_fabric *fabric, struct ibs_archive *archive)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    const struct keeper keeper = {archive, fabric, numbers};
    bool reads = ibs_archive_reads(archive);
    IBS_KEEP(archive, fabric->moment, UINT64_MAX / 2);
    IBS_KEEP(archive, fabric->topology_digest, UINT64_MAX);
    IBS_KEEP(archive, fabric->logging_manager, UINT64_MAX);
    IBS_KEEP_FLAG(archive, fabric->logged_standby);
    uint32_t count = ibs_archive_count(archive, fabric->nodes->len);
    for (uint32_t i = 0; i < count && !archive->failed; i++)
        keep_node(&keeper, reads ? NULL : fabric->nodes->pdata[i]);
    keep_causes(&keeper);
    for (guint i = 0; i < fabric->nodes->len && !archive->failed; i++)
        keep_links(&keeper, fabric->nodes->pdata[i]);
    keep_tallies(&keeper);
    keep_readings(archive, &fabric->readings);
    if (reads) {
        fabric->causes.is_reach_stale = true;
        ibs_fabric_unsettle(fabric);
    }
}

/* The inside of the fabric, for the files of this folder. */
#ifndef IBS_ANALYSIS_FABRIC_MODEL_H
#define IBS_ANALYSIS_FABRIC_MODEL_H

#include "lib/analysis/fabric/cause.h"
#include "lib/analysis/fabric/learn.h"
#include "lib/base/aging_table.h"
#include "lib/base/room.h"

enum {
    IBS_UNICAST_LIDS = IBS_ROOM(0xC000, 0x100),
    IBS_MAX_PORT_NUMBER = 254,
    IBS_FORWARDING_BLOCK = 64,
    IBS_FABRIC_MAX_NODES = 1 << 16,
    IBS_FABRIC_MAX_PORTS = 1 << 20,
    IBS_FABRIC_MAX_GUIDS = 1 << 19,
    IBS_FABRIC_MAX_BLOCKS = 1 << 21,
    IBS_FABRIC_MAX_MANAGERS = 64,
    IBS_FABRIC_MAX_CHANGES = 1 << 16,
};

#define IBS_FLAP_QUIET_NS (3600 * IBS_SECOND_NS)

/* The traps 128 about one LID. */
struct ibs_link_trap {
    ibs_frame_id frame;           /* of the latest */
    uint32_t change;              /* its place in the list of changes, from 1; 0 where it was omitted */
    uint32_t tally;               /* unexplained bursts since `tally_ns` */
    struct ibs_trap_burst *burst; /* the latest, until it is judged */
    int64_t tally_ns;
    const struct ibs_cause *cause;               /* of the latest that had one */
    int64_t judged_time_ns, unexplained_time_ns; /* the capture's times of the latest such traps */
};

struct ibs_counter_reading {
    uint64_t id; /* of its port */
    int64_t at_ns;
    int64_t placed_ns; /* of a switch's total: when one of its ports last showed errors */
    uint16_t values[IBS_WATCHED_COUNTERS];
};

struct ibs_causes {
    GPtrArray *all, *standing;
    GHashTable *by_source;
    GPtrArray *stirred; /* struct ibs_port *: the links that the next review is to judge */
    bool is_unsettled, is_reach_stale;
    int64_t first_change_ns, last_change_ns, due_ns;
    int64_t reviewed_time_ns;
    struct ibs_link_news news;
    struct ibs_cause *last_switch;
    struct ibs_cause *last_hosts; /* the group, or the single link, that other hosts may still join */
    int64_t last_hosts_ns;
};

struct ibs_fabric {
    struct ibs_event_stream *events;
    GPtrArray *nodes;
    size_t port_count, block_count;
    const char *limit_passed; /* in words, or NULL */
    struct ibs_aging_table by_guid, by_route;
    struct ibs_port **by_lid;
    GHashTable *namesakes; /* by plain name */
    uint64_t unplaced_answers;

    struct ibs_manager managers[IBS_FABRIC_MAX_MANAGERS];
    size_t manager_count;
    struct ibs_manager named_master; /* whom the ports last named as their master; its LID is 0 until they do */
    uint64_t logging_manager;        /* the port GUID of the one whose log is read, or 0 */
    bool logged_standby;             /* that one has given way to another since it started or was master */

    ibs_frame_id frame; /* of the MAD at hand; 0 while a file is loaded */
    int64_t time_ns, now_ns;
    const struct ibs_node *speaker; /* whose agent sent the MAD at hand, or NULL */
    GArray *changes;
    uint64_t changes_omitted;
    struct ibs_link_trap *link_traps; /* by LID */
    uint32_t expected_lid;
    GHashTable *suspects;        /* the port that changed last, by the LID of its switch */
    GHashTable *peers_when_down; /* by each end of a link that is down: the other, or NULL */

    uint64_t moment;          /* counts what it is told, to order it across inputs and runs */
    uint64_t topology_digest; /* of the last such file that it was told */
    bool judges_by_model;     /* a topology file is an input, and says nothing of what ports can do */
    bool has_log;             /* so that the map may grow at any time */
    bool has_ended;           /* while the end of the input decides all that is open */
    struct ibs_causes causes;
    const struct ibs_node *own_node, *first_hop; /* where directed routes start, or NULL */
    GQueue bursts;
    int64_t bursts_due_ns;
    uint64_t last_stranger; /* the GUID of the latest node that came or went and is not on the map */
    int64_t churn_ns;       /* when that last differed from the one before */
    struct ibs_aging_table readings;
    GQueue risen_totals;

    GArray *ever_degraded; /* struct ibs_degraded_link */
    bool unreviewed;       /* a link has changed since degraded ones were last looked for */
    int64_t first_unreviewed_ns, last_unreviewed_ns;
    uint64_t mads_since_review;
};

static inline int64_t ibs_fabric_now_ns(const struct ibs_fabric *fabric)
{
    return fabric->events->clock.now_ns;
}

/* model.c. Those that return a node give NULL where it is unknown, impossible or past a limit. */
struct ibs_node *ibs_fabric_node_by_guid(const struct ibs_fabric *fabric, uint64_t guid);
/* A node that is already known stays as it is. */
struct ibs_node *ibs_fabric_add_node(struct ibs_fabric *fabric, uint64_t guid, uint32_t type, uint32_t port_count);
/* The port that holds the GUID and the LID for port `number`: itself, or a switch's port 0. */
struct ibs_port *ibs_node_end_port(struct ibs_node *node, uint32_t number);
void ibs_fabric_set_port_guid(struct ibs_fabric *fabric, struct ibs_port *port, uint64_t guid);
void ibs_fabric_set_lid(struct ibs_fabric *fabric, struct ibs_port *port, uint32_t lid, uint32_t lmc);
void ibs_fabric_describe(struct ibs_fabric *fabric, struct ibs_node *node, const char *text, size_t size);
/* The first name for a GUID stays. */
void ibs_fabric_map_name(struct ibs_fabric *fabric, uint64_t guid, const char *text, size_t size);
static inline struct ibs_port *ibs_fabric_lid_owner(const struct ibs_fabric *fabric, uint32_t lid)
{
    return fabric->by_lid && lid < IBS_UNICAST_LIDS ? fabric->by_lid[lid] : NULL;
}

/* names.c. The first takes `name` over; the second is for a node whose cables have changed. */
void ibs_fabric_name_node(struct ibs_fabric *fabric, struct ibs_node *node, char *name);
void ibs_node_spell_name(struct ibs_node *node);

/* links.c */
void ibs_fabric_connect(struct ibs_fabric *fabric, struct ibs_port *a, struct ibs_port *b);
void ibs_fabric_read_link(struct ibs_fabric *fabric, struct ibs_port *port, const uint8_t *port_info);
void ibs_fabric_take_link(struct ibs_fabric *fabric, struct ibs_port *port, uint32_t state,
                          const struct ibs_port_rates *rates);
/* The word of the SM's log, which holds for both ends. */
void ibs_fabric_hear_link(struct ibs_fabric *fabric, struct ibs_port *port, uint32_t state);
void ibs_fabric_set_fdr10(struct ibs_fabric *fabric, struct ibs_port *port, bool fdr10);

/* Either end may tell of a link, and it is one subject: a switch's end, then that of the lower GUID. */
const struct ibs_port *ibs_first_end(const struct ibs_port *port, const struct ibs_port *peer);
static inline struct ibs_port *ibs_naming_end(struct ibs_port *port)
{
    return ibs_first_end(port, port->peer) == port ? port : port->peer;
}
/* A sign of life. */
void ibs_fabric_note_speaker(struct ibs_fabric *fabric, struct ibs_node *node);

/* hearsay.c. The SA has reported that a GID is in service, or out of it. */
void ibs_fabric_hear_of_gid(struct ibs_fabric *fabric, uint64_t guid, bool is_gone);

/* review.c. A link that has changed is stirred; one that is merely listed does not hasten the review. */
void ibs_fabric_stir_link(struct ibs_fabric *fabric, struct ibs_port *port);
void ibs_fabric_list_link(struct ibs_fabric *fabric, struct ibs_port *port);
void ibs_fabric_unsettle(struct ibs_fabric *fabric);

/* causes.c. A key is a cause with only its kind, source and subject. Past the limit, none is added or begun. */
void ibs_causes_init(struct ibs_causes *causes);
void ibs_causes_clear(struct ibs_causes *causes);
struct ibs_cause ibs_cause_at(enum ibs_finding_kind kind, struct ibs_subject subject);
struct ibs_cause *ibs_cause_find(const struct ibs_fabric *fabric, const struct ibs_cause *key);
struct ibs_cause *ibs_cause_add(struct ibs_fabric *fabric, const struct ibs_cause *key);
/* One that stands already stays as it is. */
struct ibs_cause *ibs_cause_begin(struct ibs_fabric *fabric, const struct ibs_cause *key, ibs_frame_id frame);
void ibs_cause_add_link(struct ibs_cause *cause, const struct ibs_port *port);
void ibs_cause_remind(struct ibs_fabric *fabric, struct ibs_cause *cause, int64_t due_ns);
/* Tells what is untold, and that it has happened `count` more times. */
void ibs_cause_tell(struct ibs_fabric *fabric, struct ibs_cause *cause, uint32_t count);
void ibs_cause_end(struct ibs_fabric *fabric, struct ibs_cause *cause, enum ibs_cause_state state);
/* cause_text.c */
const struct ibs_diagnosis *ibs_cause_diagnosis(enum ibs_finding_kind kind);

/* The parts of a review, in reach.c, dead_switches.c, outages.c and cabling.c. Links are given by their naming ends.
 * Each `follow` function takes a cause that stands, and tells how it has changed or that it is over. */
void ibs_fabric_find_reach(struct ibs_fabric *fabric);
/* The host at the far end has itself said that it has no link left. */
bool ibs_is_own_cable(const struct ibs_port *port);
void ibs_fabric_name_dead_switches(struct ibs_fabric *fabric);
void ibs_follow_dead_switch(struct ibs_fabric *fabric, struct ibs_cause *cause);
void ibs_fabric_judge_outages(struct ibs_fabric *fabric, const GPtrArray *links);
void ibs_follow_link(struct ibs_fabric *fabric, struct ibs_cause *cause);
void ibs_follow_hosts(struct ibs_fabric *fabric, struct ibs_cause *cause);
struct ibs_node *ibs_host_on(const struct ibs_port *port);
struct ibs_cause *ibs_outage_of(const struct ibs_port *port);
/* True where that makes it a flap. */
bool ibs_count_fall(struct ibs_link_story *story, int64_t now_ns);
void ibs_cause_count_flaps(struct ibs_fabric *fabric, struct ibs_cause *flap, uint32_t falls);
/* If so, the link is judged again later. */
bool ibs_host_may_be_booting(struct ibs_fabric *fabric, struct ibs_port *port);
void ibs_fabric_judge_cabling(struct ibs_fabric *fabric, const GPtrArray *links);
void ibs_follow_degraded_link(struct ibs_fabric *fabric, struct ibs_cause *cause);

/* link_traps.c */
void ibs_fabric_add_to_burst(struct ibs_fabric *fabric, uint32_t lid);
void ibs_fabric_clear_bursts(struct ibs_fabric *fabric);
int64_t ibs_link_traps_due_ns(const struct ibs_fabric *fabric);
void ibs_fabric_judge_link_traps(struct ibs_fabric *fabric);

/* error_counters.c */
void ibs_fabric_init_counters(struct ibs_fabric *fabric);
int64_t ibs_error_counters_due_ns(const struct ibs_fabric *fabric);
void ibs_fabric_judge_switch_totals(struct ibs_fabric *fabric);

/* later_state.c */
void ibs_fabric_take_later_state(struct ibs_fabric *fabric, const struct ibs_fabric *later);

/* survey.c. True for exactly one end of each cable. */
bool ibs_port_leads_link(const struct ibs_port *port);

/* changes.c. The change gets the frame and the time of the MAD at hand, unless it has a frame. */
void ibs_fabric_add_change(struct ibs_fabric *fabric, struct ibs_change change);
void ibs_fabric_note_link_trap(struct ibs_fabric *fabric, uint32_t lid);
/* The trap 128 of this port's switch that came after the port's latest reading, or NULL. */
const struct ibs_link_trap *ibs_fabric_trap_since_reading(const struct ibs_fabric *fabric, const struct ibs_port *port);

/* change_events.c */
struct ibs_subject ibs_port_subject(const struct ibs_port *port);
void ibs_fabric_tell_change(struct ibs_fabric *fabric, const struct ibs_change *change);

/* managers.c. `route` may be NULL, and `lid` 0. */
void ibs_fabric_read_sm_info(struct ibs_fabric *fabric, const uint8_t *sm_info, uint32_t lid,
                             const struct ibs_mad_peer *route);
void ibs_fabric_read_manager_hints(struct ibs_fabric *fabric, const struct ibs_port *port, uint32_t master_lid);
void ibs_fabric_hear_manager(struct ibs_fabric *fabric, uint32_t state);

/* route.c */
void ibs_fabric_set_forwarding(struct ibs_fabric *fabric, struct ibs_node *node, uint32_t block, const uint8_t *ports);

/* directed.c. Each takes the whole of a directed-route response. */
void ibs_fabric_init_routes(struct ibs_fabric *fabric);
/* The port by which the request entered the node that answers, or NULL. */
struct ibs_port *ibs_fabric_follow(const struct ibs_fabric *fabric, const struct ibs_mad_view *response);
/* The first node that is known on a route from the port of the capture, or NULL. */
const struct ibs_node *ibs_fabric_route_start(const struct ibs_fabric *fabric, const struct ibs_mad_peer *route,
                                              size_t *hops_done);
/* The request has entered by this port, says NodeInfo. */
void ibs_fabric_arrive(struct ibs_fabric *fabric, const struct ibs_mad_view *response, struct ibs_port *entry);

#endif

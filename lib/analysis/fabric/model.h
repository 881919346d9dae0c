/* The inside of the fabric, for the files of this folder. */
#ifndef IBS_ANALYSIS_FABRIC_MODEL_H
#define IBS_ANALYSIS_FABRIC_MODEL_H

#include "lib/analysis/fabric/learn.h"
#include "lib/base/aging_table.h"

enum {
    IBS_UNICAST_LIDS = 0xC000,
    IBS_MAX_PORT_NUMBER = 254,
    IBS_FORWARDING_BLOCK = 64,
    IBS_FABRIC_MAX_NODES = 1 << 16,
    IBS_FABRIC_MAX_PORTS = 1 << 20,
    IBS_FABRIC_MAX_GUIDS = 1 << 19,
    IBS_FABRIC_MAX_BLOCKS = 1 << 21,
    IBS_FABRIC_MAX_MANAGERS = 64,
    IBS_FABRIC_MAX_CHANGES = 1 << 16,
};

/* The latest trap 128 about one LID. */
struct ibs_link_trap {
    ibs_frame_id frame;
    uint32_t change; /* its place in the list of changes, from 1; 0 where it was omitted */
};

struct ibs_fabric {
    struct ibs_event_stream *events;
    GPtrArray *nodes;
    size_t port_count, block_count;
    const char *limit_passed; /* in words, or NULL */
    struct ibs_aging_table by_guid, by_route;
    struct ibs_port **by_lid;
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
    GHashTable *suspects;             /* the port that changed last, by the LID of its switch */
    GHashTable *peers_when_down;      /* by each end of a link that is down: the other, or NULL */

    GArray *ever_degraded; /* struct ibs_degraded_link */
    bool unreviewed;       /* a link has changed since degraded ones were last looked for */
    int64_t first_unreviewed_ns, last_unreviewed_ns;
    uint64_t mads_since_review;
};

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

/* links.c */
void ibs_fabric_connect(struct ibs_fabric *fabric, struct ibs_port *a, struct ibs_port *b);
void ibs_fabric_read_link(struct ibs_fabric *fabric, struct ibs_port *port, const uint8_t *port_info);
/* The word of the SM's log, which holds for both ends. */
void ibs_fabric_hear_link(struct ibs_fabric *fabric, struct ibs_port *port, uint32_t state);
void ibs_fabric_set_fdr10(struct ibs_fabric *fabric, struct ibs_port *port, bool fdr10);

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
/* The request has entered by this port, says NodeInfo. */
void ibs_fabric_arrive(struct ibs_fabric *fabric, const struct ibs_mad_view *response, struct ibs_port *entry);

#endif

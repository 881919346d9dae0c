/* The subnet as the management traffic shows it. Nodes, ports and managers stay where they are until it is freed. */
#ifndef IBS_ANALYSIS_FABRIC_FABRIC_H
#define IBS_ANALYSIS_FABRIC_FABRIC_H

#include "dissectors/mad/node.h"
#include "lib/analysis/fabric/rate.h"
#include "lib/events/finding.h"
#include "lib/events/mad_peer.h"

enum {
    IBS_FLAP_FALLS = 3
};

struct ibs_cause;

/* What has happened to a link. The end that names it keeps all but `former_peer`, which each end has. */
struct ibs_link_story {
    struct ibs_cause *cause; /* of its latest outage, if that is still in this `round` */
    uint32_t round;
    struct ibs_rate best_rate;
    uint8_t new_falls; /* since the last review */
    bool is_lost : 1;  /* it was up, and is down */
    bool was_seen_down : 1, has_changed : 1, is_listed : 1;
    bool is_configured : 1; /* so that Init shows a fall */
    bool is_last_fall_counted : 1, is_presumed_down : 1;
    uint64_t lost; /* the moment of its latest fall */
    ibs_frame_id frame;
    int64_t changed_ns, falls_ns[IBS_FLAP_FALLS]; /* on the stream's clock; the latest first */
    const struct ibs_port *former_peer;
};

/* The latest change of a link that had a cause. */
struct ibs_link_news {
    const struct ibs_cause *cause;
    int64_t at_ns;
};

struct ibs_port {
    struct ibs_node *node;
    struct ibs_port *peer;     /* the far end of its cable as last seen, also while the link is down; or NULL */
    uint64_t guid;             /* 0: unknown. Of a switch, port 0 alone has a GUID and a LID */
    ibs_frame_id frame;        /* of its latest PortInfo; 0 where the capture holds none */
    ibs_frame_id rate_frame;   /* the first that showed its present rate */
    ibs_frame_id suspected_of; /* the trap 128 after which its first reading found it down, or 0 */
    uint32_t capabilities;
    uint16_t capabilities2;
    uint16_t lid; /* 0: unknown, or none */
    uint8_t lmc, number;
    uint8_t state; /* enum ibs_port_state, as the port itself last said, or 0; see ibs_port_state() */
    uint8_t physical_state;
    struct ibs_port_rates rates; /* likewise; see ibs_port_rate() */
    bool fdr10;
    bool link_down;        /* by the latest word from either end */
    bool faces_capture;    /* its cable leads to the port where the capture was taken */
    bool left_with_switch; /* its link went down as the SM's log told of a switch's removal */
    uint8_t told_causes;   /* a bit for each enum ibs_degradation that it was found to have */
    uint32_t told_mbps;    /* the rate that it had then */
    struct ibs_link_story story;
};

struct ibs_node {
    uint64_t guid, system_guid;
    uint32_t index; /* as for ibs_fabric_node() */
    uint32_t vendor_id, device_id;
    enum ibs_node_type type;
    uint32_t port_count;
    struct ibs_port *ports; /* 0 to `port_count`. Port 0 means nothing unless it is a switch */
    ibs_frame_id frame;     /* where it was first seen; 0: only in the topology file */
    char *description;      /* the node's own, UNTRUSTED bytes; or NULL */
    char *plain_name;       /* safe to print: from the name map, else the description, else the GUID */
    char *name;             /* the same, with what tells it from any namesakes */
    bool has_namesakes;
    bool described_on_wire;
    bool is_hearsay;          /* only the SM's log names it, so `guid` is a port's, and it may have more ports */
    bool was_removed;         /* a switch, by that log's latest word */
    bool is_cut_off;          /* a switch, at the last review; see ibs_node_is_cut_off() */
    uint64_t spoke;           /* the moment when it last gave a sign of life */
    struct ibs_cause *outage; /* the dead switch that last cut this one off, which may be itself */
    struct ibs_link_news news;
    bool adapts;            /* a switch that routes adaptively */
    bool has_ar_info;       /* its settings say whether it does, and outweigh its tables */
    GHashTable *forwarding; /* see route.h */
};

/* A subnet manager. */
struct ibs_manager {
    uint64_t guid;             /* of its port; 0 where only its LID is known */
    uint16_t lid;              /* 0: unknown */
    uint32_t state;            /* by its SMInfo; without one, master where the ports name it as theirs */
    int priority;              /* -1 without SMInfo */
    uint32_t missed_polls;     /* SMInfo requests left unanswered since its last answer */
    ibs_frame_id frame;        /* the latest evidence */
    struct ibs_mad_peer route; /* by which it last answered a directed-route poll */
};

enum ibs_change_kind {
    IBS_CHANGE_LINK_DOWN,
    IBS_CHANGE_LINK_UP,
    IBS_CHANGE_LINK_BOUNCED, /* went down and came back between two readings */
    IBS_CHANGE_RATE,
    IBS_CHANGE_CABLE,
    IBS_CHANGE_LID,
    IBS_CHANGE_DESCRIPTION,
    IBS_CHANGE_MANAGER_STATE,
    IBS_CHANGE_MANAGER_SILENT, /* for each poll that it misses */
    IBS_CHANGE_LINK_TRAP,      /* a trap 128; no event, since the notice is one */
    IBS_CHANGE_KINDS
};

struct ibs_change {
    enum ibs_change_kind kind;
    ibs_frame_id frame;
    int64_t time_ns;
    const struct ibs_port *port; /* NULL for a manager or a trap; port 0 for a description */
    const struct ibs_port *peer; /* the far end at the time, or NULL */
    const struct ibs_manager *manager;
    ibs_frame_id trap_frame; /* the trap 128 that announced this change of a switch's port, or 0 */
    union {
        struct ibs_rate rate;
        uint32_t number; /* a LID, or a manager's state; after a silence, the polls missed; after a trap, its LID */
        const struct ibs_port *peer;
    } before, after;
    bool explained; /* of a trap: a later change has it as its `trap_frame` */
};

/* What the map lacks. */
struct ibs_fabric_gaps {
    uint32_t open_ends;        /* ports that are up and whose far end is unknown, apart from the capture's own */
    uint32_t unread_ports;     /* of switches, with no known state */
    uint32_t unnamed_nodes;    /* with no description */
    uint32_t unlinked_nodes;   /* with no known cable */
    uint64_t unplaced_answers; /* from a route or a LID whose node is unknown */
};

struct ibs_fabric;

/* In the order in which they were first seen. NULL past the last. */
const struct ibs_node *ibs_fabric_node(const struct ibs_fabric *fabric, size_t index);
size_t ibs_fabric_node_count(const struct ibs_fabric *fabric);
/* A new array of const struct ibs_node *: switches first, then by name, with numbers in their natural order. */
GPtrArray *ibs_fabric_sorted_nodes(const struct ibs_fabric *fabric);
const struct ibs_manager *ibs_fabric_manager(const struct ibs_fabric *fabric, size_t index);
/* The first changes, oldest first; NULL past the last that was kept. */
const struct ibs_change *ibs_fabric_change(const struct ibs_fabric *fabric, size_t index);
uint64_t ibs_fabric_changes_omitted(const struct ibs_fabric *fabric);
/* The far end of the link that changed, also where it was learned only later; or NULL. */
const struct ibs_port *ibs_change_peer(const struct ibs_change *change);
/* True where the map is partial or empty. Unplaced answers alone do not make it so: a later sweep may make up. */
bool ibs_fabric_gaps(const struct ibs_fabric *fabric, struct ibs_fabric_gaps *gaps);
/* Those in words: "3 ports are up with an unknown far end, ...". */
void ibs_append_fabric_gaps(GString *text, const struct ibs_fabric_gaps *gaps);

/* Lookups, in constant time. Each gives NULL for what it does not know. A switch answers with its port 0. */
const struct ibs_port *ibs_fabric_port_by_lid(const struct ibs_fabric *fabric, uint32_t lid);
/* A port's GUID; or a node's, for its lowest port that has a LID. */
const struct ibs_port *ibs_fabric_port_by_guid(const struct ibs_fabric *fabric, uint64_t guid);
/* A LID or a GID. */
const struct ibs_port *ibs_fabric_port_by_address(const struct ibs_fabric *fabric, const struct ibs_address *address);
/* Where a directed route from the port of the capture leads, by the cables as last seen. */
const struct ibs_node *ibs_fabric_route_end(const struct ibs_fabric *fabric, const struct ibs_mad_peer *route);
/* A printable name for a node's or a port's GUID, also one that only the name map knows. */
const char *ibs_fabric_name(const struct ibs_fabric *fabric, uint64_t guid);
const struct ibs_port *ibs_node_port(const struct ibs_node *node, uint32_t number);
/* A switch's port 0; else the lowest port that has a LID, or that has a cable, or port 1. Never NULL. */
const struct ibs_port *ibs_node_main_port(const struct ibs_node *node);
/* It had a path to those who report on the fabric, and has none now. */
bool ibs_node_is_cut_off(const struct ibs_node *node);

/* These take both ends of the cable into account. An unknown state is 0. */
enum ibs_port_state ibs_port_state(const struct ibs_port *port);
struct ibs_rate ibs_port_rate(const struct ibs_port *port);
/* Its own, or its switch's. */
uint32_t ibs_port_lid(const struct ibs_port *port);

/* A new array of const struct ibs_port *: each link that is up, once, by one end (a switch's, where it has one). */
GPtrArray *ibs_fabric_links(const struct ibs_fabric *fabric);
/* A new array, by node index, for drawing: 0 for hosts and routers, and for a switch its distance from the nearest of
 * them (1 where none is known). Free it with g_free(). */
uint32_t *ibs_fabric_tiers(const struct ibs_fabric *fabric);

enum ibs_degradation {
    IBS_DEGRADED_ONE_LANE,     /* runs at 1x, and its ports can do more */
    IBS_DEGRADED_TRAINED_DOWN, /* slower than its neighbours, and than both ports have enabled */
    IBS_DEGRADED_HELD_BACK,    /* slower than its neighbours, because a port has its better rates disabled */
    IBS_DEGRADED_BELOW_MODELS, /* by a topology file: slower than its neighbours, and than its two models elsewhere */
    IBS_DEGRADATIONS
};

struct ibs_degraded_link {
    const struct ibs_port *port; /* its `peer` may be unknown */
    enum ibs_degradation cause;
    struct ibs_rate rate, expected;
    ibs_frame_id frame; /* the first that showed the rate */
};

/* A new array of struct ibs_degraded_link, by cause, then the slowest first. */
GArray *ibs_fabric_degraded_links(const struct ibs_fabric *fabric);
/* The same for those that any whole sweep showed so, restored since or not. */
GArray *ibs_fabric_ever_degraded_links(const struct ibs_fabric *fabric);
/* A new list of one finding for each cause in such an array, in its order. A finding's count is that of its links. */
GPtrArray *ibs_degraded_link_findings(const GArray *links);

/* Keys as in JSON: "ca", "active", "master", "link_down". NULL for an unknown state. */
const char *ibs_node_type_key(enum ibs_node_type type);
const char *ibs_port_state_key(enum ibs_port_state state);
const char *ibs_manager_state_key(uint32_t state);
const char *ibs_change_key(enum ibs_change_kind kind);
/* Printable text: `leaf02 port 3`; `leaf02 port 3 to oss02 HCA-1 port 1`; a manager's name; a change in one line. */
void ibs_append_port(GString *text, const struct ibs_port *port);
/* The same after its far end, which its name then need not repeat. */
void ibs_append_far_end(GString *text, const struct ibs_port *port);
void ibs_append_cable(GString *text, const struct ibs_port *port);
void ibs_append_manager(GString *text, const struct ibs_fabric *fabric, const struct ibs_manager *manager);
void ibs_append_manager_state(GString *text, uint32_t state);
void ibs_append_change(GString *text, const struct ibs_fabric *fabric, const struct ibs_change *change);

#endif

/* The schema of each result, for text, JSON, CSV, the report, Wireshark and the public library alike. */
#ifndef IBS_RECORDS_RESULTS_H
#define IBS_RECORDS_RESULTS_H

#include "lib/analysis/analysis.h"
#include "lib/analysis/fabric/route.h"
#include "lib/analysis/fabric/scene.h"
#include "lib/analysis/qp/row.h"
#include "lib/analysis/series/moderation.h"
#include "lib/records/column.h"

/* Any columns, as they apply to this analysis. The context is its fabric. */
struct ibs_schema ibs_schema_for(const struct ibs_analysis *analysis, const struct ibs_column *columns,
                                 unsigned omitted);

/* A result whose rows the analysis keeps. */
struct ibs_result_table {
    const char *key; /* in the JSON */
    const struct ibs_column *columns;
    /* A new array of the rows, the most telling first. They hold until the analysis takes another frame. */
    GPtrArray *(*collect)(const struct ibs_analysis *analysis);
};

extern const struct ibs_result_table ibs_finding_table, ibs_connection_table, ibs_pause_table, ibs_transaction_table,
    ibs_requester_table, ibs_notice_table, ibs_node_table, ibs_link_table, ibs_manager_table, ibs_change_table;

extern const struct ibs_column ibs_capture_columns[];   /* of a struct ibs_capture_counts */
extern const struct ibs_column ibs_finding_columns[];   /* of a struct ibs_finding */
extern const struct ibs_column ibs_mad_total_columns[]; /* of a struct ibs_mad_totals */
extern const struct ibs_column ibs_interval_columns[];  /* of a struct ibs_interval_row */
extern const struct ibs_column ibs_notice_columns[];    /* of a struct ibs_notice_row */
extern const struct ibs_column ibs_job_columns[];       /* of a struct ibs_job */
/* Of a struct ibs_qp_row, or with IBS_COLUMN_OF_HOSTS in place of IBS_COLUMN_OF_QP, of a struct ibs_host_row. */
extern const struct ibs_column ibs_qp_columns[];
/* The members of a group that is a struct ibs_histogram, and its reader, to which an empty one is unknown. */
extern const struct ibs_column ibs_distribution_columns[];
bool ibs_read_distribution(const void *histogram, struct ibs_cell *cell);
/* Of an enum ibs_severity. */
bool ibs_read_severity_key(const void *member, struct ibs_cell *cell);

/* Of the structs of lib/analysis/path/paths.h. The context of a hop is the list of files. */
extern const struct ibs_column ibs_point_columns[], ibs_hop_columns[], ibs_point_path_columns[],
    ibs_responder_columns[], ibs_lone_flow_columns[], ibs_placed_finding_columns[];

/* All that one host's QPs sent to another host. */
struct ibs_host_row {
    struct ibs_qp_row sum; /* points to the two histograms below */
    uint64_t qps;
    struct ibs_histogram message_sizes, ack_latency_ns;
};

/* The row starts as all zeros, and must not move. */
void ibs_host_row_add(struct ibs_host_row *hosts, const struct ibs_qp_row *row);
void ibs_host_row_clear(struct ibs_host_row *hosts);

/* One host under one profile. */
struct ibs_moderation_row {
    const struct ibs_moderated_host *host;
    struct ibs_moderated_queue queue;
    struct ibs_moderation_profile profile;
};
extern const struct ibs_column ibs_moderation_columns[];
/* Of a struct ibs_moderated_host. */
bool ibs_read_completion_rate(const void *host, struct ibs_cell *cell);

/* What the map lacks. The count of changes has IBS_COLUMN_OF_TOTAL. */
struct ibs_fabric_row {
    bool partial;
    struct ibs_fabric_gaps gaps;
    uint64_t changes_omitted;
};
extern const struct ibs_column ibs_fabric_columns[];
struct ibs_fabric_row ibs_fabric_row_of(const struct ibs_fabric *fabric);

extern const struct ibs_column ibs_scene_columns[]; /* of a struct ibs_scene */

/* A finding. That of degraded links has as many `links` as it counts, and a cause has its `scene`. */
struct ibs_link_finding {
    const struct ibs_finding *finding;
    const struct ibs_degraded_link *links;
    const struct ibs_scene *scene;
};
extern const struct ibs_column ibs_link_finding_columns[];

struct ibs_endpoint {
    const struct ibs_port *port; /* NULL where a LID was asked for that no known port has */
    uint32_t lid;                /* the one asked for, else the port's; 0: unknown */
};

struct ibs_route_row {
    struct ibs_endpoint source, destination;
    GPtrArray *hops; /* this and the rest as from ibs_fabric_route() */
    enum ibs_route_end end;
    const struct ibs_node *last;
    GPtrArray *adaptive; /* from ibs_route_adaptive_switches() */
};
extern const struct ibs_column ibs_route_columns[];

#endif

/* The nodes and links that causes or a change are about. It is a copy, which outlasts the map and any thread may read.
 */
#ifndef IBS_ANALYSIS_FABRIC_SCENE_H
#define IBS_ANALYSIS_FABRIC_SCENE_H

#include "lib/analysis/fabric/cause.h"

struct ibs_scene_end {
    uint64_t guid;    /* the node's; 0: unknown */
    int32_t port;     /* or IBS_NO_PORT */
    const char *name; /* NULL: the whole end is unknown */
};

struct ibs_scene_link {
    struct ibs_scene_end a, b;
    struct ibs_rate rate, before;
};

struct ibs_scene {
    GArray *nodes, *cut_off;                  /* struct ibs_scene_end */
    GArray *links;                            /* struct ibs_scene_link */
    double errors_per_second, bit_error_rate; /* 0: none */
    GStringChunk *names;
};

struct ibs_scene *ibs_scene_new(void);
void ibs_scene_add_cause(struct ibs_scene *scene, const struct ibs_cause *cause);
/* NULL unless it is a cause, or the change of a link. */
struct ibs_scene *ibs_scene_of_event(const struct ibs_event *event);
/* Takes NULL too. */
void ibs_scene_free(struct ibs_scene *scene);

#endif

/* One file may hold the mirrors of several switches, sessions and directions. Each is a view of the traffic. */
#ifndef IBS_ENGINE_MIRROR_VIEWS_H
#define IBS_ENGINE_MIRROR_VIEWS_H

#include <glib.h>

#include "dissectors/address.h"
#include "dissectors/tunnel.h"

struct ibs_batch;

/* The frames that a mirror sent, and of those the ones that fit each member. */
struct ibs_view_choice {
    struct ibs_address sender; /* or of the kind IBS_ADDRESS_NONE */
    int32_t session;           /* or IBS_UNKNOWN */
    enum ibs_mirror_direction direction;
};

/* From words between commas, each the switch's address, a session's number, "ingress" or "egress". */
bool ibs_view_choice_parse(const char *text, struct ibs_view_choice *choice);
/* Makes the other RDMA packets of a digested batch count as other traffic. */
void ibs_view_choice_apply(const struct ibs_view_choice *choice, uint32_t roce_port, const struct ibs_batch *batch);

/* A new list of the words for each view of RDMA in a file, in the order of their first frames. They say only what
 * tells the views apart. It ends after `most`, and at any fault of the file. */
char **ibs_list_views(const char *path, uint32_t roce_port, guint most);

#endif

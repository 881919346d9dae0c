/* Wireshark's fields, made from the field tables. */
/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef IBS_PLUGINS_WIRESHARK_FIELDS_H
#define IBS_PLUGINS_WIRESHARK_FIELDS_H

#include "dissectors/field.h"
#include "plugins/wireshark/names.h"

enum {
    PLUGIN_NO_FIELD = -1
};

struct plugin_field {
    int id;         /* PLUGIN_NO_FIELD for a group, a list, or a mark that is an expert item */
    int words_id;   /* NAME_name or NAME_flags, or PLUGIN_NO_FIELD */
    int *bit_ids;   /* one for each of a flag word's names, or NULL */
    int subtree;    /* of a flag word or a list */
    unsigned shift; /* from the value to its place in the bytes that it touches */
    bool wide;      /* takes a 64-bit value */
    enum plugin_naming naming;
    GSList *inner; /* struct plugin_layout *: what a group or a list may hold, named after this field */
};

/* A layout under one name. One that lies inside another has its own name, and that of each path to it. */
struct plugin_layout {
    const struct ibs_layout *layout;
    const char *name;
    int id, subtree;
    struct plugin_field fields[];
};

void plugin_fields_register(int protocol);
/* Under its own name. */
const struct plugin_layout *plugin_fields_of(const struct ibs_layout *layout);

/* For the few fields and subtrees that are the plugin's own. */
void plugin_register_field(int protocol, int *id, header_field_info info);
void plugin_register_text(int protocol, int *id, const char *name, const char *label);
void plugin_register_subtree(int *subtree);
/* A name that lasts as long as the registration. */
const char *plugin_join_name(const char *prefix, const char *name);

#endif

#include "lib/analysis/job/names.h"

enum {
    IPV4_IN_GID = 12
};

const char *ibs_job_name(struct ibs_job *job, const char *text)
{
    return text ? g_string_chunk_insert_const(job->names, text) : NULL;
}

const char *ibs_job_address_text(GString *text, struct ibs_address address)
{
    struct ibs_address ipv4 = ibs_address_of(IBS_ADDRESS_IPV4, address.bytes + IPV4_IN_GID);
    ibs_append_address(g_string_truncate(text, 0), ibs_same_host(&address, &ipv4) ? &ipv4 : &address);
    return text->str;
}

const char *ibs_job_address(struct ibs_job *job, const char *text)
{
    struct ibs_address address;
    if (!text || !ibs_parse_address(text, &address) || memcmp(address.bytes, (uint8_t[16]){0}, 16) == 0)
        return NULL;
    g_autoptr(GString) written = g_string_new(NULL);
    return ibs_job_name(job, ibs_job_address_text(written, address));
}

void ibs_job_learn_owner(struct ibs_job *job, const char *address, const char *host, const char *device)
{
    if (!host || g_hash_table_size(job->owners) == IBS_JOB_MAX_RECORDS || !(address = ibs_job_address(job, address)))
        return;
    struct ibs_job_end *owner = g_hash_table_lookup(job->owners, address);
    if (!owner) {
        owner = g_memdup2(&(struct ibs_job_end){.host = host, .address = address}, sizeof *owner);
        g_hash_table_insert(job->owners, (char *)address, owner);
    }
    if (owner->host != host)
        owner->host = owner->device = NULL;
    else if (!owner->device)
        owner->device = ibs_job_name(job, device);
}

void ibs_job_name_end(const struct ibs_job *job, struct ibs_job_end *end)
{
    const struct ibs_job_end *port = end->address ? g_hash_table_lookup(job->owners, end->address) : NULL;
    const struct ibs_job_end *socket = end->socket ? g_hash_table_lookup(job->owners, end->socket) : NULL;
    if (!end->host)
        end->host = port && port->host ? port->host : socket ? socket->host : NULL;
    if (!end->device && port && port->host == end->host)
        end->device = port->device;
}

/* Where the host's adapter of that name has just one that is known. */
static void find_address(GHashTable *ports_by_host, struct ibs_job_end *end)
{
    const GPtrArray *ports = end->address || !end->device ? NULL : ibs_job_index_find(ports_by_host, end->host);
    unsigned count = 0;
    for (guint i = 0; ports && i < ports->len && count < 2; i++) {
        const struct ibs_job_end *port = ports->pdata[i];
        if (port->device == end->device)
            end->address = count++ ? NULL : port->address;
    }
}

void ibs_job_name_ends(struct ibs_job *job)
{
    /* An error that has both of its peer's addresses passes the host of one on to the other. */
    for (guint i = 0; i < job->errors->len; i++) {
        struct ibs_job_end *far = &ibs_job_report(job, i)->far;
        ibs_job_name_end(job, far);
        ibs_job_learn_owner(job, far->socket, far->host, NULL);
        ibs_job_learn_owner(job, far->address, far->host, NULL);
    }
    g_autoptr(GHashTable) ports_by_host = ibs_job_index_new();
    GHashTableIter owners;
    g_hash_table_iter_init(&owners, job->owners);
    for (void *owner; g_hash_table_iter_next(&owners, NULL, &owner);)
        ibs_job_index_add(ports_by_host, ((struct ibs_job_end *)owner)->host, owner);
    for (guint i = 0; i < job->errors->len + job->events->len; i++) {
        struct ibs_job_error *error = ibs_job_report(job, i);
        ibs_job_name_end(job, &error->near);
        ibs_job_name_end(job, &error->far);
        find_address(ports_by_host, &error->near);
    }
}

GHashTable *ibs_job_index_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

void ibs_job_index_add(GHashTable *index, const char *name, void *entry)
{
    if (!name)
        return;
    if (!g_hash_table_contains(index, name))
        g_hash_table_insert(index, (char *)name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(index, name), entry);
}

const GPtrArray *ibs_job_index_find(GHashTable *index, const char *name)
{
    static const GPtrArray none;
    const GPtrArray *list = name ? g_hash_table_lookup(index, name) : NULL;
    return list ? list : &none;
}

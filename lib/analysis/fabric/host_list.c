/* Hosts as Slurm lists them. */
#include "lib/analysis/fabric/cause.h"
#include "lib/base/order.h"
#include "lib/base/text.h"

enum {
    MOST_DIGITS = 9,
    LONGEST_LIST = 300
};

struct host {
    const char *name;
    size_t prefix, digits; /* the sizes of its two parts */
    uint32_t number;
};

/* rdma-ndd describes an adapter as "gpu061 mlx5_0". Any other name is taken whole. */
static size_t host_name_size(const char *name)
{
    const char *space = strchr(name, ' ');
    size_t size = strlen(name);
    bool names_device =
        space && !strchr(space + 1, ' ') && g_ascii_isalpha(space[1]) && g_ascii_isdigit(name[size - 1]);
    return names_device ? (size_t)(space - name) : size;
}

static struct host host_of(const struct ibs_node *node)
{
    struct host host = {.name = node->name, .prefix = host_name_size(node->name)};
    bool is_word = !memchr(host.name, ' ', host.prefix) && !g_str_has_prefix(host.name, "0x");
    for (uint32_t scale = 1; is_word && host.prefix && host.digits < MOST_DIGITS; scale *= 10) {
        if (!g_ascii_isdigit(host.name[host.prefix - 1]))
            break;
        host.number += scale * (uint32_t)g_ascii_digit_value(host.name[--host.prefix]);
        host.digits++;
    }
    return host;
}

static int order_of_prefixes(const struct host *a, const struct host *b)
{
    int order = memcmp(a->name, b->name, MIN(a->prefix, b->prefix));
    order = order ? order : ibs_order(a->prefix, b->prefix);
    return order ? order : ibs_order(a->digits != 0, b->digits != 0);
}

static int order_of_hosts(const void *left, const void *right)
{
    const struct host *a = left;
    const struct host *b = right;
    int order = order_of_prefixes(a, b);
    order = order ? order : ibs_order(a->digits, b->digits);
    return order ? order : ibs_order(a->number, b->number);
}

static GArray *distinct_hosts(const GPtrArray *nodes)
{
    GArray *hosts = g_array_sized_new(FALSE, FALSE, sizeof(struct host), nodes->len);
    for (guint i = 0; i < nodes->len; i++)
        g_array_append_vals(hosts, (struct host[]){host_of(nodes->pdata[i])}, 1);
    g_array_sort(hosts, order_of_hosts);
    struct host *all = (struct host *)(void *)hosts->data;
    guint kept = 0;
    for (guint i = 0; i < hosts->len; i++)
        if (!kept || order_of_hosts(&all[kept - 1], &all[i]))
            all[kept++] = all[i];
    return g_array_set_size(hosts, kept);
}

guint ibs_count_hosts(const GPtrArray *hosts)
{
    g_autoptr(GArray) distinct = distinct_hosts(hosts);
    return distinct->len;
}

/* "9" runs on into "10", but not into "010". */
static bool follows(const struct host *host, const struct host *next)
{
    return order_of_prefixes(host, next) == 0 && next->number == host->number + 1 &&
           (next->digits == host->digits || next->name[next->prefix] != '0');
}

/* Returns the first host that it leaves out. */
static const struct host *append_ranges(GString *text, const struct host *first, const struct host *end, size_t limit)
{
    const struct host *host = first;
    for (; host < end && order_of_prefixes(first, host) == 0 && (host == first || text->len < limit); host++) {
        ibs_append_char(text, host == first ? '[' : ',');
        ibs_append_len(text, host->name + host->prefix, host->digits);
        const struct host *start = host;
        while (host + 1 < end && follows(host, host + 1))
            host++;
        if (host != start)
            ibs_append_len(g_string_append_c(text, '-'), host->name + host->prefix, host->digits);
    }
    ibs_append_char(text, ']');
    return host;
}

void ibs_append_host_list(GString *text, const GPtrArray *hosts)
{
    g_autoptr(GArray) distinct = distinct_hosts(hosts);
    if (!distinct->len)
        return;
    const struct host *first = (const struct host *)(const void *)distinct->data;
    const struct host *end = first + distinct->len;
    const struct host *host = first;
    for (size_t limit = text->len + LONGEST_LIST; host < end && text->len < limit;) {
        bool is_alone = host + 1 == end || order_of_prefixes(host, host + 1) != 0;
        ibs_append_len(g_string_append(text, host == first ? "" : ","), host->name,
                       host->prefix + (is_alone ? host->digits : 0));
        host = is_alone ? host + 1 : append_ranges(text, host, end, limit);
    }
    if (host < end)
        g_string_append_printf(text, " and %td more", end - host);
}

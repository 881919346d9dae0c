/* Gathers what can be captured from on this machine. */
#include "cli/devices/survey.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>

#include "cli/live/route.h"
#include "lib/base/text.h"

static struct cli_device_identity identify(const struct cli_rdma_device *device, const char *verbs_problem)
{
    struct cli_device_identity identity = {
        .attributes = {.node_guid = device->node_guid, .system_image_guid = device->system_image_guid}};
    if (device->firmware)
        g_strlcpy(identity.attributes.firmware, device->firmware, sizeof identity.attributes.firmware);
    identity.problem = verbs_problem ? verbs_problem : cli_query_device(device->name, &identity.attributes);
    return identity;
}

static void clear_interface(void *opaque)
{
    struct cli_interface *interface = opaque;
    g_free(interface->name);
    g_ptr_array_unref(interface->addresses);
}

static void add_address(struct cli_interface *interface, const struct sockaddr *address)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (address && address->sa_family == AF_INET)
        ibs_append_ipv4(text, (const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr);
    else if (address && address->sa_family == AF_INET6)
        ibs_append_gid(text, ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr);
    if (text->len)
        g_ptr_array_add(interface->addresses, g_strdup(text->str));
}

static GArray *list_interfaces(void)
{
    GArray *interfaces = g_array_new(FALSE, FALSE, sizeof(struct cli_interface));
    g_array_set_clear_func(interfaces, clear_interface);
    struct ifaddrs *all = NULL;
    if (getifaddrs(&all) != 0)
        return interfaces;
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal); /* from name to index, plus 1 */
    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next) {
        g_autofree char *name = g_strndup(entry->ifa_name, strcspn(entry->ifa_name, ":")); /* "eth0:1" is eth0 */
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
        if (!place) {
            struct cli_interface interface = {.name = g_steal_pointer(&name),
                                              .up = entry->ifa_flags & IFF_UP,
                                              .addresses = g_ptr_array_new_with_free_func(g_free)};
            place = g_array_append_val(interfaces, interface)->len;
            g_hash_table_insert(places, interface.name, GUINT_TO_POINTER(place));
        }
        add_address(&g_array_index(interfaces, struct cli_interface, place - 1), entry->ifa_addr);
    }
    freeifaddrs(all);
    return interfaces;
}

void cli_survey_take(struct cli_survey *survey)
{
    survey->verbs_problem = cli_load_verbs();
    survey->devices = cli_read_rdma_devices();
    survey->identities = g_new(struct cli_device_identity, survey->devices->len);
    for (guint i = 0; i < survey->devices->len; i++)
        survey->identities[i] =
            identify(&g_array_index(survey->devices, struct cli_rdma_device, i), survey->verbs_problem);
    survey->interfaces = list_interfaces();
}

void cli_survey_clear(struct cli_survey *survey)
{
    g_array_unref(survey->devices);
    g_free(survey->identities);
    g_array_unref(survey->interfaces);
}

char *cli_interface_command(const struct cli_interface *interface)
{
    g_autofree char *name = cli_shell_word(interface->name);
    return g_strconcat("ibscope capture -i ", name, NULL);
}

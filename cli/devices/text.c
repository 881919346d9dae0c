/* The survey of devices, for people. What is not known is left out. */
#include <inttypes.h>

#include "cli/devices/survey.h"
#include "cli/live/route.h"
#include "cli/render/output.h"

enum {
    VALUE_COLUMN = 24,
    OF_DEVICE = 2, /* indents */
    OF_PORT = 4
};

/* Prints nothing for an empty value. */
static void append_row(GString *text, int indent, const char *label, const char *value)
{
    if (!value || !*value)
        return;
    size_t start = text->len;
    g_string_append_printf(text, "%*s", indent, "");
    ibs_append_escaped(text, label, strlen(label));
    ibs_append_char(text, ' ');
    ibs_append_padding(text, start, VALUE_COLUMN);
    ibs_append_escaped(text, value, strlen(value));
    ibs_append_char(text, '\n');
}

G_GNUC_PRINTF(4, 5)
static void format_row(GString *text, int indent, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    append_row(text, indent, label, value);
}

static void append_gid(GString *text, const struct cli_gid *gid)
{
    g_autoptr(GString) value = g_string_new(NULL);
    ibs_append_gid(value, gid->bytes);
    if (gid->roce_version)
        g_string_append_printf(value, ", RoCE v%u", gid->roce_version);
    if (gid->interface)
        g_string_append_printf(value, ", on %s", gid->interface);
    g_autofree char *label = g_strdup_printf("GID %u", gid->index);
    append_row(text, OF_PORT, label, value->str);
}

static void append_port(GString *text, const struct cli_rdma_device *device, const struct cli_rdma_port *port)
{
    g_string_append_printf(text, "%*sport %u\n", OF_DEVICE, "", port->number);
    append_row(text, OF_PORT, "state", port->state);
    append_row(text, OF_PORT, "physical state", port->physical_state);
    append_row(text, OF_PORT, "link layer", port->link_layer);
    append_row(text, OF_PORT, "rate", port->rate);
    if (port->lid >= 0)
        format_row(text, OF_PORT, "LID", "%d", port->lid);
    if (port->sm_lid >= 0)
        format_row(text, OF_PORT, "SM LID", "%d", port->sm_lid);
    for (guint i = 0; i < port->gids->len; i++)
        append_gid(text, &g_array_index(port->gids, struct cli_gid, i));
    g_autoptr(GString) p_keys = g_string_new(NULL);
    for (guint i = 0; i < port->p_keys->len; i++)
        g_string_append_printf(p_keys, "%s0x%04x", i ? " " : "",
                               g_array_index(port->p_keys, struct cli_p_key, i).value);
    append_row(text, OF_PORT, "P_Keys", p_keys->str);
    g_autofree char *command = cli_route_command(device, port->number, "capture");
    append_row(text, OF_PORT, "capture with", command ? command : "a switch's mirror port");
}

static void append_identity(GString *text, const struct cli_device_identity *identity)
{
    const struct cli_device_attributes *attributes = &identity->attributes;
    append_row(text, OF_DEVICE, "firmware", attributes->firmware);
    if (attributes->node_guid)
        format_row(text, OF_DEVICE, "node GUID", "0x%016" PRIx64, attributes->node_guid);
    if (attributes->system_image_guid)
        format_row(text, OF_DEVICE, "system image GUID", "0x%016" PRIx64, attributes->system_image_guid);
    if (identity->problem) {
        format_row(text, OF_DEVICE, "limits", "unknown: %s", identity->problem);
        return;
    }
    format_row(text, OF_DEVICE, "vendor", "0x%06x, part %u, revision 0x%x", attributes->vendor_id,
               attributes->vendor_part_id, attributes->hardware_version);
    for (size_t i = 0; i < CLI_DEVICE_LIMITS; i++)
        format_row(text, OF_DEVICE, attributes->limits[i].key, "%" PRIu64, attributes->limits[i].value);
    append_row(text, OF_DEVICE, "atomic_cap", attributes->atomic_cap);
}

static void append_device(GString *text, const struct cli_rdma_device *device,
                          const struct cli_device_identity *identity)
{
    g_autoptr(GString) name = g_string_new(NULL);
    ibs_append_escaped(name, device->name, strlen(device->name));
    cli_append_styled(text, CLI_BOLD, name->str);
    ibs_append_char(text, '\n');
    append_row(text, OF_DEVICE, "description", device->description);
    append_row(text, OF_DEVICE, "Soft-RoCE on", device->soft_roce_interface);
    append_row(text, OF_DEVICE, "board", device->board_id);
    append_identity(text, identity);
    for (guint i = 0; i < device->ports->len; i++)
        append_port(text, device, &g_array_index(device->ports, struct cli_rdma_port, i));
    ibs_append_char(text, '\n');
}

static void append_interface(GString *text, const struct cli_interface *interface)
{
    g_autoptr(GString) value = g_string_new(interface->up ? "up" : "down");
    for (guint i = 0; i < interface->addresses->len; i++)
        g_string_append_printf(value, ", %s", (const char *)interface->addresses->pdata[i]);
    append_row(text, OF_DEVICE, interface->name, value->str);
}

void cli_survey_append_text(const struct cli_survey *survey, GString *text)
{
    if (survey->devices->len == 0)
        ibs_append(text, "This machine has no RDMA device, or its driver is not loaded.\n\n");
    if (survey->devices->len == 0 && survey->verbs_problem)
        g_string_append_printf(text, "A device's limits would be unknown: %s\n\n", survey->verbs_problem);
    for (guint i = 0; i < survey->devices->len; i++)
        append_device(text, &g_array_index(survey->devices, struct cli_rdma_device, i), &survey->identities[i]);
    cli_append_styled(text, CLI_BOLD, "Network interfaces");
    ibs_append(text, ", for Soft-RoCE or a mirror port: ibscope capture -i NAME\n");
    for (guint i = 0; i < survey->interfaces->len; i++)
        append_interface(text, &g_array_index(survey->interfaces, struct cli_interface, i));
}

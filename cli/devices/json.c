/* The survey of devices as JSON. What is not known is left out. */
#include "lib/records/json.h"
#include "cli/devices/survey.h"
#include "cli/live/route.h"

static void write_known(struct ibs_json *json, const char *key, const char *value)
{
    if (value && *value)
        ibs_json_string(json, key, value);
}

static void write_gid(struct ibs_json *json, const struct cli_gid *gid)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ibs_append_gid(text, gid->bytes);
    ibs_json_begin_object(json, NULL);
    ibs_json_number(json, "index", gid->index);
    ibs_json_string(json, "gid", text->str);
    if (gid->roce_version)
        ibs_json_number(json, "roce_version", gid->roce_version);
    write_known(json, "interface", gid->interface);
    ibs_json_end_object(json);
}

static void write_port(struct ibs_json *json, const struct cli_rdma_device *device, const struct cli_rdma_port *port)
{
    ibs_json_begin_object(json, NULL);
    ibs_json_number(json, "port", port->number);
    write_known(json, "state", port->state);
    write_known(json, "physical_state", port->physical_state);
    write_known(json, "rate", port->rate);
    write_known(json, "link_layer", port->link_layer);
    if (port->lid >= 0)
        ibs_json_signed(json, "lid", port->lid);
    if (port->sm_lid >= 0)
        ibs_json_signed(json, "sm_lid", port->sm_lid);
    ibs_json_begin_array(json, "gids");
    for (guint i = 0; i < port->gids->len; i++)
        write_gid(json, &g_array_index(port->gids, struct cli_gid, i));
    ibs_json_end_array(json);
    ibs_json_begin_array(json, "p_keys");
    for (guint i = 0; i < port->p_keys->len; i++) {
        const struct cli_p_key *p_key = &g_array_index(port->p_keys, struct cli_p_key, i);
        ibs_json_begin_object(json, NULL);
        ibs_json_number(json, "index", p_key->index);
        ibs_json_number(json, "p_key", p_key->value);
        ibs_json_end_object(json);
    }
    ibs_json_end_array(json);
    g_autofree char *command = cli_route_command(device, port->number, "capture");
    ibs_json_string(json, "capture_command", command);
    ibs_json_end_object(json);
}

static void write_identity(struct ibs_json *json, const struct cli_device_identity *identity)
{
    const struct cli_device_attributes *attributes = &identity->attributes;
    write_known(json, "fw_ver", attributes->firmware);
    if (attributes->node_guid)
        ibs_json_hex64(json, "node_guid", attributes->node_guid);
    if (attributes->system_image_guid)
        ibs_json_hex64(json, "sys_image_guid", attributes->system_image_guid);
    if (identity->problem) {
        ibs_json_string(json, "query_error", identity->problem);
        return;
    }
    ibs_json_number(json, "vendor_id", attributes->vendor_id);
    ibs_json_number(json, "vendor_part_id", attributes->vendor_part_id);
    ibs_json_number(json, "hw_ver", attributes->hardware_version);
    for (size_t i = 0; i < CLI_DEVICE_LIMITS; i++)
        ibs_json_number(json, attributes->limits[i].key, attributes->limits[i].value);
    ibs_json_string(json, "atomic_cap", attributes->atomic_cap);
}

static void write_device(struct ibs_json *json, const struct cli_rdma_device *device,
                         const struct cli_device_identity *identity)
{
    ibs_json_begin_object(json, NULL);
    ibs_json_string(json, "name", device->name);
    write_known(json, "description", device->description);
    write_known(json, "board_id", device->board_id);
    write_known(json, "soft_roce_interface", device->soft_roce_interface);
    write_identity(json, identity);
    ibs_json_begin_array(json, "ports");
    for (guint i = 0; i < device->ports->len; i++)
        write_port(json, device, &g_array_index(device->ports, struct cli_rdma_port, i));
    ibs_json_end_array(json);
    ibs_json_end_object(json);
}

static void write_interface(struct ibs_json *json, const struct cli_interface *interface)
{
    ibs_json_begin_object(json, NULL);
    ibs_json_string(json, "name", interface->name);
    ibs_json_bool(json, "up", interface->up);
    ibs_json_begin_array(json, "addresses");
    for (guint i = 0; i < interface->addresses->len; i++)
        ibs_json_string(json, NULL, interface->addresses->pdata[i]);
    ibs_json_end_array(json);
    g_autofree char *command = cli_interface_command(interface);
    ibs_json_string(json, "capture_command", command);
    ibs_json_end_object(json);
}

void cli_survey_append_json(const struct cli_survey *survey, GString *text)
{
    struct ibs_json json = {.text = text};
    ibs_json_begin_object(&json, NULL);
    ibs_json_number(&json, "schema", 1);
    ibs_json_begin_array(&json, "devices");
    for (guint i = 0; i < survey->devices->len; i++)
        write_device(&json, &g_array_index(survey->devices, struct cli_rdma_device, i), &survey->identities[i]);
    ibs_json_end_array(&json);
    ibs_json_begin_array(&json, "interfaces");
    for (guint i = 0; i < survey->interfaces->len; i++)
        write_interface(&json, &g_array_index(survey->interfaces, struct cli_interface, i));
    ibs_json_end_array(&json);
    ibs_json_end_object(&json);
    ibs_json_end_line(&json);
}

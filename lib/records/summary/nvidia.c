/* The gist of NVIDIA's attributes. */
#include "dissectors/mad/nvidia.h"

#include "lib/records/summary/words.h"

static void say_general_info(GString *out, const struct ibs_header *header)
{
    const uint8_t *info = header->bytes;
    ibs_say_hex(out, "device", ibs_general_info_device_id(info), 4);
    if (ibs_general_info_is_extended(header))
        g_string_append_printf(out, " firmware %u.%u.%u", ibs_general_info_fw_extended_major(info),
                               ibs_general_info_fw_extended_minor(info), ibs_general_info_fw_extended_sub_minor(info));
    else
        g_string_append_printf(out, " firmware %u.%u.%u", ibs_general_info_fw_major(info),
                               ibs_general_info_fw_minor(info), ibs_general_info_fw_sub_minor(info));
    const struct ibs_field *psid = ibs_layout_field(header->layout, "psid");
    struct ibs_value value;
    if (ibs_field_read(psid, header, &value) && value.size)
        ibs_append_plain_value(g_string_append(out, " psid "), psid, &value);
}

static void say_error_rate(GString *out, const char *kind, uint32_t coefficient, uint32_t magnitude)
{
    g_string_append_printf(out, " %s BER %ue-%u", kind, coefficient, magnitude);
}

static void say_ppcnt(GString *out, const struct ibs_header *data)
{
    const uint8_t *ppcnt = data->bytes;
    ibs_say_number(out, "port", ibs_ppcnt_lp_msb(ppcnt) << 8 | ibs_ppcnt_local_port(ppcnt));
    ibs_say_hex(out, "group", ibs_ppcnt_grp(ppcnt), 2);
    if (data->layout != &ibs_ppcnt_physical_layout || data->size < ibs_ppcnt_physical_size)
        return;
    say_error_rate(out, "raw", ibs_ppcnt_raw_ber_coef(ppcnt), ibs_ppcnt_raw_ber_magnitude(ppcnt));
    say_error_rate(out, "effective", ibs_ppcnt_effective_ber_coef(ppcnt), ibs_ppcnt_effective_ber_magnitude(ppcnt));
    say_error_rate(out, "symbol", ibs_ppcnt_symbol_ber_coef(ppcnt), ibs_ppcnt_symbol_ber_magnitude(ppcnt));
}

static void say_contents(GString *out, const struct ibs_header *access)
{
    const struct ibs_field *field = ibs_layout_field(access->layout, "data");
    struct ibs_value value;
    struct ibs_header data;
    if (!ibs_field_read(field, access, &value) || !ibs_field_open(field, access, &value, &data))
        return;
    if (data.layout == &ibs_ppcnt_layout || data.layout == &ibs_ppcnt_physical_layout)
        say_ppcnt(out, &data);
    else if (data.layout == &ibs_mtmp_layout && data.size >= ibs_mtmp_size)
        g_string_append_printf(out, " sensor %u at %g C", ibs_mtmp_sensor_index(data.bytes),
                               (int16_t)ibs_mtmp_temperature(data.bytes) / 8.0);
}

void ibs_say_register(GString *out, uint32_t id)
{
    const char *name = ibs_name_of(ibs_register_names, id);
    if (name)
        ibs_say(out, name);
    else
        ibs_say_hex(out, "register", id, 4);
}

bool ibs_say_nvidia_attribute(GString *out, const struct ibs_header *attribute)
{
    const struct ibs_layout *layout = attribute->layout;
    if (layout == &ibs_general_info_layout) {
        say_general_info(out, attribute);
    } else if (layout == &ibs_ar_info_layout) {
        ibs_say(out, ibs_ar_info_enabled(attribute->bytes) ? "adaptive routing on" : "adaptive routing off");
    } else if (layout == &ibs_smp_register_layout) {
        ibs_say_register(out, ibs_smp_register_register_id(attribute->bytes));
        say_contents(out, attribute);
        if (ibs_smp_register_status(attribute->bytes))
            ibs_say_number(out, "failed with status", ibs_smp_register_status(attribute->bytes));
    } else if (layout == &ibs_gmp_register_layout) {
        say_contents(out, attribute);
    } else {
        return false;
    }
    return true;
}

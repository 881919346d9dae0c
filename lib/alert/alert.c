/* Makes and shares alerts. */
#include "lib/alert/alert.h"

enum {
    USUAL_TEXT = 400,
    MOST_TIME_DIGITS = 9,
    SHA256_SIZE = 32
};

/* Returns where it starts. */
static size_t append_part(GString *text, const char *part)
{
    static const char cut_mark[] = "...";
    size_t start = text->len;
    size_t size = strnlen(part, (size_t)IBS_ALERT_MAX_TEXT * 2);
    size_t plain = ibs_printable_span(part, size, 0, 0);
    ibs_append_len(text, part, plain);
    ibs_append_escaped(text, part + plain, size - plain);
    if (text->len - start > IBS_ALERT_MAX_TEXT) {
        const char *cut = g_utf8_prev_char(text->str + start + IBS_ALERT_MAX_TEXT - strlen(cut_mark) + 1);
        ibs_append(g_string_truncate(text, (size_t)(cut - text->str)), cut_mark);
    }
    ibs_append_char(text, '\0');
    return start;
}

/* In a storm, alerts that wait take most of the memory, and a notice is mostly zeros. */
struct ibs_alert *ibs_alert_new(const char *rule, const char *source, const char *where, const char *message,
                                const struct ibs_header *notice)
{
    g_autoptr(GString) text = g_string_sized_new(USUAL_TEXT);
    size_t notice_size = notice ? MIN(notice->size, ibs_notice_size) : 0;
    size_t kept = notice_size;
    while (kept > 0 && notice->bytes[kept - 1] == 0)
        kept--;
    if (kept > 0)
        ibs_append_len(text, (const char *)notice->bytes, kept);
    append_part(text, source);
    size_t where_start = append_part(text, where);
    size_t message_start = append_part(text, message);

    struct ibs_alert *alert = g_malloc0(sizeof *alert + text->len);
    memcpy(alert->text, text->str, text->len);
    atomic_init(&alert->references, 1);
    alert->rule = rule;
    alert->mgmt_class = notice ? (uint8_t)ibs_mad_mgmt_class(notice->mad) : 0;
    alert->notice_size = (uint8_t)notice_size;
    alert->notice_kept = (uint8_t)kept;
    alert->source = alert->text + kept;
    alert->where = alert->text + where_start;
    alert->message = alert->text + message_start;
    return alert;
}

struct ibs_alert *ibs_alert_ref(struct ibs_alert *alert)
{
    atomic_fetch_add(&alert->references, 1);
    return alert;
}

void ibs_alert_unref(void *alert)
{
    if (!alert || atomic_fetch_sub(&((struct ibs_alert *)alert)->references, 1) != 1)
        return;
    ibs_scene_free(((struct ibs_alert *)alert)->scene);
    g_free(alert);
}

const struct ibs_header *ibs_alert_notice(const struct ibs_alert *alert, struct ibs_notice_copy *copy)
{
    *copy = (struct ibs_notice_copy){
        .header = {.layout = &ibs_notice_layout, .bytes = copy->bytes, .size = alert->notice_size, .mad = copy->mad}};
    ibs_mad_set_mgmt_class(copy->mad, alert->mgmt_class);
    memcpy(copy->bytes, alert->text, alert->notice_kept);
    return alert->notice_size > 0 ? &copy->header : NULL;
}

/* The details of a notice may hold a key. */
static void keep_notice(struct ibs_notice_copy *copy, struct ibs_archive *archive)
{
    uint8_t mgmt_class = (uint8_t)ibs_mad_mgmt_class(copy->mad);
    ibs_mad_set_mgmt_class(copy->mad, IBS_KEEP(archive, mgmt_class, UINT8_MAX));
    const struct ibs_layout *details = copy->header.size ? ibs_notice_details_header(&copy->header).layout : NULL;
    for (size_t i = 0; details && i < details->field_count; i++)
        if (details->fields[i].traits & IBS_TRAIT_SECRET)
            copy->header.size = 0;
    IBS_KEEP(archive, copy->header.size, ibs_notice_size);
    archive->failed |= copy->header.size && copy->header.size < IBS_SMP_NOTICE_SIZE;
    ibs_archive_bytes(archive, copy->bytes, copy->header.size);
}

struct ibs_alert *ibs_alert_archive(struct ibs_alert *alert, const char *rule, const char *const *kinds,
                                    struct ibs_archive *archive)
{
    static const struct ibs_alert blank;
    const struct ibs_alert *old = alert ? alert : &blank;
    struct ibs_notice_copy notice;
    ibs_alert_notice(old, &notice);
    keep_notice(&notice, archive);
    g_autofree char *source = ibs_archive_text(archive, old->source);
    g_autofree char *where = ibs_archive_text(archive, old->where);
    g_autofree char *message = ibs_archive_text(archive, old->message);
    g_autofree char *kind = ibs_archive_text(archive, old->kind);
    /* The sinks' threads may be reading the one that is written. */
    struct ibs_alert *copy = ibs_alert_new(rule, source ? source : "", where ? where : "", message ? message : "",
                                           notice.header.size && !archive->failed ? &notice.header : NULL);
    while (*kinds && g_strcmp0(*kinds, kind) != 0)
        kinds++;
    copy->kind = *kinds;
    copy->state = (enum ibs_alert_state)ibs_archive_number(archive, old->state, IBS_ALERT_FIRING);
    copy->severity = (enum ibs_severity)ibs_archive_number(archive, old->severity, IBS_CRITICAL);
    copy->time_digits = (uint8_t)ibs_archive_number(archive, old->time_digits, MOST_TIME_DIGITS);
    copy->time_ns = (int64_t)ibs_archive_number(archive, (uint64_t)old->time_ns, INT64_MAX);
    copy->first_time_ns = (int64_t)ibs_archive_number(archive, (uint64_t)old->first_time_ns, INT64_MAX);
    copy->last_time_ns = (int64_t)ibs_archive_number(archive, (uint64_t)old->last_time_ns, INT64_MAX);
    copy->count = ibs_archive_number(archive, old->count, UINT64_MAX);
    copy->explained_by = ibs_archive_number(archive, old->explained_by, UINT64_MAX);
    copy->severity_if_explained = ibs_archive_number(archive, old->severity_if_explained, IBS_CRITICAL) & IBS_CRITICAL;
    copy->symptom = old->symptom;
    IBS_KEEP(archive, copy->symptom.kind, IBS_SYMPTOM_SLOW_LINK);
    IBS_KEEP(archive, copy->symptom.port, UINT8_MAX);
    ibs_archive_bytes(archive, &copy->symptom.at, sizeof copy->symptom.at);
    if (alert)
        ibs_alert_unref(copy);
    return alert ? alert : copy;
}

uint64_t ibs_alert_number(const char *rule, const char *source)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)rule, (gssize)strlen(rule) + 1);
    g_checksum_update(sum, (const guchar *)source, -1);
    uint8_t digest[SHA256_SIZE];
    g_checksum_get_digest(sum, digest, &(gsize){sizeof digest});
    return ibs_be64(digest);
}

void ibs_alert_id(const struct ibs_alert *alert, char id[IBS_ALERT_ID_SIZE])
{
    g_snprintf(id, IBS_ALERT_ID_SIZE, "%016" G_GINT64_MODIFIER "x", ibs_alert_number(alert->rule, alert->source));
}

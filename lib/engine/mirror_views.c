#include "lib/engine/mirror_views.h"

#include "lib/base/text.h"
#include "lib/engine/inputs.h"

enum {
    HIGHEST_SESSION = 1023
};

static const char *const directions[] = {[IBS_MIRROR_INGRESS] = "ingress", [IBS_MIRROR_EGRESS] = "egress"};

static bool parse_word(const char *word, struct ibs_view_choice *choice)
{
    uint64_t session;
    for (enum ibs_mirror_direction direction = 0; direction < IBS_MIRROR_EITHER; direction++) {
        if (g_ascii_strcasecmp(word, directions[direction]) == 0 && choice->direction == IBS_MIRROR_EITHER) {
            choice->direction = direction;
            return true;
        }
    }
    if (choice->session == IBS_UNKNOWN && ibs_parse_number(word, HIGHEST_SESSION, &session)) {
        choice->session = (int32_t)session;
        return true;
    }
    return !choice->sender.kind && ibs_parse_address(word, &choice->sender) &&
           (choice->sender.kind == IBS_ADDRESS_IPV4 || choice->sender.kind == IBS_ADDRESS_GID);
}

bool ibs_view_choice_parse(const char *text, struct ibs_view_choice *choice)
{
    *choice = (struct ibs_view_choice){.session = IBS_UNKNOWN, .direction = IBS_MIRROR_EITHER};
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (char **word = words; *word; word++)
        if (!parse_word(g_strstrip(*word), choice))
            return false;
    return *words != NULL;
}

/* False for a frame that is not RDMA from a mirror. */
static bool view_of(const struct ibs_frame *frame, uint32_t roce_port, struct ibs_view_choice *own)
{
    struct ibs_dissection packet;
    ibs_dissect(frame, roce_port, &packet);
    if (packet.content != IBS_CONTENT_RDMA || !packet.outer.is_mirrored)
        return false;
    struct ibs_mirror_view view = ibs_mirror_view_of(&packet);
    own->sender = ibs_mirror_sender(&packet);
    own->session = packet.outer.erspan ? view.session : IBS_UNKNOWN;
    own->direction = view.direction;
    return true;
}

static bool fits(const struct ibs_view_choice *own, const struct ibs_view_choice *choice)
{
    return (!choice->sender.kind || ibs_same_host(&own->sender, &choice->sender)) &&
           (choice->session == IBS_UNKNOWN || own->session == choice->session) &&
           (choice->direction == IBS_MIRROR_EITHER || own->direction == choice->direction);
}

void ibs_view_choice_apply(const struct ibs_view_choice *choice, uint32_t roce_port, const struct ibs_batch *batch)
{
    for (size_t i = 0; batch->outcome == IBS_FILL_FRAMES && i < batch->block.frame_count; i++) {
        struct ibs_digest *digest = &batch->digests[i];
        struct ibs_view_choice own;
        if (digest->content != IBS_CONTENT_RDMA || digest->flags & IBS_DIGEST_FILTERED ||
            (view_of(&batch->block.frames[i], roce_port, &own) && fits(&own, choice)))
            continue;
        /* Its number still counts, since views may share one sequence. */
        *digest = (struct ibs_digest){
            .time_ns = digest->time_ns, .flags = digest->flags & IBS_DIGEST_CARRIED, .content = IBS_CONTENT_OTHER_IP};
    }
}

static void add_once(GArray *views, const struct ibs_view_choice *own)
{
    for (guint i = 0; i < views->len; i++)
        if (fits(own, &g_array_index(views, struct ibs_view_choice, i)))
            return;
    g_array_append_vals(views, own, 1);
}

static void find_views(const char *path, uint32_t roce_port, guint most, GArray *views)
{
    struct ibs_error error;
    struct ibs_source *source = ibs_source_open_file(path, &error);
    struct ibs_block block;
    ibs_block_init(&block, IBS_BLOCK_SIZE);
    while (source && views->len < most && ibs_source_fill(source, &block, 0, &error) == IBS_FILL_FRAMES) {
        struct ibs_view_choice own;
        for (size_t i = 0; i < block.frame_count && views->len < most; i++)
            if (view_of(&block.frames[i], roce_port, &own))
                add_once(views, &own);
    }
    ibs_block_clear(&block);
    ibs_source_close(source);
}

static char *words_for(const struct ibs_view_choice *view, const GArray *views)
{
    bool by_sender = false;
    bool by_session = false;
    bool by_direction = false;
    for (guint i = 0; i < views->len; i++) {
        const struct ibs_view_choice *other = &g_array_index(views, struct ibs_view_choice, i);
        by_sender |= !ibs_same_host(&other->sender, &view->sender);
        by_session |= other->session != view->session;
        by_direction |= other->direction != view->direction;
    }
    g_autoptr(GString) words = g_string_new(NULL);
    if (by_sender)
        ibs_append_address(g_string_append_c(words, ','), &view->sender);
    if (by_session && view->session != IBS_UNKNOWN)
        ibs_append_labelled(words, ",", (uint64_t)view->session);
    if (by_direction && view->direction != IBS_MIRROR_EITHER)
        g_string_append_printf(words, ",%s", directions[view->direction]);
    return g_strdup(words->str + MIN(words->len, 1U));
}

char **ibs_list_views(const char *path, uint32_t roce_port, guint most)
{
    g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(struct ibs_view_choice));
    find_views(path, roce_port, most, views);
    char **list = g_new0(char *, views->len + 1);
    for (guint i = 0; i < views->len; i++)
        list[i] = words_for(&g_array_index(views, struct ibs_view_choice, i), views);
    return list;
}

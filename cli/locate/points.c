#include "cli/locate/points.h"

#include "cli/input/progress.h"
#include "cli/render/output.h"
#include "lib/capture/peek.h"
#include "lib/engine/locate.h"
#include "lib/engine/mirror_views.h"

/* NULL where it is a file alone. */
static const char *equals_sign_of(const char *operand)
{
    const char *sign = strchr(operand, '=');
    bool is_named = sign && sign > operand && !memchr(operand, '/', (size_t)(sign - operand));
    return is_named && !g_file_test(operand, G_FILE_TEST_EXISTS) ? sign : NULL;
}

/* In front of the view, or else at the end. A file that has "@" in its own name has none. */
static const char *end_of_path(const char *file)
{
    const char *sign = strrchr(file, '@');
    g_autofree char *path = sign && sign[1] ? g_strndup(file, (size_t)(sign - file)) : NULL;
    bool has_view = path && !g_file_test(file, G_FILE_TEST_EXISTS) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return has_view ? sign : file + strlen(file);
}

bool cli_names_points(const char *const *operands)
{
    while (*operands && !equals_sign_of(*operands))
        operands++;
    return *operands != NULL;
}

/* A file's name without its folder, unless another operand would get the same. */
static char *name_of(const char *const *operands, const char *operand)
{
    const char *sign = equals_sign_of(operand);
    if (sign)
        return g_strndup(operand, (size_t)(sign - operand));
    g_autofree char *name = g_path_get_basename(operand);
    for (size_t i = 0; operands[i] && i <= IBS_MOST_POINTS; i++) {
        g_autofree char *other = g_path_get_basename(operands[i]);
        if (operands[i] != operand && g_str_equal(name, other))
            return g_strdup(operand);
    }
    return g_steal_pointer(&name);
}

static void add_once(GPtrArray *files, GHashTable *given, const char *name, const char *file)
{
    if (g_hash_table_add(given, g_strconcat(name, "=", file, NULL)))
        g_ptr_array_add(files, g_strdup(file));
}

/* A new list of operands, or NULL unless there is one file, with several views. */
static char **split_by_view(const char *const *operands, uint16_t roce_port)
{
    if (!operands[0] || operands[1])
        return NULL;
    const char *sign = equals_sign_of(operands[0]);
    const char *path = sign ? sign + 1 : operands[0];
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_auto(GStrv) views = ibs_list_views(path, roce_port, IBS_MOST_POINTS + 1);
    for (char **view = views; *view; view++) {
        g_autofree char *words = *view;
        *view = g_strconcat("@", words, "=", path, "@", words, NULL);
    }
    return g_strv_length(views) > 1 ? g_steal_pointer(&views) : NULL;
}

/* The files of one point are put in time order, so they must have one view. */
static void take_views(struct cli_points *points, guint first, guint count)
{
    for (guint at = first; at < first + count; at++) {
        char *end = points->files[at] + (end_of_path(points->files[at]) - points->files[at]);
        points->views[at] = g_strdup(*end ? end + 1 : end);
        *end = '\0';
        if (!g_str_equal(points->views[at], points->views[first]))
            ibs_fail(&points->error, IBS_FAULT_UNUSABLE, "the files of the point %s differ in what follows @",
                     points->names[at]);
    }
}

void cli_points_init(struct cli_points *points, const char *const *operands, uint16_t roce_port)
{
    g_auto(GStrv) split = split_by_view(operands, roce_port);
    operands = split ? (const char *const *)split : operands;
    guint count = g_strv_length((char **)operands);
    *points = (struct cli_points){g_new0(char *, count + 1), g_new0(char *, count + 1), g_new0(char *, count + 1),
                                  .paths = ibs_paths_new(roce_port)};
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) files_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = name_of(operands, operands[i]);
        if (!g_hash_table_contains(files_by_name, name)) {
            g_ptr_array_add(order, g_strdup(name));
            g_hash_table_insert(files_by_name, order->pdata[order->len - 1], g_ptr_array_new());
        }
        const char *sign = equals_sign_of(operands[i]);
        add_once(g_hash_table_lookup(files_by_name, name), given, name, sign ? sign + 1 : operands[i]);
    }
    for (guint i = 0, at = 0; i < order->len; i++) {
        g_autoptr(GPtrArray) files = g_hash_table_lookup(files_by_name, order->pdata[i]);
        for (guint j = 0; j < files->len; j++, at++) {
            points->files[at] = files->pdata[j];
            points->names[at] = g_strdup(order->pdata[i]);
        }
        take_views(points, at - files->len, files->len);
        ibs_sort_by_first_time(points->files + at - files->len);
    }
}

void cli_points_clear(struct cli_points *points)
{
    g_strfreev(points->files);
    g_strfreev(points->names);
    g_strfreev(points->views);
    ibs_paths_free(points->paths);
}

static void show_progress(void *progress, double share)
{
    cli_progress_show_share(progress, share);
}

enum cli_status cli_points_join(struct cli_points *points, const char *bpf)
{
    struct cli_progress progress;
    cli_progress_init(&progress, false);
    const struct ibs_locate_options options = {(const char *const *)points->files,
                                               (const char *const *)points->names,
                                               (const char *const *)points->views,
                                               bpf,
                                               cli_messenger,
                                               show_progress,
                                               &progress};
    if (!points->error.fault)
        points->located = ibs_locate(points->paths, &options, &points->error);
    cli_show_progress(NULL);
    if (points->error.fault)
        cli_say("%s", points->error.message);
    if (!points->located)
        return CLI_FAILED;
    return points->error.fault ? CLI_INPUT_DAMAGED : CLI_DONE;
}

GPtrArray *cli_points_findings(const struct cli_points *points)
{
    const GPtrArray *placed = points->located->findings;
    GPtrArray *findings = g_ptr_array_new();
    for (guint i = 0; i < placed->len; i++)
        g_ptr_array_add(findings, ((struct ibs_placed_finding *)placed->pdata[i])->finding);
    return findings;
}

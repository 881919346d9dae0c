/* Selects, groups and sorts the rows. */
#include "cli/stats/listing.h"

struct entry {
    uint64_t key;
    uint32_t id; /* of a pair of hosts, that of the first QP in its chain */
    uint32_t position : 31;
    bool unknown : 1;
};

struct cli_listing {
    const struct ibs_qps *qps;
    struct ibs_schema schema;
    const char *const *files;
    struct entry *entries;
    size_t count;
    uint32_t *next_of_pair; /* by id; NULL unless rows are pairs of hosts */
    struct ibs_host_row record;
};

static const void *fetch(void *rows, size_t index)
{
    struct cli_listing *listing = rows;
    uint32_t id = listing->entries[index].id;
    if (!listing->next_of_pair) {
        ibs_qps_row(listing->qps, id, &listing->record.sum);
        return &listing->record;
    }
    ibs_host_row_clear(&listing->record);
    for (struct ibs_qp_row row; id && ibs_qps_row(listing->qps, id, &row); id = listing->next_of_pair[id])
        ibs_host_row_add(&listing->record, &row);
    return &listing->record;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->unknown != b->unknown)
        return a->unknown ? 1 : -1;
    return 2 * ((a->key > b->key) - (a->key < b->key)) + (a->position > b->position) - (a->position < b->position);
}

static void sort_by_keys(struct entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        entries[i].position = i & INT32_MAX;
    qsort(entries, count, sizeof *entries, compare_entries);
}

static int compare_pairs(const void *a, const void *b, void *unused)
{
    (void)unused;
    return memcmp(a, b, 2 * sizeof(struct ibs_address));
}

/* The index of the row's entry: that of its pair of hosts, or else a new one. */
static size_t entry_for(struct cli_listing *listing, GTree *pairs, const struct ibs_qp_row *row)
{
    if (!listing->next_of_pair)
        return listing->count++;
    struct ibs_address pair[] = {row->address, row->peer_address};
    void *index = NULL;
    if (!g_tree_lookup_extended(pairs, pair, NULL, &index)) {
        index = GSIZE_TO_POINTER(listing->count++);
        g_tree_insert(pairs, g_memdup2(pair, sizeof pair), index);
    }
    listing->next_of_pair[row->id] = listing->entries[GPOINTER_TO_SIZE(index)].id;
    return GPOINTER_TO_SIZE(index);
}

struct cli_listing *cli_listing_new(const struct cli_input *input, bool by_host)
{
    const struct ibs_analysis *analysis = cli_input_analysis(input);
    struct cli_listing *listing = g_new0(struct cli_listing, 1);
    listing->files = cli_input_files(input);
    listing->qps = ibs_analysis_qps(analysis);
    listing->schema = ibs_schema_for(analysis, ibs_qp_columns, by_host ? IBS_COLUMN_OF_QP : IBS_COLUMN_OF_HOSTS);
    size_t ids = (size_t)ibs_qps_last_id(listing->qps) + 1;
    listing->entries = g_new0(struct entry, ids);
    listing->next_of_pair = by_host ? g_new0(uint32_t, ids) : NULL;
    g_autoptr(GTree) pairs = g_tree_new_full(compare_pairs, NULL, g_free, NULL);
    for (uint32_t id = 1; id < ids; id++) {
        struct ibs_qp_row row;
        if (!ibs_qps_row(listing->qps, id, &row) || !cli_input_selects_row(input, &row))
            continue;
        struct entry *entry = &listing->entries[entry_for(listing, pairs, &row)];
        entry->id = id;
        entry->key -= row.wire_bytes; /* wraps, so that the most bytes make the least key */
    }
    sort_by_keys(listing->entries, listing->count);
    return listing;
}

void cli_listing_free(struct cli_listing *listing)
{
    ibs_host_row_clear(&listing->record);
    g_free(listing->entries);
    g_free(listing->next_of_pair);
    g_free(listing);
}

/* Eight bytes from `start` on, the first the most significant, and zeros past the end. */
static uint64_t key_of_bytes(const void *bytes, size_t size, size_t start)
{
    uint64_t key = 0;
    if (start < size)
        memcpy(&key, (const char *)bytes + start, MIN(size - start, sizeof key));
    return GUINT64_FROM_BE(key);
}

static uint64_t key_of(enum ibs_unit unit, const struct ibs_cell *cell, size_t start)
{
    if (unit == IBS_UNIT_ADDRESS)
        return key_of_bytes(cell->pointer, sizeof(struct ibs_address), start);
    if (unit == IBS_UNIT_TEXT)
        return key_of_bytes(cell->text->str, cell->text->len, start);
    return unit < IBS_UNIT_IDENTIFIER ? ~cell->number : cell->number;
}

void cli_listing_sort(struct cli_listing *listing, const struct ibs_leaf *column, bool reverse)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct ibs_cell cell = {.text = text};
    /* A value longer than a key takes one stable pass for each part, from its end. */
    size_t parts = column->unit >= IBS_UNIT_ADDRESS ? 3 : 1;
    while (parts-- > 0) {
        for (size_t i = 0; i < listing->count; i++) {
            bool known = ibs_leaf_read(&listing->schema, column, fetch(listing, i), &cell);
            uint64_t key = known ? key_of(column->unit, &cell, parts * sizeof key) : 0;
            listing->entries[i].key = reverse ? ~key : key;
            listing->entries[i].unknown = !known;
        }
        sort_by_keys(listing->entries, listing->count);
    }
}

size_t cli_listing_rank(struct cli_listing *listing, cli_weigher weigh, void *context)
{
    size_t weighty = 0;
    for (size_t i = 0; i < listing->count; i++) {
        uint64_t weight = weigh(fetch(listing, i), context);
        listing->entries[i].key = ~weight;
        listing->entries[i].unknown = false;
        weighty += weight > 0;
    }
    if (weighty > 0)
        sort_by_keys(listing->entries, listing->count);
    return weighty;
}

struct cli_table cli_listing_table(struct cli_listing *listing, const struct cli_shown *view)
{
    return (struct cli_table){listing->schema, view, listing->count, fetch, listing, listing->files};
}

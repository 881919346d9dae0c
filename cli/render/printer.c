/* A ring of chunks of copied packets. Workers format them, and so does the caller whenever the ring is full. */
#include "cli/render/printer.h"

#include <pthread.h>

#include "cli/render/output.h"
#include "lib/base/room.h"

enum {
    MAX_WORKERS = 4,
    CHUNKS = 8,
    CHUNK_PACKETS = IBS_ROOM(512, 2),
    CHUNK_BYTES = IBS_ROOM(256 * 1024, 1024)
};

struct chunk {
    struct ibs_packet packets[CHUNK_PACKETS];
    uint8_t bytes[CHUNK_BYTES];
    size_t count, used;
    GString *text;
    bool formatted;
};

struct cli_printer {
    cli_packet_format format;
    const void *context;
    struct chunk *chunks; /* NULL where nothing is deferred */
    pthread_t workers[MAX_WORKERS];
    size_t worker_count;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t printed, claimed, filled; /* chunks, counted from the first */
    bool closing;
};

/* With the lock held: formats one chunk if there is any, and else waits until something changes. */
static void take_turn(struct cli_printer *printer)
{
    if (printer->claimed == printer->filled) {
        pthread_cond_wait(&printer->changed, &printer->lock);
        return;
    }
    struct chunk *chunk = &printer->chunks[printer->claimed++ % CHUNKS];
    cli_packet_format format = printer->format;
    const void *context = printer->context;
    pthread_mutex_unlock(&printer->lock);
    /* A copy, because the GStrings of neighbouring chunks share a cache line. */
    GString text = *chunk->text;
    for (size_t i = 0; i < chunk->count; i++)
        format(&text, &chunk->packets[i], context);
    *chunk->text = text;
    pthread_mutex_lock(&printer->lock);
    chunk->formatted = true;
    pthread_cond_broadcast(&printer->changed);
}

static void *work(void *context)
{
    struct cli_printer *printer = context;
    pthread_mutex_lock(&printer->lock);
    while (!printer->closing)
        take_turn(printer);
    pthread_mutex_unlock(&printer->lock);
    return NULL;
}

struct cli_printer *cli_printer_new(cli_packet_format format, const void *context, unsigned threads)
{
    struct cli_printer *printer = g_new0(struct cli_printer, 1);
    printer->format = format;
    printer->context = context;
    size_t wanted = MIN(threads - 1, (unsigned)MAX_WORKERS);
    if (wanted == 0)
        return printer;
    /* Its first call decides on colour, which the workers then only read. */
    cli_style(CLI_PLAIN);
    printer->chunks = g_new0(struct chunk, CHUNKS);
    for (size_t i = 0; i < CHUNKS; i++)
        printer->chunks[i].text = g_string_new(NULL);
    pthread_mutex_init(&printer->lock, NULL);
    pthread_cond_init(&printer->changed, NULL);
    while (printer->worker_count < wanted &&
           pthread_create(&printer->workers[printer->worker_count], NULL, work, printer) == 0)
        printer->worker_count++;
    return printer;
}

/* Hands over the chunk being filled, and prints until at most `backlog` are left. */
static bool submit(struct cli_printer *printer, uint64_t backlog)
{
    pthread_mutex_lock(&printer->lock);
    printer->filled++;
    pthread_cond_broadcast(&printer->changed);
    for (;;) {
        struct chunk *oldest = &printer->chunks[printer->printed % CHUNKS];
        if (oldest->formatted) {
            pthread_mutex_unlock(&printer->lock);
            cli_output_write(oldest->text);
            oldest->count = oldest->used = 0;
            pthread_mutex_lock(&printer->lock);
            oldest->formatted = false;
            printer->printed++;
        } else if (printer->filled - printer->printed > backlog) {
            take_turn(printer);
        } else {
            break;
        }
    }
    pthread_mutex_unlock(&printer->lock);
    return cli_output_drain();
}

bool cli_printer_add(struct cli_printer *printer, const struct ibs_packet *packet)
{
    size_t size = ibs_packet_size(packet);
    if (!printer->chunks || size > CHUNK_BYTES) {
        if (printer->chunks)
            submit(printer, 0);
        printer->format(cli_output(), packet, printer->context);
        return cli_output_drain();
    }
    struct chunk *chunk = &printer->chunks[printer->filled % CHUNKS];
    bool full = chunk->count == CHUNK_PACKETS || chunk->used + size > CHUNK_BYTES;
    if (full && !submit(printer, CHUNKS - 1))
        return false;
    chunk = &printer->chunks[printer->filled % CHUNKS];
    ibs_packet_copy(&chunk->packets[chunk->count++], chunk->bytes + chunk->used, packet);
    chunk->used += size;
    return true;
}

void cli_printer_close(struct cli_printer *printer)
{
    if (printer->chunks) {
        submit(printer, 0);
        pthread_mutex_lock(&printer->lock);
        printer->closing = true;
        pthread_cond_broadcast(&printer->changed);
        pthread_mutex_unlock(&printer->lock);
        for (size_t i = 0; i < printer->worker_count; i++)
            pthread_join(printer->workers[i], NULL);
        for (size_t i = 0; i < CHUNKS; i++)
            g_string_free(printer->chunks[i].text, TRUE);
        pthread_cond_destroy(&printer->changed);
        pthread_mutex_destroy(&printer->lock);
    }
    g_free(printer->chunks);
    g_free(printer);
}

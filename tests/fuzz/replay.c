/* Runs a fuzz target on each file named, in a build without libFuzzer. */
#include "tests/fuzz/input.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *data = NULL;
        gsize size = 0;
        g_printerr("%s\n", argv[i]);
        if (!g_file_get_contents(argv[i], &data, &size, NULL))
            return 2;
        g_autofree uint8_t *exact = g_memdup2(data, size);
        LLVMFuzzerTestOneInput(exact, size);
    }
    return 0;
}

/* What the fuzz targets do with their results. */
#ifndef FUZZ_OUTPUT_H
#define FUZZ_OUTPUT_H

#include "lib/analysis/fabric/fabric.h"

/* Aborts unless the text is UTF-8 with no control character but line ends. */
void fuzz_check_text(const char *text, size_t size);
/* Appends the nodes, links and changes. */
void fuzz_describe_fabric(GString *text, const struct ibs_fabric *fabric);

#endif

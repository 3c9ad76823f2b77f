// Times a peer's calls as clock.go and package cold time Spindle's.
#include <stddef.h>

enum { ROWS = 256, CACHE_LINE = 64 };

// A work does call number `call`.
typedef void (*work)(void* state, long call);

// Prints the median seconds a row, where so many calls do all the rows.
void time_warm(work call, void* state, long calls);

// Prints the median and the 99th percentile of the seconds that one row takes, after
// so many bytes have gone through the caches.
void time_cold(work call, void* state, size_t flush);

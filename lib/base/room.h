/* The size of a table or buffer. The fuzzers' builds take the second, which is quick to clear for each run, and which
 * their short inputs can fill. */
#ifndef IBS_BASE_ROOM_H
#define IBS_BASE_ROOM_H

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define IBS_ROOM(usual, fuzzed) (fuzzed)
#else
#define IBS_ROOM(usual, fuzzed) (usual)
#endif

#endif

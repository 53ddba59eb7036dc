/* smelt's C API: any command of the program, with its options as JSON and its report as JSON. All text is UTF-8. */
#ifndef SMELT_H
#define SMELT_H

/* NOLINTBEGIN: this is C. */
#include <stddef.h>

#if defined(_WIN32) && defined(SMELT_BUILDS_LIBRARY)
#define SMELT_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SMELT_API __attribute__((visibility("default")))
#else
#define SMELT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One run of one command. Different jobs may run at once, on different threads. */
typedef struct smelt_job smelt_job;

typedef enum smelt_status { SMELT_OK = 0, SMELT_FAILED = 1, SMELT_BAD_USAGE = 2, SMELT_CANCELLED = 3 } smelt_status;

/* A job makes one call at a time to each of these, from any of its threads. */
typedef void (*smelt_progress)(void* user, size_t done, size_t total, const char* label);
/* Points at a file's bytes, which must last until the next call or the end of the run. Returns 0, or else fails it. */
typedef int (*smelt_read)(void* user, const char* path, const void** bytes, size_t* size);
/* Takes a file that the command has written. Returns 0, or else fails the job. */
typedef int (*smelt_write)(void* user, const char* path, const void* bytes, size_t size);

SMELT_API const char* smelt_version(void);

/* For example "convert" and {"input": "hero.fbx", "output": "hero.glb"}. Null only if memory has run out. */
SMELT_API smelt_job* smelt_job_new(const char* command, const char* options);
SMELT_API void smelt_job_free(smelt_job* job);

SMELT_API void smelt_job_set_progress(smelt_job* job, smelt_progress progress, void* user);

/* Takes the job off the disk. It then sees only these relative paths, and calls `read` for those that it needs. When
   the command has ended, `write` gets each file that it wrote. */
SMELT_API smelt_status smelt_job_set_files(smelt_job* job, const char* const* paths, size_t count, smelt_read read,
                                           smelt_write write, void* user);

/* Returns when the command has ended. */
SMELT_API smelt_status smelt_job_run(smelt_job* job);

/* From any thread or callback: the job stops at its next step, and leaves no half-written file. */
SMELT_API void smelt_job_cancel(smelt_job* job);

/* What `--json` would have printed. It lasts until the job runs again or is freed. */
SMELT_API const char* smelt_job_report(const smelt_job* job);

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif

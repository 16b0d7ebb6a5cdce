/* Errors. A call that can fail returns NULL on success, and otherwise an error that the caller frees. */
#ifndef ETWPERF_ERROR_H
#define ETWPERF_ERROR_H

/* On Windows, define ETWPERF_STATIC when linking the static library. The CMake package does it for you. */
#if defined(ETWPERF_STATIC)
#define ETWPERF_API
#elif defined(_WIN32) && defined(ETWPERF_BUILDING)
#define ETWPERF_API __declspec(dllexport)
#elif defined(_WIN32)
#define ETWPERF_API __declspec(dllimport)
#elif defined(__GNUC__)
#define ETWPERF_API __attribute__((visibility("default")))
#else
#define ETWPERF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct etwperf_error etwperf_error;

/* Later releases may add codes. */
typedef enum etwperf_error_code {
    ETWPERF_ERROR_NONE = 0,    /* This is the code of NULL, which is success. */
    ETWPERF_ERROR_USAGE = 1,   /* The call or its options are wrong. */
    ETWPERF_ERROR_INPUT = 2,   /* The input is empty, foreign, or damaged beyond use. */
    ETWPERF_ERROR_NO_DATA = 3, /* The input lacks what the analysis needs. */
    ETWPERF_ERROR_SYSTEM = 4,  /* The operating system refused something. */
    ETWPERF_ERROR_NO_MEMORY = 5,
    ETWPERF_ERROR_NOT_FOUND = 6, /* There is no such file. */
    ETWPERF_ERROR_CANCELLED = 7  /* The caller asked for the work to stop. */
} etwperf_error_code;

ETWPERF_API etwperf_error_code etwperf_error_get_code(const etwperf_error *error);

/* UTF-8: what happened, where, and what to do next. Borrowed: valid until the error is freed. */
ETWPERF_API const char *etwperf_error_message(const etwperf_error *error);

/* Accepts NULL. */
ETWPERF_API void etwperf_error_free(etwperf_error *error);

#ifdef __cplusplus
}
#endif

#endif

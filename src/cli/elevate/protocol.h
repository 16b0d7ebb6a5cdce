/* What the elevated copy asks of its caller. A request is one of these bytes, and then its fields.
 *
 * Neither side can make the other do anything else. All that the copy does with its rights is on the command line that
 * the user consented to, and the caller starts no command but its own. */
#ifndef CLI_ELEVATE_PROTOCOL_H
#define CLI_ELEVATE_PROTOCOL_H

/* A text ends with a zero byte. In a reply, an error is its message, which is empty after a success. */
typedef enum {
    /* The reply has u8 is_terminal, u8 takes_escapes, u8 has_colour and u32 columns for standard output and for
     * standard error; the workload's program, or an empty text; and the workload's words. Those only label the result.
     */
    ASK_SURROUNDINGS = 1,
    ASK_WRITE,        /* u8 stream, and the bytes. The reply is an error. */
    ASK_INTERRUPTION, /* The reply is a u8. */
    ASK_LAUNCH,       /* The reply is an error, and the u32 pid. */
    ASK_RESUME,       /* The reply is an error. */
    ASK_WAIT,         /* u8 is_for_child, u64 microseconds. The reply is u8 has_exited, u32 status. */
    ASK_RELEASE,      /* u8 end_it */
    ASK_FAREWELL,     /* The command has run to its end. */
} link_request;

#endif

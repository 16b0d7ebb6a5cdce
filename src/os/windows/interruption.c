#include "os/windows/interruption.h"

#include "os/process.h"

static HANDLE event;
static volatile LONG state;

static SRWLOCK guard_lock = SRWLOCK_INIT;
static void (*guard)(void *context);
static void *guard_context;

HANDLE interruption_event(void) {
    return event;
}

BOOL WINAPI interruption_on_console_event(DWORD kind) {
    bool is_closing = kind != CTRL_C_EVENT && kind != CTRL_BREAK_EVENT;
    if (is_closing)
        InterlockedExchange(&state, OS_CLOSING);
    else
        InterlockedCompareExchange(&state, OS_INTERRUPTED, OS_NOT_INTERRUPTED);
    SetEvent(event);
    /* Windows ends the process as soon as this returns. Waiting here lets the main thread finish, until Windows times
     * out. */
    if (is_closing)
        Sleep(INFINITE);
    return TRUE;
}

void os_interruptions_catch(void) {
    if (event)
        return;
    event = CreateEventW(NULL, FALSE, FALSE, NULL);
    SetConsoleCtrlHandler(interruption_on_console_event, TRUE);
}

os_interruption os_interruption_state(void) {
    return (os_interruption)InterlockedCompareExchange(&state, 0, 0);
}

static void run_guard_and_unlock(void) {
    if (guard)
        guard(guard_context);
    guard = NULL;
    ReleaseSRWLockExclusive(&guard_lock);
}

/* Passes the event on, to the program's own handlers or to the default one, which ends the process. */
static BOOL WINAPI guard_on_console_event(DWORD kind) {
    (void)kind;
    if (!event) {
        AcquireSRWLockExclusive(&guard_lock);
        run_guard_and_unlock();
    }
    return FALSE;
}

/* In the DLL this runs as the process ends, perhaps after the lock's holder was ended. */
static void guard_on_exit(void) {
    if (TryAcquireSRWLockExclusive(&guard_lock))
        run_guard_and_unlock();
}

/* SetConsoleCtrlHandler waits for any handler that is running, and that of a closing console never returns. So ours is
 * never removed, and the DLL must then stay loaded. */
static void register_guard(void) {
    static volatile LONG is_registered;
    if (InterlockedExchange(&is_registered, TRUE))
        return;
    atexit(guard_on_exit);
    if (event)
        return; /* Interruptions are caught, and one may be under way. */
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (const wchar_t *)(const void *)&guard_lock, &module);
    SetConsoleCtrlHandler(guard_on_console_event, TRUE);
}

void os_exit_guard_set(void (*clean_up)(void *context), void *context) {
    AcquireSRWLockExclusive(&guard_lock);
    guard = clean_up;
    guard_context = context;
    ReleaseSRWLockExclusive(&guard_lock);
    if (clean_up)
        register_guard();
}

/* All of this is made up. The names are there to look familiar, and the figures say nothing of the real programs. */
#include "simulate/demo/scene.h"

const demo_module demo_modules[DEMO_MODULE_COUNT] = {
    [DEMO_KERNEL] = {"ntkrnlmp.pdb", "\\SystemRoot\\system32\\ntoskrnl.exe", 0xFFFFF80212400000},
    [DEMO_NTDLL] = {"ntdll.pdb", "\\Device\\HarddiskVolume3\\Windows\\System32\\ntdll.dll", 0x7FFB61A10000},
    [DEMO_CHROME] = {"chrome.pdb", "\\Device\\HarddiskVolume3\\Simulated\\chrome.dll", 0x7FFB0C200000},
    [DEMO_DWM] = {"dwmcore.pdb", "\\Device\\HarddiskVolume3\\Windows\\System32\\dwmcore.dll", 0x7FFB5D900000},
    [DEMO_TRAY] = {"traysync.pdb", "\\Device\\HarddiskVolume3\\Simulated\\traysync.exe", 0x7FF6A1B00000},
    [DEMO_ENCODER] = {"encoder.pdb", "\\Device\\HarddiskVolume3\\Simulated\\encoder.exe", 0x7FF7C4E00000},
};

// clang-format off
const demo_function demo_functions[DEMO_MAX_FUNCTIONS] = {
    {0, DEMO_NTDLL, "RtlUserThreadStart", 0, 0, 0},
    {1,   DEMO_CHROME, "base::MessagePumpDefault::Run", 0, 0, 0},
    {2,     DEMO_CHROME, "base::TaskAnnotator::RunTask", 110, 30, 20},
    {3,       DEMO_CHROME, "mojo::Connector::ReadMessage", 80, 40, 45},
    {3,       DEMO_CHROME, "views::View::Paint", 130, 20, 15},
    {3,       DEMO_CHROME, "downloads::QuerySyncState", 0, 0, 0},
    {3,       DEMO_CHROME, "cc::LayerTreeHostImpl::DrawLayers", 170, 12, 10},
    {3,       DEMO_CHROME, "gpu::CommandBufferService::Flush", 150, 15, 12},
    {3,       DEMO_CHROME, "blink::LocalFrameView::UpdateLifecycle", 0, 0, 0},
    {4,         DEMO_CHROME, "blink::StyleResolver::ResolveStyle", 95, 55, 30},
    {4,         DEMO_CHROME, "blink::LayoutBlock::Layout", 120, 25, 25},
    {3,       DEMO_CHROME, "v8::Function::Call", 210, 10, 5},
    {4,         DEMO_CHROME, "v8::internal::Heap::CollectGarbage", 0, 0, 0},
    {5,           DEMO_CHROME, "v8::internal::MarkingVisitor::Visit", 40, 35, 210},
    {1,   DEMO_DWM, "CComposition::Run", 0, 0, 0},
    {2,     DEMO_DWM, "CComposition::Render", 140, 15, 18},
    {1,   DEMO_TRAY, "poll_loop", 0, 0, 0},
    {2,     DEMO_TRAY, "check_for_changes", 60, 45, 70},
    {1,   DEMO_TRAY, "serve_requests", 0, 0, 0},
    {2,     DEMO_TRAY, "get_sync_state", 0, 0, 0},
    {3,       DEMO_TRAY, "hash_whole_file", 190, 3, 9},
    {1,   DEMO_ENCODER, "main", 0, 0, 0},
    {2,     DEMO_ENCODER, "read_frame", 160, 5, 40},
    {3,       DEMO_KERNEL, "KiPageFault", 0, 0, 0},
    {4,         DEMO_KERNEL, "MiResolveDemandZeroFault", 55, 15, 120},
    {1,   DEMO_ENCODER, "worker_loop", 0, 0, 0},
    {2,     DEMO_ENCODER, "encode_frame", 0, 0, 0},
    {3,       DEMO_ENCODER, "transform_block", 340, 2, 1},
    {3,       DEMO_ENCODER, "write_bits", 105, 140, 2},
    {3,       DEMO_ENCODER, "search_motion", 290, 6, 4},
    {4,         DEMO_ENCODER, "fetch_reference_block", 28, 8, 380},
    /* These four chains go on top of what a thread was running. */
    {0, DEMO_NTDLL, "NtWaitForSingleObject", 0, 0, 0},
    {1,   DEMO_KERNEL, "KeWaitForSingleObject", 0, 0, 0},
    {2,     DEMO_KERNEL, "KiSwapContext", 0, 0, 0},
    {0, DEMO_NTDLL, "NtSetEvent", 0, 0, 0},
    {1,   DEMO_KERNEL, "KeSetEvent", 0, 0, 0},
    {0, DEMO_NTDLL, "NtReadFile", 0, 0, 0},
    {1,   DEMO_KERNEL, "IofCallDriver", 0, 0, 0},
    {0, DEMO_KERNEL, "KiRetireDpcList", 0, 0, 0},
    {1,   DEMO_KERNEL, "KiTimerExpiration", 0, 0, 0},
    {1,   DEMO_KERNEL, "DisplayVSyncDpc", 0, 0, 0},
    {0, DEMO_KERNEL, "KiIdleLoop", 1, 10, 10},
    {0, DEMO_KERNEL, "ExpWorkerThread", 0, 0, 0},
    {1,   DEMO_KERNEL, "CcWriteBehind", 70, 20, 80},
};
// clang-format on

const demo_process demo_processes[DEMO_PROCESS_COUNT] = {
    {4, 0, "System", "", DEMO_KERNEL, 0, 0},
    {1180, 912, "dwm.exe", "dwm.exe", DEMO_DWM, 0, 0},
    {5200, 3400, "chrome.exe", "chrome.exe", DEMO_CHROME, 0, 0},
    {5316, 5200, "chrome.exe", "chrome.exe --type=gpu-process", DEMO_CHROME, 0, 0},
    {5488, 5200, "chrome.exe", "chrome.exe --type=renderer --lang=en-US", DEMO_CHROME, 0, 0},
    {6020, 3400, "traysync.exe", "traysync.exe /background", DEMO_TRAY, 0, 0},
    {7344, 3400, "encoder.exe", "encoder.exe holiday.y4m -o holiday.mp4", DEMO_ENCODER, 800, 3300},
};

#define MESSAGE_PUMP "base::MessagePumpDefault::Run"

/* The encoder begins with key frames, which need no search. */
#define ENCODER_WORKER(thread_id, thread_name) \
    { \
        7344, thread_id, thread_name, "worker_loop", \
            .burst_us = 8000, .work = {"transform_block", "transform_block", "write_bits"}, .phase_ms = 1800, \
            .later_burst_us = 9000, .later_work = { \
                "fetch_reference_block", \
                "fetch_reference_block", \
                "search_motion", \
                "write_bits" \
            } \
    }

const demo_thread demo_threads[DEMO_THREAD_COUNT] = {
    {4, 96, NULL, "ExpWorkerThread", .period_us = 125000, .burst_us = 900, .work = {"CcWriteBehind"}},
    {1180, 1244, "DWM Compositor Thread", "CComposition::Run", .period_us = 16667, .on_vsync = true, .burst_us = 900,
     .wakes = {5496}, .work = {"CComposition::Render"}},
    {5200, 5204, "CrBrowserMain", MESSAGE_PUMP, .period_us = 46875, .burst_us = 2400, .wakes = {5212},
     .work = {"views::View::Paint", "base::TaskAnnotator::RunTask"}, .hang_ms = 300, .hangs_on = 6028,
     .hangs_in = "downloads::QuerySyncState"},
    {5200, 5212, "Chrome_IOThread", MESSAGE_PUMP, .burst_us = 500, .work = {"mojo::Connector::ReadMessage"}},
    {5316, 5320, "CrGpuMain", MESSAGE_PUMP, .burst_us = 1300, .work = {"gpu::CommandBufferService::Flush"}},
    {5488, 5496, "Compositor", MESSAGE_PUMP, .burst_us = 700, .wakes = {5492, 5320},
     .work = {"cc::LayerTreeHostImpl::DrawLayers"}},
    {5488, 5492, "CrRendererMain", MESSAGE_PUMP, .burst_us = 4500, .wakes = {5212},
     .work = {"blink::StyleResolver::ResolveStyle", "blink::LayoutBlock::Layout", "v8::Function::Call"},
     .phase_ms = 3000, .later_burst_us = 10000,
     .later_work = {"v8::internal::MarkingVisitor::Visit", "v8::internal::MarkingVisitor::Visit",
                    "v8::Function::Call"}},
    {6020, 6024, "Poller", "poll_loop", .period_us = 3906, .burst_us = 150, .work = {"check_for_changes"}},
    {6020, 6028, "Requests", "serve_requests", .burst_us = 380000, .wakes = {5204}, .work = {"hash_whole_file"},
     .reads = "\\Device\\HarddiskVolume3\\Simulated\\holiday.y4m"},
    {7344, 7348, "main", "main", .period_us = 11719, .burst_us = 1400, .wakes = {7352, 7356},
     .work = {"read_frame", "MiResolveDemandZeroFault"}},
    ENCODER_WORKER(7352, "worker 1"),
    ENCODER_WORKER(7356, "worker 2"),
};

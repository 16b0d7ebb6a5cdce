/* The .NET runtime's events. builtin_events.h explains the layouts.
 *
 * Events, fields and values have the names that the runtime's manifest gives them, and a number is in hex if it is
 * there, so that a trace reads the same with a schema and without one. */
#include "events/describe/builtin_events.h"
#include "events/providers.h"

#define GC "GarbageCollection/"
#define GC_REASON \
    "{AllocSmall,Induced,LowMemory,Empty,AllocLarge,OutOfSpaceSmallObjectHeap,OutOfSpaceLargeObjectHeap," \
    "InducedNoForce,Stress,InducedLowMemory}"
#define SUSPEND_REASON \
    "{SuspendOther,SuspendForGC,SuspendForAppDomainShutdown,SuspendForCodePitching,SuspendForShutdown," \
    "SuspendForDebugger,SuspendForGCPrep,SuspendForDebuggerSweep}"
#define ROOT_KIND "{Stack,Finalizer,Handle,Older,SizedRef,Overflow,DependentHandle,NewFQ,Steal,BGC}"
#define ALLOCATION_KIND "AllocationKind:u32{Small,Large,Pinned}"
#define CONTENTION_FLAGS "ContentionFlags:u8{Managed,Native}"
#define BULK "Index:u32 Count:u32 ClrInstanceID:u16 Values:struct[Count] "

static const char method[] =
    "MethodID:hex64 ModuleID:hex64 MethodStartAddress:hex64 MethodSize:hex32 MethodToken:hex32 MethodFlags:hex32 "
    "MethodNamespace:wstr MethodName:wstr MethodSignature:wstr ClrInstanceID:u16@1 ReJITID:hex64@2";

static const char module[] =
    "ModuleID:hex64 AssemblyID:hex64 ModuleFlags:hex32 Reserved1:u32 ModuleILPath:wstr ModuleNativePath:wstr "
    "ClrInstanceID:u16@1 ManagedPdbSignature:guid@2 ManagedPdbAge:u32@2 ManagedPdbBuildPath:wstr@2 "
    "NativePdbSignature:guid@2 NativePdbAge:u32@2 NativePdbBuildPath:wstr@2";

static const char assembly[] =
    "AssemblyID:hex64 AppDomainID:hex64 BindingID:hex64@1 AssemblyFlags:u32{|DomainNeutral,Dynamic,Native,Collectible} "
    "FullyQualifiedAssemblyName:wstr ClrInstanceID:u16@1";

static const char instance[] = "ClrInstanceID:u16@1";
static const char marking[] = "HeapNum:u32 ClrInstanceID:u16";
static const char handler[] = "EntryEIP:hex64 MethodID:hex64 MethodName:wstr ClrInstanceID:u16";
static const char sampled_allocation[] =
    "Address:ptr TypeID:ptr ObjectCountForTypeSample:u32 TotalSizeForTypeSample:u64 ClrInstanceID:u16";

static const char heap_stats[] =
    "GenerationSize0:hex64 TotalPromotedSize0:hex64 GenerationSize1:hex64 TotalPromotedSize1:hex64 "
    "GenerationSize2:hex64 TotalPromotedSize2:hex64 GenerationSize3:hex64 TotalPromotedSize3:hex64 "
    "FinalizationPromotedSize:hex64 FinalizationPromotedCount:u64 PinnedObjectCount:u32 SinkBlockCount:u32 "
    "GCHandleCount:u32 ClrInstanceID:u16@1 GenerationSize4:hex64@2 TotalPromotedSize4:hex64@2";

static const char heap_history[] =
    "ClrInstanceID:u16 FreeListAllocated:ptr FreeListRejected:ptr EndOfSegAllocated:ptr CondemnedAllocated:ptr "
    "PinnedAllocated:ptr PinnedAllocatedAdvance:ptr RunningFreeListEfficiency:u32 CondemnReasons0:u32 "
    "CondemnReasons1:u32 CompactMechanisms:u32 ExpandMechanisms:u32 HeapIndex:u32 ExtraGen0Commit:ptr Count:u32 "
    "Values:struct[Count] SizeBefore:ptr FreeListBefore:ptr FreeObjBefore:ptr SizeAfter:ptr FreeListAfter:ptr "
    "FreeObjAfter:ptr In:ptr PinnedSurv:ptr NonePinnedSurv:ptr NewAllocation:ptr end";

static const char global_history[] =
    "FinalYoungestDesired:hex64 NumHeaps:i32 CondemnedGeneration:u32 Gen0ReductionCount:u32 Reason:u32 "
    "GlobalMechanisms:u32 ClrInstanceID:u16@1 PauseMode:u32@2 MemoryPressure:u32@2 CondemnReasons0:u32@3 "
    "CondemnReasons1:u32@3 Count:u32@4 Values:struct[Count]@4 Time:u32@4 end";

const builtin_event builtin_dotnet_runtime_events[] = {
    {1, GC "Start",
     "Count:u32 Depth:u32@1 Reason:u32" GC_REASON " Type:u32{NonConcurrentGC,BackgroundGC,ForegroundGC}@1 "
     "ClrInstanceID:u16@1 ClientSequenceNumber:u64@2"},
    {2, GC "Stop", "Count:u32 Depth:u16@0-0 Depth:u32@1 ClrInstanceID:u16@1"},
    {3, GC "GCRestartEEEnd", instance},
    {4, GC "GCHeapStats", heap_stats},
    {5, GC "GCCreateSegment",
     "Address:hex64 Size:hex64 Type:u32{SmallObjectHeap,LargeObjectHeap,ReadOnlyHeap,PinnedObjectHeap} "
     "ClrInstanceID:u16@1"},
    {6, GC "GCFreeSegment", "Address:hex64 ClrInstanceID:u16@1"},
    {7, GC "GCRestartEEBegin", instance},
    {8, GC "GCSuspendEEEnd", instance},
    {9, GC "GCSuspendEEBegin",
     "Reason:u16" SUSPEND_REASON "@0-0 Reason:u32" SUSPEND_REASON "@1 Count:u32@1 ClrInstanceID:u16@1"},
    {10, GC "GCAllocationTick",
     "AllocationAmount:hex32 " ALLOCATION_KIND " ClrInstanceID:u16@1 AllocationAmount64:hex64@2 TypeID:ptr@2 "
     "TypeName:wstr@2 HeapIndex:u32@2 Address:ptr@3 ObjectSize:hex64@4"},
    {11, GC "GCCreateConcurrentThread", instance},
    {12, GC "GCTerminateConcurrentThread", instance},
    {13, GC "GCFinalizersEnd", "Count:u32 ClrInstanceID:u16@1"},
    {14, GC "GCFinalizersBegin", instance},
    {15, "Type/BulkType",
     "Count:u32 ClrInstanceID:u16 Values:struct[Count] TypeID:hex64 ModuleID:hex64 TypeNameID:u32 "
     "Flags:u32{|Delegate,Finalizable,ExternallyImplementedCOMObject,Array} CorElementType:u8 Name:wstr "
     "TypeParameterCount:u32 TypeParameters:hex64[TypeParameterCount] end"},
    {16, GC "GCBulkRootEdge",
     BULK "RootedNodeAddress:ptr GCRootKind:u8" ROOT_KIND
          " GCRootFlag:u32{|Pinning,WeakRef,Interior,RefCounted} GCRootID:ptr end"},
    {17, GC "GCBulkRootConditionalWeakTableElementEdge", BULK "GCKeyNodeID:ptr GCValueNodeID:ptr GCRootID:ptr end"},
    {18, GC "GCBulkNode", BULK "Address:ptr Size:u64 TypeID:u64 EdgeCount:u64 end"},
    {19, GC "GCBulkEdge", BULK "Value:ptr ReferencingFieldID:u32 end"},
    {20, GC "GCSampledObjectAllocation", sampled_allocation},
    {21, GC "GCBulkSurvivingObjectRanges", BULK "RangeBase:ptr RangeLength:u64 end"},
    {22, GC "GCBulkMovedObjectRanges", BULK "OldRangeBase:ptr NewRangeBase:ptr RangeLength:u64 end"},
    {23, GC "GCGenerationRange",
     "Generation:u8 RangeStart:ptr RangeUsedLength:u64 RangeReservedLength:u64 ClrInstanceID:u16"},
    {25, GC "GCMarkStackRoots", marking},
    {26, GC "GCMarkFinalizeQueueRoots", marking},
    {27, GC "GCMarkHandles", marking},
    {28, GC "GCMarkOlderGenerationRoots", marking},
    {29, GC "FinalizeObject", "TypeID:ptr ObjectID:ptr ClrInstanceID:u16"},
    {30, GC "SetGCHandle",
     "HandleID:ptr ObjectID:ptr Kind:u32{WeakShort,WeakLong,Strong,Pinned,Variable,RefCounted,Dependent,AsyncPinned,"
     "SizedRef} Generation:u32 AppDomainID:hex64 ClrInstanceID:u16"},
    {31, GC "DestroyGCHandle", "HandleID:ptr ClrInstanceID:u16"},
    {32, GC "GCSampledObjectAllocation", sampled_allocation},
    {33, GC "PinObjectAtGCTime", "HandleID:ptr ObjectID:ptr ObjectSize:u64 TypeName:wstr ClrInstanceID:u16"},
    {35, GC "Triggered", "Reason:u32" GC_REASON " ClrInstanceID:u16"},
    {36, GC "GCBulkRootCCW",
     "Count:u32 ClrInstanceID:u16 Values:struct[Count] GCRootID:hex64 ObjectID:hex64 TypeID:hex64 IUnknown:hex64 "
     "RefCount:u32 PeggedRefCount:u32 Flags:u32{|Strong,Pegged} end"},
    {37, GC "GCBulkRCW",
     "Count:u32 ClrInstanceID:u16 Values:struct[Count] ObjectID:hex64 TypeID:hex64 IUnknown:hex64 VTable:hex64 "
     "RefCount:u32 Flags:u32 end"},
    {38, GC "GCBulkRootStaticVar",
     "Count:u32 AppDomainID:hex64 ClrInstanceID:u16 Values:struct[Count] GCRootID:hex64 ObjectID:hex64 TypeID:hex64 "
     "Flags:u32{|ThreadLocal} FieldName:wstr end"},
    {39, GC "GCDynamicEvent", "Name:wstr DataSize:u32 Data:bin(DataSize) ClrInstanceID:u16"},
    {80, "Exception/Start",
     "ExceptionType:wstr@1 ExceptionMessage:wstr@1 ExceptionEIP:ptr@1 ExceptionHRESULT:hex32@1 "
     "ExceptionFlags:u16{|HasInnerException,Nested,ReThrown,CorruptedState,CLSCompliant}@1 ClrInstanceID:u16@1"},
    {81, "Contention/Start",
     CONTENTION_FLAGS "@1 ClrInstanceID:u16@1 LockID:ptr@2 AssociatedObjectID:ptr@2 LockOwnerThreadID:u64@2"},
    {DOTNET_STACK_ID, "CLRStack/CLRStackWalk",
     "ClrInstanceID:u16 Reserved1:u8 Reserved2:u8 FrameCount:u32 Stack:ptr[FrameCount]"},
    {90, "Contention/LockCreated", "LockID:ptr AssociatedObjectID:ptr ClrInstanceID:u16"},
    {91, "Contention/Stop", CONTENTION_FLAGS " ClrInstanceID:u16 DurationNs:f64@1"},
    {143, "CLRMethod/MethodLoadVerbose", method},
    {144, "CLRMethod/MethodUnloadVerbose", method},
    {152, "CLRLoader/ModuleLoad", module},
    {153, "CLRLoader/ModuleUnload", module},
    {154, "CLRLoader/AssemblyLoad", assembly},
    {155, "CLRLoader/AssemblyUnload", assembly},
    {200, GC "IncreaseMemoryPressure", "BytesAllocated:u64 ClrInstanceID:u16"},
    {201, GC "DecreaseMemoryPressure", "BytesFreed:u64 ClrInstanceID:u16"},
    {202, GC "GCMarkWithType", "HeapNum:u32 ClrInstanceID:u16 Type:u32" ROOT_KIND " Bytes:u64"},
    {203, GC "GCJoin", "Heap:u32 JoinTime:u32 JoinType:u32 ClrInstanceID:u16@1 JoinID:u32@2"},
    {204, GC "GCPerHeapHistory", heap_history},
    {205, GC "GCGlobalHeapHistory", global_history},
    /* Its structs are padded in a 64-bit process, which the manifest does not say. They stay in hex. */
    {208, GC "GCLOHCompact", "ClrInstanceID:u16 Count:u16"},
    {209, GC "GCFitBucketInfo",
     "ClrInstanceID:u16 BucketKind:u16 TotalSize:u64 Count:u16 Values:struct[Count] Index:u32 Count:u32 Size:ptr end"},
    {250, "ExceptionCatch/Start", handler},
    {251, "ExceptionCatch/Stop", ""},
    {252, "ExceptionFinally/Start", handler},
    {253, "ExceptionFinally/Stop", ""},
    {254, "ExceptionFilter/Start", handler},
    {255, "ExceptionFilter/Stop", ""},
    {256, "Exception/Stop", ""},
    {301, "WaitHandleWait/Start", "WaitSource:u8{Unknown,MonitorWait} AssociatedObjectID:ptr ClrInstanceID:u16"},
    {302, "WaitHandleWait/Stop", "ClrInstanceID:u16"},
    {303, "AllocationSampling",
     ALLOCATION_KIND " ClrInstanceID:u16 TypeID:ptr TypeName:wstr Address:ptr ObjectSize:hex64 "
                     "SampledByteOffset:hex64"},
    {0},
};

const builtin_event builtin_dotnet_rundown_events[] = {
    {143, "CLRMethodRundown/MethodDCStartVerbose", method},
    {144, "CLRMethodRundown/MethodDCEndVerbose", method},
    {153, "CLRLoaderRundown/ModuleDCStart", module},
    {154, "CLRLoaderRundown/ModuleDCEnd", module},
    {155, "CLRLoaderRundown/AssemblyDCStart", assembly},
    {156, "CLRLoaderRundown/AssemblyDCEnd", assembly},
    {0},
};

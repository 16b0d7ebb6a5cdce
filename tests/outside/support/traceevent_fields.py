"""Which of TraceEvent's properties answers to each of dump's fields.

Each class of TraceEvent, short of "TraceData", has a list of OURS=THEIRS. A field that is not listed has the same name
in both, but for case and underscores. THEIRS is - if TraceEvent does not show the field. It is pid or tid for the ids
in the header, which TraceEvent fills from the payload. After it may come :RULE, one of those in
tests/outside/traceevent, then @A-B for the versions that TraceEvent reads rightly, and /8 if it does so only with
pointers of 8 bytes. A list may begin with @A-B for the whole event."""

IDS = "pid=pid tid=tid"
PDB = "base=ImageBase pid=pid guid=GuidSig pdb_name=PdbFileName"
DISK = "disk=DiskNumber irp_flags=IrpFlags:but_priority response_time_s=ElapsedTimeMSec:ms tid=-"
FILE = "irp=IrpPtr tid=tid:low_32_bits"
ENDS = "pid=pid destination=daddr source=saddr destination_port=dport source_port=sport"
SEND = f"{ENDS} start_clock_ticks=startime end_clock_ticks=endtime sequence=seqnum@2-9 connection=connid@2-9"
OPENING = (
    f"{ENDS} sack_option=sackopt timestamp_option=tsopt window_scale_option=wsopt receive_window=rcvwin "
    "receive_window_scale=rcvwinscale send_window_scale=sndwinscale sequence=seqnum@2-9 connection=connid@2-9"
)

FIELDS = {
    "EventTraceHeader": "os_major=- os_minor=- os_build=ProviderVersion cpus=NumberOfProcessors end_utc=EndTime "
    "clock_tick_100ns=TimerResolution max_file_mb=MaxFileSize mode=LogFileMode cpu_mhz=CPUSpeed time_zone_bias_min=- "
    "boot_utc=BootTime qpc_frequency=PerfFreq start_utc=StartTime clock=- file_name=LogFileName",
    "HeaderExtension": "masks=- kernel_version=KernelEventVersion",
    "Process": "object=UniqueProcessKey@2-9 pid=pid parent_pid=ParentID page_directory=DirectoryTableBase user=- "
    "image_name=KernelImageFileName package=PackageFullName exit_utc=-",
    "ProcessCtr": "pid=pid page_faults=MemoryCount handles=HandleCount peak_working_set=PeakWorkingSetSize "
    "peak_paged_pool=QuotaPeakPagedPoolUsage peak_nonpaged_pool=QuotaPeakNonPagedPoolUsage working_set=WorkingSetSize "
    "paged_pool=QuotaPagedPoolUsage nonpaged_pool=QuotaNonPagedPoolUsage private_size=PrivatePageCount",
    "Thread": f"{IDS} kernel_start_address=StartAddr affinity=StartAddr start_address=Win32StartAddr teb=TebBase "
    "service_tag=SubProcessTag flags=ThreadFlags name=ThreadName",
    "ThreadSetName": f"{IDS} name=ThreadName",
    "ImageLoad": "base=ImageBase size=ImageSize pid=pid checksum=ImageChecksum timestamp=TimeDateStamp "
    "preferred_base=DefaultBase path=FileName@1-9 signature_level=- signature_type=-",
    "CSwitch": "new_tid=NewThreadID old_tid=OldThreadID new_priority=NewThreadPriority old_priority=OldThreadPriority "
    "previous_cstate=NewThreadQuantum priority_decrement=OldThreadQuantum "
    "old_wait_reason=OldThreadWaitReason:wait_reason "
    "flags=OldThreadWaitMode old_state=OldThreadState:state old_ideal_cpu=OldThreadWaitIdealProcessor "
    "new_wait_ticks=NewThreadWaitTime old_remaining_quantum=-",
    "DispatcherReadyThread": "tid=AwakenedThreadID",
    "SampledProfile": "ip=InstructionPointer tid=tid flags=ExecutingDPC:lowest_bit",
    "PMCCounterProf": "ip=InstructionPointer tid=tid source=ProfileSource",
    "SampledProfileInterval": "source=SampleSource interval=NewInterval source_name=-",
    "DPC": "entry_time_s=ElapsedTimeMSec:ms_ago",
    "ISR": "entry_time_s=ElapsedTimeMSec:ms_ago claimed=ReturnValue",
    "SysCallEnter": "routine=SysCallAddress",
    "SysCallExit": "status=SysCallNtStatus",
    "String": "text=Value",
    "StackWalkStack": f"{IDS} event_time_s=EventTimeStampRelativeMSec:ms frames=InstructionPointer",
    "StackWalkRef": f"{IDS} event_time_s=EventTimeStampRelativeMSec:ms key=StackKey",
    "StackWalkDef": "key=StackKey frames=InstructionPointer",
    "SystemConfigCPU": "cpus=NumberOfProcessors memory_mb=MemSize domain=DomainName "
    "hyperthreading_mask=HyperThreadingFlag highest_user_address=- architecture=- family=- revision=- memory_speed=-",
    # What merging adds.
    "ImageID": "base=ImageBase size=ImageSize pid=pid timestamp=TimeDateStamp original_name=OriginalFileName",
    "DbgIDRSDS": PDB,
    "DbgIDILRSDS": PDB,
    "DbgDeterm": "base=ImageBase pid=pid",
    "DbgPPDB": "base=ImageBase pid=pid timestamp=TimeDateStamp major=MajorVersion:low_8_bits "
    "minor=MinorVersion:low_8_bits",
    "FileVersion": "size=ImageSize timestamp=TimeDateStamp original_name=OrigFileName description=FileDescription "
    "binary_version=BinFileVersion language=VerLanguage product=ProductName company=CompanyName",
    "BuildInfo": "install_utc=InstallDate build=BuildLab product=ProductName",
    "SystemPaths": "system_folder=SystemDirectory windows_folder=SystemWindowsDirectory",
    "VolumeMapping": "nt_prefix=NtPath dos_prefix=DosPath",
    # Disks and files.
    "DiskIO": f"@2-9 {DISK} size=TransferSize offset=ByteOffset",
    "DiskIOFlushBuffers": DISK,
    "DiskIOInit": "tid=-",
    "DriverMajorFunctionCall": "@2-9 routine=RoutineAddr file_object=FileKey match_id=UniqMatchID",
    "DriverMajorFunctionReturn": "@2-9 match_id=UniqMatchID",
    "DriverCompletionRoutine": "irp=IrpPtr match_id=UniqMatchID",
    "DriverCompleteRequest": "routine=RoutineAddr match_id=UniqMatchID",
    "DriverCompleteRequestReturn": "match_id=UniqMatchID",
    "FileIOName": "path=FileName",
    "MapFile": "base=ViewBase size=ViewSize offset=ByteOffset pid=pid",
    "FileIOCreate": f"{FILE} options=CreateOptions:low_24_bits attributes=FileAttributes path=FileName",
    "FileIOSimpleOp": FILE,
    "FileIOReadWrite": f"{FILE} size=IoSize irp_flags=IoFlags extra_flags=-",
    "FileIOInfo": FILE,
    "FileIODirEnum": f"{FILE} size=Length pattern=FileName",
    "FileIOOpEnd": "irp=IrpPtr status=NtStatus",
    # Memory and the registry.
    "MemoryPageFault": "address=VirtualAddress ip=ProgramCounter",
    "MemoryHardFault": "start_time_s=ElapsedTimeMSec:ms_ago offset=ReadOffset address=VirtualAddress tid=tid "
    "size=ByteCount",
    "VirtualAlloc": "base=BaseAddr size=Length pid=- flags=Flags:memory_flags committed_size=-",
    "MemoryHeapRangeCreate": "heap=HeapHandle size=FirstRangeSize flags=HeapRangeCreateFlags",
    "MemoryHeapRangeDestroy": "heap=HeapHandle",
    "MemoryHeapRangeRundown": "heap=HeapHandle flags=HeapRangeFlags pid=pid count=HRRangeCount ranges=- tag=-",
    "MemoryHeapRange": "heap=HeapHandle base=HeapRangeAddress size=HeapRangeSize",
    "MemoryImageLoadBacked": "device_characteristics=DeviceChar file_characteristics=FileChar flags=LoadFlags",
    # TraceEvent gives 0 for every status and index.
    "Registry": "@2-9 status=- index=- start_time_s=ElapsedTimeMSec:ms_ago key=KeyHandle name=KeyName:or_value_name",
    # The network. TraceEvent keeps one order of the last two fields for all versions; Windows' own classes do not.
    "TcpIp": f"{ENDS} sequence=seqnum@1-1 connection=-",
    "TcpIpV6": f"@1-9 {ENDS} sequence=seqnum@1-1 connection=connid@1-1",
    "TcpIpSend": f"@1-9 {SEND}",
    "TcpIpV6Send": f"@1-9 {SEND}",
    "TcpIpConnect": f"@1-9 {OPENING}",
    "TcpIpV6Connect": f"@1-9 {OPENING}",
    "TcpIpFail": "protocol=Proto",
    "UdpIpFail": "@2-9 protocol=Proto",
    "UdpIp": f"{ENDS} destination_size=dsize sequence=- connection=-",
    "UpdIpV6": f"@2-9 {ENDS} sequence=seqnum connection=connid",
    # .NET's fields have the manifest's names in both, but for these.
    "ClrStackWalk": "Reserved1=- Reserved2=- Stack=InstructionPointer",
    "ModuleLoadUnload": "Reserved1=-",
    "DomainModuleLoadUnload": "Reserved1=-",
    "MethodILToNativeMap": "ILOffsets=- NativeOffsets=-",
    "GCMarkWithType": "Bytes=Promoted",
    "GCStart": "Reason=Reason@1-9",
    "GCBulkType": "Values=Values/8",
    "GCBulkNode": "Values=Values/8",
    "GCBulkRCW": "Values=Values/8",
    "GCBulkRootCCW": "Values=Values/8",
    "GCJoin": "JoinID=GCID",
    "GCGlobalHeapHistory": "Values=Times:only_member",
    "GCPerHeapHistory": "@3-9 CompactMechanisms=- ExpandMechanisms=- Values=-",
    "ContentionStart": "LockID=LockID/8 AssociatedObjectID=AssociatedObjectID/8 LockOwnerThreadID=LockOwnerThreadID/8",
    "ContentionLockCreated": "LockID=LockID/8 AssociatedObjectID=AssociatedObjectID/8 ClrInstanceID=ClrInstanceID/8",
    "MethodLoadUnloadVerbose": "MethodFlags=MethodFlags:but_tier",
    # .NET Framework logs this reason in bytes, as its schema says. TraceEvent takes it for UTF-16.
    "MethodJitTailCallFailed": "FailReason=- ClrInstanceID=-",
    # TraceEvent hides the length of an array, and shows a socket address in hex.
    "DynamicTraceEventData": "AddressLength=- Address=- NumRects=-",
    # The old parser of TraceLogging knows no characters and no SYSTEMTIME.
    "TraceLogging": "char_type=- system_time_type=-",
    "GCFitBucketInfo": "Values=Buckets",
    "MethodLoadUnloadJS": "",
    "SourceLoadUnload": "",
    "DynamicManifestTraceEventData": "major=MajorVersion minor=MinorVersion chunks=TotalChunks chunk=ChunkNumber xml=-",
}

# Only the real traces have these.
NEVER_WRITTEN = {
    "BuildInfo", "DbgDeterm", "DbgIDILRSDS", "DbgPPDB", "DomainModuleLoadUnload", "DynamicManifestTraceEventData",
    "FileVersion", "HeaderExtension", "MethodILToNativeMap", "MethodJitTailCallFailed", "ProcessCtr",
}

# TraceEvent's names for events, values and the members of structs, where they are not ours.
SYNONYMS = {
    "Header": "EventTrace",
    "End": "Stop",
    "DCEnd": "DCStop",
    "SampledProfile": "Sample",
    "MessageISR": "ISR",
    "KeyKernel": "StackKeyKernel",
    "KeyUser": "StackKeyUser",
    "MapFileDCEnd": "MapFileDCStop",
    "GuardPageFault": "GuardMemory",
    "HardPageFault": "HardMemory",
    "VirtualAlloc": "Alloc",
    "VirtualFree": "Free",
    "Value": "Target",
    "ReferencingFieldID": "ReferencingField",
    "Name": "TypeName",
    "TypeParameters": "TypeParameterID",
}

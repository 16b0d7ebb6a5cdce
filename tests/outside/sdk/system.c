/* What the Windows back end declares because mingw-w64's headers lack it. */
#include "os/windows/etw_host.c"
#include "os/windows/machine.c"
#include "os/windows/process.c"

#include "same.h"

SAME(EVENT_SET_TRAITS, EventProviderSetTraits);
SAME(JOB_GROUP_AFFINITIES, JobObjectGroupInformationEx);

#define OURS cpu_set_entry
#define THEIRS SYSTEM_CPU_SET_INFORMATION
SAME_FIELD(size, Size);
SAME_FIELD(type, Type);
SAME_FIELD(id, CpuSet.Id);
SAME_FIELD(group, CpuSet.Group);
SAME_FIELD(index_in_group, CpuSet.LogicalProcessorIndex);
SAME_FIELD(core, CpuSet.CoreIndex);
SAME_FIELD(last_level_cache, CpuSet.LastLevelCacheIndex);
SAME_FIELD(numa_node, CpuSet.NumaNodeIndex);
SAME_FIELD(efficiency_class, CpuSet.EfficiencyClass);
#undef OURS
#undef THEIRS

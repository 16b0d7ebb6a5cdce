/* `doctor --report`: what it takes to find out why recording fails on a machine, for its owner to pass on. It is built
 * from numbers and from texts of our own, so it holds no name of a user, computer, session, process or file. */
#ifndef MEASURE_DOCTOR_REPORT_H
#define MEASURE_DOCTOR_REPORT_H

#include "measure/doctor/doctor.h"
#include "record/plan/sources.h"

/* Returns a host that counts each of ETW's calls in the table `calls`, by what Windows answered. There is only one, and
 * it must not be used once `report` is gone. */
const os_host *report_watch_calls(result *report, const os_host *host);

/* Adds the machine, its sources, the counters' owners and the sessions, as they are now. */
void report_add_machine(result *report, const os_host *host);

/* Adds who holds the counters of each kind of core, while this self-test runs or with NULL before any. */
void report_add_owners(result *report, const char *test, const os_host *host, const source_list *sources);

/* Adds the header of a raw trace that a self-test made, and how many records of each shape it has. */
void report_add_trace(result *report, const char *test, const char *path, double measured_s, double stopping_s);

void report_add_findings(result *report, const findings *found);

#endif

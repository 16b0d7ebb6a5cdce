// The views follow the data, so a new analysis needs no change to the page.
import assert from "node:assert/strict";
import { edited, pageTest, panel, press, rowsOn, sampled } from "./support.js";

const tabsOn = (page) => page.locator("nav button").allTextContents();

const tableOf = (name, count) => ({
  name,
  title: "",
  leftOut: 0,
  columns: [{ name: "count", kind: "amount", key: false, decimals: 0, rough: [] }],
  rows: [[count]],
});

const profileOf = (name, type, weight) => ({
  name,
  types: [{ name: type, unit: "count" }],
  metrics: [],
  modules: ["app.exe"],
  files: [""],
  frames: [["acquire", 0, 0]],
  processes: ["app.exe (1)"],
  threads: [[0, "main (2)"]],
  nodes: { parent: [-1], frame: [0] },
  stacks: { thread: [0], node: [0], values: [[weight]] },
  thinned: 0,
  merged: 0,
});

const withNewAnalyses = edited(["report", sampled], (report) => {
  report.tables.push(tableOf("locks", 7), tableOf("locks_owners", 3), tableOf("faults", 1), tableOf("counters", 2));
  report.profiles.push(profileOf("locks", "waits", 7), profileOf("locks_owners", "holds", 3));
  report.profiles.push(profileOf("heap", "allocations", 5));
});

pageTest("a new analysis gets a view with its tables and flame graphs", withNewAnalyses, "", async (page) => {
  const tabs = ["Overview", "Timeline", "Counters", "Profile", "Events", "Locks", "Faults", "Heap", "Tables"];
  assert.deepEqual(await tabsOn(page), tabs);
  const totals = () => page.locator(".beside [role=status]", { hasText: "in all" }).allTextContents();

  await press(page.locator("nav"), "Locks");
  assert.deepEqual(await rowsOn(page, "locks"), [{ count: 7 }]);
  assert.deepEqual(await rowsOn(page, "locks_owners"), [{ count: 3 }]);
  assert.deepEqual(await totals(), ["7 in all", "3 in all"]);

  await press(page.locator("nav"), "Heap");
  await panel(page, "heap-functions").waitFor();
  assert.deepEqual(await totals(), ["5 in all"]);

  await press(page.locator("nav"), "Tables");
  await panel(page, "trace").waitFor();
  assert.equal(await panel(page, "locks").count(), 0);
});

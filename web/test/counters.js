// A trace with counters, and names that look like markup.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  assertNear,
  assertSameRows,
  counted,
  drag,
  folder,
  pageTest,
  panel,
  pointAt,
  press,
  rowsOn,
  tablesOf,
} from "./support.js";

const FILE = "<i>&lt;.etl";
const SLOW = "<b>slow&amp;.exe";
const SCRIPT = "</script><script>document.title='ran'</script>";
copyFileSync(counted, join(folder, FILE));
const report = ["report", join(folder, FILE)];
const column = (rows, name) => rows.map((row) => row[name]);

pageTest("the overview says what was lost, what matters and what is missing", report, "", async (page) => {
  assert.match(await page.locator(".facts").innerText(), /Duration\s+1\.00 s[^]*Lost\s+3 events/);
  assert.match(await page.locator(".warnings").innerText(), /events_lost/);
  const cards = await page.locator(".finding").allInnerTexts();
  assert.deepEqual(
    cards.map((text) => text.split("\n").slice(0, 3)),
    [
      ["Busiest process", "fast.exe (100)", "500 ms"],
      ["Worst IPC among the busy", `${SLOW} (200)`, "0.50"],
      ["Woken most", "fast.exe (100)", "100.0 /s"],
      ["Top waker", "[DPC]", "100.0 /s"],
    ],
  );
  assert.match(await page.locator(".missing").innerText(), /time samples\s+etwperf record/);
  const tabs = await page.locator("nav button").allInnerTexts();
  assert.deepEqual(tabs, ["Overview", "Timeline", "Counters", "Wakeups", "Waits", "Tables"]);

  await page.getByText("Worst IPC").click();
  await panel(page, "counters_by_cpu").waitFor();
  assert.deepEqual(column(await rowsOn(page, "counters"), "ipc"), [0.5, 1.8]);
});

pageTest("counters equal the JSON, down to threads", report, "view=counters&counters.counters.all=1", async (page) => {
  assertSameRows(await rowsOn(page, "counters"), tablesOf("counters", counted).counters);
  for (const name of ["2 rows under fast.exe", `1 row under ${SLOW}`]) await press(page, name);
  const threads = (await rowsOn(page, "counters")).filter((row) => row.tid);
  const json = tablesOf("counters", counted, "--by", "thread", "--sort", "tid").counters;
  assertSameRows(threads, json);
  assert.deepEqual(column(threads, "InstructionRetired"), [800000, 100000, 50000]);
});

pageTest("names stay text", report, "view=counters&counters.counters.open=0_1", async (page) => {
  const rows = await rowsOn(page, "counters");
  assert.deepEqual(column(rows, "thread"), ["", SCRIPT, '=1+1, "helper"', "", "<!-- crawler"]);
  assert.equal(await page.locator("h1").textContent(), FILE);
  assert.equal(await page.title(), `${FILE} - etwperf report`);
  assert.equal(await page.locator("b, i").count(), 0);
});

pageTest("the policy lets no other script run", report, "", async (page, takeProblems) => {
  assert.match(await page.locator("meta[http-equiv]").getAttribute("content"), /^default-src 'none';/);
  const ran = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "document.body.id = 'ran'" }));
    return document.body.id;
  });
  assert.equal(ran, "");
  assert.match(takeProblems().join(), /Content Security Policy/);
});

pageTest("a table sorts, filters and saves, and the URL keeps that", report, "view=counters", async (page) => {
  const table = panel(page, "counters");
  await table.getByRole("button", { name: "ipc" }).press("Enter");
  assert.deepEqual(column(await rowsOn(page, "counters"), "ipc"), [1.8, 0.5]);
  await page.keyboard.press("Enter");
  assert.deepEqual(column(await rowsOn(page, "counters"), "ipc"), [0.5, 1.8]);
  await table.getByRole("searchbox").fill("HELPER");
  await page.waitForURL(/HELPER/);
  await page.reload();
  assert.deepEqual(column(await rowsOn(page, "counters"), "tid"), ["", "108"]);
  assert.equal(await table.locator("[aria-sort=ascending]").textContent(), "ipc");

  const [download] = await Promise.all([page.waitForEvent("download"), press(table, "Save CSV")]);
  const [heading, ...lines] = readFileSync(await download.path(), "utf8")
    .trim()
    .split("\r\n");
  assert.match(heading, /^process,pid,role,tid,thread,class,cpu_time_s,/);
  assert.equal(lines.length, 1);
  assert.match(lines[0], /^fast\.exe,100,.*108,"'=1\+1, ""helper""",,0\.1,/);
});

pageTest("dragging recomputes the table", report, "view=timeline&timeline.kernel.table.all=1", async (page) => {
  assert.deepEqual(column(await rowsOn(page, "kernel-range"), "TotalCycles"), [500000, 100000]);
  await drag(page, page.locator(".chart").first(), 0.4, 0.8);
  const [, from, to] = /From (\S+) to (\S+) s/.exec(await panel(page, "kernel-range").locator("h2").textContent());
  assert.ok(Math.abs(from - 0.4) < 0.005 && Math.abs(to - 0.8) < 0.005, `${from} to ${to}`);
  const rows = await rowsOn(page, "kernel-range");
  const json = tablesOf("counters", counted, "--from", from, "--to", to).counters;
  assert.equal(rows.length, json.length);
  json.forEach((row, i) => {
    for (const name of ["cpu_time_s", "switches", "TotalCycles", "ipc"]) assertNear(rows[i][name], row[name], name);
  });

  await page.getByLabel("From").fill("0");
  await page.getByLabel("To", { exact: true }).fill("0.4");
  await page.keyboard.press("Tab");
  const early = await rowsOn(page, "kernel-range");
  assert.deepEqual(
    [column(early, "wakeups"), column(early, "ipc")],
    [
      [40, 0],
      [1.8, null],
    ],
  );
});

pageTest("zoom and cursor are shared by all charts", report, "view=timeline&timeline.range=0.6_0.8", async (page) => {
  const [first, last] = [page.locator(".chart").first(), page.locator(".chart").last()];
  const timeAt = async (chart, across) => parseFloat(await pointAt(page, chart, across));
  assert.ok(Math.abs((await timeAt(last, 0.25)) - 0.25) < 0.02);
  await press(page, "Zoom to range");
  assert.ok(Math.abs((await timeAt(last, 0.25)) - 0.65) < 0.005);
  assert.ok(Math.abs((await timeAt(first, 0.5)) - 0.7) < 0.005);
  const cursors = await Promise.all([first, last].map((chart) => chart.locator(".u-cursor-x").boundingBox()));
  assert.ok(Math.abs(cursors[0].x - cursors[1].x) <= 1);

  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await page.waitForURL(/timeline\.view=0\.62/);
  await first.locator(".u-over").dblclick();
  assert.ok(Math.abs((await timeAt(last, 0.25)) - 0.25) < 0.02);
});

pageTest("series can be switched, and seen by CPU", report, "view=timeline", async (page) => {
  const chart = page.locator(".chart").first();
  assert.match(await pointAt(page, chart, 0.7), /fast\.exe/);
  await press(page.getByRole("group", { name: "process" }), "fast.exe (100)");
  assert.doesNotMatch(await pointAt(page, chart, 0.7), /fast\.exe/);
  await press(page.getByRole("group", { name: "event" }), "TotalCycles");
  const titles = await page.locator("figcaption strong").allTextContents();
  assert.deepEqual(titles, ["cpu_time_s", "TotalCycles", "wakeups", "ipc"]);
  await page.getByLabel("By", { exact: true }).selectOption("cpu");
  assert.deepEqual(column(await rowsOn(page, "kernel-range"), "TotalCycles"), [500000, 100000]);
});

pageTest("wakeups equal the JSON, with both stacks", report, "view=wakeups&wakeups.wakeups.all=1", async (page) => {
  const json = tablesOf("wakeups", counted);
  assertSameRows(await rowsOn(page, "wakeups"), json.wakeups);
  await press(panel(page, "wakeups_wakers"), "All columns");
  assertSameRows(await rowsOn(page, "wakeups_wakers"), json.wakers);
  const status = page.locator(".beside [role=status]").first();
  assert.equal(await status.textContent(), "150 in all");
  await page.getByLabel("Source").selectOption("waker_no_dpc");
  assert.equal(await status.textContent(), "50 in all");
});

pageTest("every view fits a narrow window, in the dark too", report, "theme=dark", async (page) => {
  await page.setViewportSize({ width: 380, height: 700 });
  for (const tab of await page.locator("nav button").allInnerTexts()) {
    await press(page.locator("nav"), tab);
    await page.locator("nav [aria-current=page]", { hasText: tab }).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380, tab);
  }
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
});

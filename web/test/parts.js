// -o x.html on the other commands.
import assert from "node:assert/strict";
import { assertSameRows, counted, pageTest, panel, rowsOn, sampled, tablesOf } from "./support.js";

const byThread = ["counters", counted, "--by", "thread", "-p", "fast", "--metric", "cpi=1/ipc"];

pageTest(
  "counters gives its own table, and says what was selected",
  byThread,
  "counters.counters.all=1",
  async (page) => {
    assertSameRows(await rowsOn(page, "counters"), tablesOf(...byThread).counters);
    assert.equal(await page.locator("h1 small").textContent(), "--process fast");
    assert.match(await page.locator(".warnings").innerText(), /events_lost/);
  },
);

pageTest("info gives every table", ["info", counted], "", async (page) => {
  assertSameRows(await rowsOn(page, "trace"), tablesOf("info", counted).trace);
});

pageTest("profile gives a flame graph", ["profile", sampled], "", async (page) => {
  assert.equal(await page.locator(".beside [role=status]").first().textContent(), "800 in all");
});

pageTest("timeline gives charts", ["timeline", counted, "--by", "thread"], "", async (page) => {
  assert.deepEqual(
    (await rowsOn(page, "kernel-range")).map((row) => row.ipc),
    [2, 1, 0.5],
  );
  await page.locator(".chart canvas").first().waitFor();
});

pageTest("a sorted timeline does not repeat its charts", ["timeline", counted, "--sort", "value"], "", async (page) => {
  await panel(page, "totals").waitFor();
  assert.equal(await panel(page, "timeline").count(), 0);
});

const twice = ["compare", counted, counted];

pageTest("compare gives both sides", twice, "compare.compare.all=1", async (page) => {
  const { compare } = tablesOf(...twice);
  assertSameRows(await rowsOn(page, "compare"), compare);
  const same = await page.locator(".finding", { hasText: "same" }).locator(".figure").textContent();
  assert.equal(same, String(compare.length));
});

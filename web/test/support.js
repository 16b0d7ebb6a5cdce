// Making reports, opening them, and reading what they show.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { launchBrowser } from "./browser.js";

export const folder = mkdtempSync(join(tmpdir(), "report-"));

function run(program, words) {
  const env = { ...process.env, TMPDIR: folder, _NT_SYMBOL_PATH: folder };
  const options = { env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };
  return execFileSync(join(process.env.ETWPERF_BIN, program), words, options);
}

/** tests/tools/report_traces.c says what they hold. */
export const [counted, sampled, windowsperf] = run("tool_report_traces", []).split("\n");

export const tablesOf = (...words) => JSON.parse(run("etwperf", [...words, "--format", "json"])).tables;

const written = new Map();

/** Stands for a command's words in pageTest(), and gives its page with data that `edit` has changed. */
export const edited = (words, edit) => () => {
  const html = readFileSync(new URL(pageUrl(words)), "utf8").replace(/(?<=id="report-data"[^>]*>)[^<]*/, (packed) => {
    const report = JSON.parse(gunzipSync(Buffer.from(packed, "base64")));
    edit(report);
    return gzipSync(JSON.stringify(report)).toString("base64");
  });
  const path = join(folder, "edited.html");
  writeFileSync(path, html);
  return pathToFileURL(path).href;
};

function pageUrl(words) {
  if (typeof words === "function") return words();
  const key = words.join("\n");
  if (!written.has(key)) {
    written.set(key, join(folder, `${written.size}.html`));
    run("etwperf", [...words, "-o", written.get(key)]);
  }
  return pathToFileURL(written.get(key)).href;
}

const browser = await launchBrowser();
const context = await browser.newContext({ viewport: { width: 1280, height: 1000 } });
const page = await context.newPage();
let problems = [];
page.on("console", (message) => problems.push(`console: ${message.text()}`));
page.on("pageerror", (error) => problems.push(`error: ${error.stack}`));
page.on("request", (request) => request.isNavigationRequest() || problems.push(`request: ${request.url()}`));

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

let loads = 0;

/** Runs `body` on the page that the command writes. Any console message or request fails it. */
export function pageTest(name, words, fragment, body) {
  test(name, async () => {
    problems = [];
    await page.setViewportSize({ width: 1280, height: 1000 });
    // With the same address up to the fragment, the page would not load anew.
    await page.goto(`${pageUrl(words)}?${loads++}#${fragment}`);
    await page.locator("main > *").first().waitFor();
    await body(page, () => problems.splice(0));
    assert.deepEqual(problems, []);
  });
}

export const panel = (page, name) => page.locator(`[data-table="${name}"]`);

export const press = (where, name) => where.getByRole("button", { name, exact: true }).click();

/** A table's rows as objects. A figure's exact value is in its title, and must be what its text rounds. */
export async function rowsOn(page, name) {
  const [heading, ...rows] = await panel(page, name).evaluate((element) =>
    [...element.querySelectorAll("tr")].map((row) => [...row.cells].map((cell) => [cell.textContent, cell.title])),
  );
  const valueOf = ([text, title]) => {
    if (!title) return text;
    if (title === "Not measured") return null;
    const shown = /^~?([\d,]+(?:\.(\d+))?)$/.exec(text);
    if (shown) {
      const error = Math.abs(Number(shown[1].replaceAll(",", "")) - Number(title));
      assert.ok(error <= 0.51 / 10 ** (shown[2]?.length ?? 0), `${title} is shown as ${text}`);
    }
    return Number(title);
  };
  return rows.map((row) => Object.fromEntries(row.map((cell, i) => [heading[i][0], valueOf(cell)])));
}

export function assertNear(got, wanted, what) {
  if (typeof got !== "number" || typeof wanted !== "number") assert.equal(got, wanted, what);
  else assert.ok(Math.abs(got - wanted) <= 1e-9 * Math.abs(wanted), `${what} is ${got}, not ${wanted}`);
}

/** The page has every column of the JSON, with the same values in the same order of rows. */
export function assertSameRows(shown, json) {
  assert.ok(json.length > 0);
  assert.equal(shown.length, json.length);
  json.forEach((row, i) => {
    for (const [name, value] of Object.entries(row)) {
      const text = typeof value === "boolean" ? (value ? "yes" : "no") : String(value ?? "");
      assert.equal(shown[i][name], typeof shown[i][name] === "string" ? text : value, `${name} of row ${i}`);
    }
  });
}

/** Drags across a chart between two shares of its width. */
export async function drag(page, chart, from, to) {
  const box = await chart.locator(".u-over").boundingBox();
  const y = box.y + box.height / 2;
  await page.mouse.move(box.x + box.width * from, y);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width * to, y, { steps: 2 });
  await page.mouse.up();
}

/** Rests the pointer in a chart, and returns the tooltip's text. */
export async function pointAt(page, chart, across, down = 0.5) {
  const area = chart.locator(".u-over");
  const { width, height } = await area.boundingBox();
  await area.hover({ position: { x: width * across, y: height * down } });
  return page.getByRole("tooltip").textContent();
}

/** The red, green, blue and alpha of a canvas at a point of the window. */
export function colorAt(canvas, x, y) {
  const read = (element, point) => {
    const { left, top } = element.getBoundingClientRect();
    const copy = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d");
    copy.drawImage(element, Math.round(left - point.x), Math.round(top - point.y));
    return [...copy.getImageData(0, 0, 1, 1).data];
  };
  return canvas.evaluate(read, { x, y });
}

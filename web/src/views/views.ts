// Which views a report has, and what goes in each.
import { note } from "../base/controls";
import { type Child, h } from "../base/dom";
import { counted } from "../base/format";
import type { State } from "../base/state";
import { FlameView } from "../flame/flame-view";
import { topicOf } from "../flame/sources";
import type { Profile, Report, Table } from "../report";
import { cellElement } from "../table/cells";
import { DataTable, type TableOptions } from "../table/data-table";
import { flatRows, nestedRows } from "../table/rows";
import { timelineView } from "../timeline/timeline-view";
import { compareView } from "./compare";
import { overview } from "./overview";
import { warningList } from "./warnings";

export interface View {
  id: string;
  label: string;
  build: (state: State) => Child[];
}

/** These describe the input as a whole, so they get no view each. */
const GENERAL_TABLES = ["trace", "processes", "sources", "events", "totals"];

/** The tables and stacks named NAME and NAME_... share the view NAME. */
const viewIdOf = (name: string): string => name.replace(/_.*/, "");

const capitalised = (text: string): string =>
  text === "io" ? "I/O" : text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");

/** The rows of a call tree are indented by their depth. */
function treeCell({ columns }: Table): TableOptions["customCell"] {
  const depth = columns.findIndex(({ name }) => name === "depth");
  return (row, column, cell) => {
    if (depth < 0 || column.name !== "function") return undefined;
    const element = cellElement(cell, column, 0);
    element.style.paddingLeft = `${8 + 10 * Number(row.cells[depth])}px`;
    return element;
  };
}

/** A table X_by_thread unfolds from the table X. */
function tablePanels(tables: Table[], state: State): Child[] {
  const innerOf = (outer: Table): Table | undefined => tables.find(({ name }) => name === `${outer.name}_by_thread`);
  const inners = tables.map(innerOf);
  return tables.flatMap((table, place): Child[] => {
    if (inners.includes(table)) return [];
    const { name } = table;
    if (name === "compare") return compareView(table, state.within(name));
    const inner = inners[place];
    const title = table.title || capitalised(name);
    const panel = new DataTable({
      name,
      title,
      state: state.within(name),
      firstRows: tables.length > 2 ? 15 : 50,
      customCell: treeCell(table),
    });
    panel.show(inner ? nestedRows(table, inner) : flatRows(table));
    const leftOut = table.leftOut + (inner?.leftOut ?? 0);
    if (leftOut) panel.element.append(note(`This page leaves out the last ${counted(leftOut, "row")}.`));
    return [panel.element];
  });
}

function flamePanels(profiles: Profile[], state: State): Child[] {
  return profiles.map((profile, place) => {
    const usualTitle = profiles.length > 1 ? `Flame graph: ${capitalised(profile.name)}` : "Flame graph";
    const title = profile.name === "wakeups" ? "Woken and waker stacks" : usualTitle;
    return new FlameView(profile, title, state.within(place ? `flame-${profile.name}` : "flame")).element;
  });
}

/** Views come in the order of the data, except that WindowsPerf's counters, which are added last, come first too. */
function viewIdsOf(tables: Table[], profiles: Profile[]): string[] {
  const names = tables.map(({ name }) => name).filter((name) => !GENERAL_TABLES.includes(name));
  const ids = new Set([...names, ...profiles.map(topicOf)].map(viewIdOf));
  return ids.delete("counters") ? ["counters", ...ids] : [...ids];
}

function fullReport(report: Report): View[] {
  const { timeline } = report;
  const views: View[] = [{ id: "overview", label: "Overview", build: () => [overview(report)] }];
  if (timeline) views.push({ id: "timeline", label: "Timeline", build: (state) => [timelineView(timeline, state)] });
  let rest = report.tables.filter(({ name, rows }) => name !== "missing" && rows.length);
  for (const id of viewIdsOf(rest, report.profiles)) {
    const tables = rest.filter(({ name }) => viewIdOf(name) === id);
    const profiles = report.profiles.filter((profile) => viewIdOf(topicOf(profile)) === id);
    rest = rest.filter((table) => !tables.includes(table));
    const build = (state: State): Child[] => [...flamePanels(profiles, state), ...tablePanels(tables, state)];
    views.push({ id, label: capitalised(id), build });
  }
  if (rest.length) views.push({ id: "tables", label: "Tables", build: (state) => tablePanels(rest, state) });
  return views;
}

/** What one command gave, on one page. */
function onePart(report: Report): View {
  const { command, timeline, tables, profiles, notes } = report;
  const build = (state: State): Child[] => [
    warningList(report),
    timeline && timelineView(timeline, state),
    ...flamePanels(profiles, state),
    ...tablePanels(tables, state),
    ...notes.map((text) => h("p", { class: "note" }, text)),
  ];
  return { id: command, label: capitalised(command), build };
}

export function viewsOf(report: Report): View[] {
  return report.command === "report" ? fullReport(report) : [onePart(report)];
}

// A flame graph with its controls and its table of functions.
import { groupBy } from "../base/collections";
import { button, type Choice, note, picker, searchBox, toggle } from "../base/controls";
import { fill, h } from "../base/dom";
import { counted, grouped, percent } from "../base/format";
import type { State } from "../base/state";
import type { Profile } from "../report";
import { DataTable } from "../table/data-table";
import { FlameCanvas } from "./canvas";
import { byMetric, byModule, type Coloring } from "./coloring";
import { boxLabel, boxTooltip } from "./describe";
import { functionRows } from "./functions";
import { type Source, sourcesOf, topicOf } from "./sources";
import { Stacks } from "./stacks";
import { type Box, Tree } from "./tree";

export class FlameView {
  readonly element: HTMLElement;
  private readonly stacks: Stacks;
  private readonly sources: Source[];
  private readonly controls = h("div", { class: "toolbar" });
  private readonly legend = h("div", { class: "legend" });
  private readonly status = h("footer");
  private readonly canvas = new FlameCanvas((box) => this.zoom(box));
  private readonly search: HTMLInputElement;
  private readonly functions: DataTable;
  private shown: { tree: Tree; coloring: Coloring } | undefined;

  constructor(
    private readonly profile: Profile,
    title: string,
    private readonly state: State,
  ) {
    this.stacks = new Stacks(profile);
    this.sources = sourcesOf(profile).filter(({ samples }) => profile.stacks.values[samples]?.some(Boolean));
    this.search = searchBox("Search functions", state.get("search"), (query) => this.find(query));
    this.functions = new DataTable({
      name: `${topicOf(profile)}-functions`,
      title: "Functions",
      state: state.within("functions"),
      picked: ({ cells }) => this.find((this.search.value = `"${cells[0] ?? ""}"`)),
    });
    const thinning =
      profile.thinned > 0 &&
      note(
        `To keep this page small, ${counted(profile.thinned, "rare stack")} lost the calls shown as [thinned]. `,
        `Every ${profile.merged > 0 ? "" : "process, thread and "}self figure is exact; a function's total may be too low.`,
      );
    const merging =
      profile.merged > 0 &&
      note(
        `${counted(profile.merged, "light thread")} are shown only as [other threads] under their program's name, `,
        "so a process with an id has only its busiest threads here.",
      );
    const header = h("header", {}, h("h2", {}, title), this.search);
    const graph = [header, this.controls, this.canvas.element, this.legend, this.status, thinning, merging];
    this.element = h("div", { class: "beside" }, h("section", { class: "panel" }, graph), this.functions.element);
    this.rebuild();
  }

  /** Reads every setting anew. */
  private rebuild(): void {
    const { state, stacks, sources, profile } = this;
    const source = sources.find(({ name }) => name === state.get("source")) ?? sources[0];
    if (!source) return;
    const process = state.numbers("process").find((index) => index in profile.processes);
    const members = stacks.select(process);
    const shape = { type: source.samples, inverted: !!state.get("invert"), byThread: !!state.get("threads") };
    const tree = new Tree(stacks, members, shape);
    const metric = profile.metrics.find(({ name }) => name === state.get("color"));
    const coloring = metric ? byMetric(tree, metric, sources) : byModule(tree);
    this.shown = { tree, coloring };

    const change = (name: string, keepsZoom = false) => {
      return (value: string | boolean): void => {
        state.set(name, value === true ? "1" : value || "");
        if (!keepsZoom) state.set("zoom", "");
        this.rebuild();
      };
    };
    const named = ({ name }: { name: string }): Choice => [name, name];
    fill(
      this.controls,
      picker("Source", sources.map(named), source.name, change("source", true)),
      picker("Process", this.processChoices(source), String(process ?? ""), change("process")),
      picker("Colour", [["", "module"], ...profile.metrics.map(named)], metric?.name ?? "", change("color", true)),
      toggle("Invert", shape.inverted, change("invert")),
      toggle("Threads", shape.byThread, change("threads")),
    );
    fill(this.legend, coloring.legend);
    this.functions.show(functionRows(stacks, members, source, metric));
    this.draw();
  }

  private processChoices(source: Source): Choice[] {
    const { stacks } = this;
    const busiest = [...groupBy(stacks.select(), (stack) => stacks.process(stack))]
      .map(([process, members]) => ({ process, value: stacks.total(members, source.samples) }))
      .sort((a, b) => b.value - a.value);
    const choices = busiest.map(({ process }): Choice => [String(process), this.profile.processes[process] ?? ""]);
    return choices.length > 1 ? [["", "all"], ...choices] : [];
  }

  private zoom(box: Box): void {
    const frames = box.path.slice(1).map(({ frame }) => frame);
    this.state.setNumbers("zoom", frames);
    this.draw();
  }

  private find(query: string): void {
    this.state.set("search", query);
    this.draw();
  }

  /** Which frames match: any part of "module!function", or in quotes the whole name. */
  private marks(): boolean[] | undefined {
    const query = this.state.get("search").trim();
    if (!query) return undefined;
    const whole = /^"(.*)"$/.exec(query)?.[1];
    const part = query.toLowerCase();
    return this.stacks.frames.map(({ label, module }) =>
      whole === undefined ? `${module}!${label}`.toLowerCase().includes(part) : label === whole,
    );
  }

  private draw(): void {
    if (!this.shown) return;
    const { tree, coloring } = this.shown;
    const zoomed = tree.find(this.state.numbers("zoom"));
    const marks = this.marks();
    this.canvas.show(zoomed, {
      label: (box) => boxLabel(tree, box),
      color: coloring.color,
      faded: (box) => marks !== undefined && !marks[box.frame],
      tooltip: (box) => boxTooltip(tree, box, this.sources),
    });
    const share = (value: number, of: Box): string =>
      `${grouped(value)} of ${grouped(of.value)} (${percent(value, of.value)})`;
    const parts = [
      zoomed.parent
        ? `${boxLabel(tree, zoomed)}: ${share(zoomed.value, tree.root)}`
        : `${grouped(zoomed.value)} in all`,
      marks && `matches: ${share(tree.valueWith(zoomed, marks), zoomed)}`,
    ];
    fill(
      this.status,
      h("span", { role: "status" }, parts.filter(Boolean).join(" · ")),
      zoomed.parent ? button("Reset zoom", () => this.zoom(tree.root)) : h("span", {}, "Click a box to zoom"),
    );
  }
}

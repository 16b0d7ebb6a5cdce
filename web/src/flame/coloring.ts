// The ways to colour a flame graph, each with its legend.
import { goodToBad, gradient, MODULE_COLORS, NEUTRAL_COLOR } from "../base/colors";
import { swatch } from "../base/controls";
import { h } from "../base/dom";
import { compact } from "../base/format";
import type { Metric } from "../report";
import { SAMPLES_FOR_A_COLOR, isWorthAColor, metricValue, type Source } from "./sources";
import type { Box, Tree } from "./tree";

export interface Coloring {
  color: (box: Box) => string;
  legend: HTMLElement[];
}

function legendEntry(color: string, label: string): HTMLElement {
  return h("span", {}, swatch(color), label);
}

/** The busiest modules get a colour each, so that no colour stands for two. */
export function byModule({ stacks, root, shape }: Tree): Coloring {
  const weights = new Map<string, number>();
  for (const stack of root.members) {
    const module = stacks.frames[stacks.call(stack, stacks.depth(stack) - 1)]?.module ?? "";
    weights.set(module, (weights.get(module) ?? 0) + stacks.value(stack, shape.type));
  }
  // Where threads wait, every stack ends in the kernel: the modules above it take the colours that are left.
  const shown = new Set(weights.keys());
  for (let row = [root]; row.length;) {
    row = row.flatMap((box) => box.children).filter((box) => box.value * 100 >= root.value);
    for (const box of row) shown.add(stacks.frames[box.frame]?.module ?? "");
  }
  shown.delete("");
  const ranked = [...shown].sort((a, b) => (weights.get(b) ?? 0) - (weights.get(a) ?? 0));
  const colors = new Map(MODULE_COLORS.slice(0, ranked.length).map((color, rank) => [ranked[rank] ?? "", color]));
  const legend = [...colors].map(([module, color]) => legendEntry(color, module));
  if (ranked.length > colors.size) legend.push(legendEntry(NEUTRAL_COLOR, "other"));
  return { color: (box) => colors.get(stacks.frames[box.frame]?.module ?? "") ?? NEUTRAL_COLOR, legend };
}

/** The scale is logarithmic, and centred on the metric of all that the graph holds. */
export function byMetric({ root }: Tree, metric: Metric, sources: Source[]): Coloring {
  const middle = metricValue(metric, root.totals) ?? 0;
  const reach = 3;
  const scale = (position: number): string => goodToBad(metric.better === "higher" ? 1 - position : position);
  const color = (box: Box): string => {
    const value = metricValue(metric, box.totals);
    if (value === null || middle <= 0 || !isWorthAColor(metric, sources, box.totals)) return NEUTRAL_COLOR;
    return scale(0.5 + Math.log(Math.max(value, 0) / middle) / Math.log(reach) / 2);
  };
  const bar = swatch(gradient(scale));
  bar.classList.add("scale");
  const unit = metric.unit && ` ${metric.unit}`;
  return {
    color,
    legend: [
      h("span", {}, `${metric.name} ≤ ${compact(middle / reach)}`, bar, `≥ ${compact(middle * reach)}`),
      h("span", {}, `overall ${compact(middle)}${unit}${metric.better === "neither" ? "" : "; orange is worse"}`),
      legendEntry(NEUTRAL_COLOR, `under ${SAMPLES_FOR_A_COLOR} samples`),
    ],
  };
}

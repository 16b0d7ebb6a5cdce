// What a profile's sample types mean to a reader.
import { evaluate, operandsOf } from "../base/formula";
import type { Metric, Profile } from "../report";

/** Something that was sampled or counted, such as TotalCycles or woken_all. */
export interface Source {
  name: string;
  /** The type that counts its samples. */
  samples: number;
  /** The type that holds samples × interval, or -1. */
  events: number;
}

const FEW_SAMPLES = 100;
export const SAMPLES_FOR_A_COLOR = 25;

/** A profile is named as a table is, except that the stacks of `profile` are called "samples". */
export function topicOf({ name }: Profile): string {
  return name === "samples" ? "profile" : name;
}

export function sourcesOf(profile: Profile): Source[] {
  const names = profile.types.map(({ name }) => name);
  const sources = names.map((type, samples) => {
    const name = type.replace(/\.samples$/, "");
    // pprof's name for the time that timer samples stand for is "cpu".
    return { name, samples, events: name === type ? -1 : names.indexOf(name === "Timer" ? "cpu" : `${name}.events`) };
  });
  return sources.filter(({ samples }) => !sources.some(({ events }) => events === samples));
}

export function metricValue(metric: Metric, totals: readonly number[]): number | null {
  return evaluate(metric.formula, (type) => totals[type] ?? null);
}

function operandSamples(metric: Metric, sources: Source[], totals: readonly number[]): number[] {
  return operandsOf(metric.formula).map((type) => {
    const source = sources.find(({ samples, events }) => type === samples || type === events);
    return totals[source?.samples ?? type] ?? 0;
  });
}

/** As etwperf's tables mark it. */
export function isRough(metric: Metric, sources: Source[], totals: readonly number[]): boolean {
  return operandSamples(metric, sources, totals).some((count) => count < FEW_SAMPLES);
}

/** A colour needs less than a figure, and few misses among many instructions is surely a low rate. */
export function isWorthAColor(metric: Metric, sources: Source[], totals: readonly number[]): boolean {
  return operandSamples(metric, sources, totals).some((count) => count >= SAMPLES_FOR_A_COLOR);
}

// Drawing one cell.
import { h } from "../base/dom";
import { duration, fixed, grouped, NOT_MEASURED } from "../base/format";
import type { Cell, Column } from "../report";

export function isFigure(column: Column): boolean {
  return column.kind === "amount" || column.kind === "ratio";
}

function figureText(cell: Cell, { unit, kind, decimals }: Column): string {
  if (cell === null) return NOT_MEASURED;
  // Waits and periods range from microseconds to seconds.
  if (kind === "ratio" && unit === "s") return duration(Number(cell));
  return typeof cell === "string" ? grouped(BigInt(cell)) : fixed(cell, decimals);
}

/** A figure gets a bar, which is full at `largest`. */
export function cellElement(cell: Cell, column: Column, largest: number, isRough = false): HTMLTableCellElement {
  if (!isFigure(column)) {
    const text = String(cell ?? "");
    return h("td", { class: column.kind }, h("span", { title: text.length > 20 ? text : undefined }, text));
  }
  const title = cell === null ? "Not measured" : String(cell);
  const element = h("td", { class: column.kind, title }, isRough && cell !== null && "~", figureText(cell, column));
  if (largest > 0) element.style.setProperty("--bar", String(Math.abs(Number(cell)) / largest));
  return element;
}

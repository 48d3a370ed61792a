import { reserve } from "../inventory/service";
import type { Line } from "../orders/service";

export function reserveStock(lines: Line[]): void {
  for (const line of lines.filter((line) => line.quantity > 0)) {
    reserve(line.sku, line.quantity);
  }
}

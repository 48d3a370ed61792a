import { db } from "../db/client";

export function reserve(sku: string, quantity: number): void {
  db.reservations.push({ sku, quantity });
}

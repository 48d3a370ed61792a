import { db } from "../db/client";
import { getOrderTotal } from "../orders/service";

export function charge(order: number): number {
  return db.payments.push({ order, cents: getOrderTotal(order) }) - 1;
}

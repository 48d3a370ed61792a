import { allOrders, findOrder, saveOrder, type Line, type Order } from "./repository";

export type { Line, Order };

export function placeOrder(email: string, lines: Line[]): number {
  return saveOrder({ day: new Date().toISOString().slice(0, 10), email, lines });
}

export function getOrderTotal(id: number): number {
  return findOrder(id).lines.reduce((sum, line) => sum + line.quantity * line.cents, 0);
}

export function listOrders(day: string): Order[] {
  return allOrders().filter((order) => order.day === day);
}

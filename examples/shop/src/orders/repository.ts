import { db } from "../db/client";

export interface Line {
  sku: string;
  quantity: number;
  cents: number;
}

export interface Order {
  id: number;
  day: string;
  email: string;
  lines: Line[];
}

export function saveOrder(order: Omit<Order, "id">): number {
  return db.orders.push({ ...order, id: db.orders.length }) - 1;
}

export function findOrder(id: number): Order {
  return db.orders[id] as Order;
}

export function allOrders(): Order[] {
  return db.orders as Order[];
}

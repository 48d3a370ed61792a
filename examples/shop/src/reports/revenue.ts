import { getOrderTotal, listOrders } from "../orders/service";

export function dailyRevenue(day: string): number {
  return listOrders(day)
    .map((order) => getOrderTotal(order.id))
    .reduce((sum, cents) => sum + cents, 0);
}

type Table = object[];

export const db: Record<"orders" | "payments" | "reservations", Table> = {
  orders: [],
  payments: [],
  reservations: [],
};

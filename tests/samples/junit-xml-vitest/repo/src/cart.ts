export function total(items: any[]): number {
  return items.reduce((sum, item) => sum + item.price.cents, 0);
}

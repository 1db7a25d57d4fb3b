export function rate(tier: string): number {
  const found: number = tier;
  return found;
}

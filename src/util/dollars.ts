/** As in $1,234 and $12.30. An amount that is not nothing never reads as $0.00. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.005) return "<$0.01";
  const digits = usd < 999.995 ? usd.toFixed(2) : Math.round(usd).toString();
  return `$${digits.replace(/\B(?=(\d{3})+$)/g, ",")}`;
}

/** Gives the milliseconds since it was started, to the tenth that events record. */
export function startStopwatch(): () => number {
  const origin = performance.now();
  return () => Math.round((performance.now() - origin) * 10) / 10;
}

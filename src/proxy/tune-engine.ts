/**
 * By then the code that forwards a message is optimised. Eager compiling past it only takes time from large replies.
 */
const WARM_UP_CHUNKS = 2000;
const EAGER_BUDGET = 16_000;
const DEFAULT_BUDGET = 67_584;

/**
 * Fits V8 to a relay, which runs a little code very often and should stay small.
 * The function that it gives takes the size of each batch, and so learns when the warm-up is over.
 */
export function tuneEngine(): (chunks: number) => void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  // V8 would take the loaded analysis for a busy program, and keep a larger young heap for as long as the server runs.
  setFlagsFromString('--semi-space-growth-factor=1');
  // Node 20 is slow to optimise short functions. Later versions lack this flag, and would complain of it on stderr.
  let chunksLeft = process.versions.node.startsWith('20.') ? WARM_UP_CHUNKS : 0;
  if (chunksLeft > 0) setFlagsFromString(`--interrupt-budget=${EAGER_BUDGET}`);
  return (chunks) => {
    if (chunksLeft > 0 && chunks >= chunksLeft) setFlagsFromString(`--interrupt-budget=${DEFAULT_BUDGET}`);
    chunksLeft -= chunks;
  };
}

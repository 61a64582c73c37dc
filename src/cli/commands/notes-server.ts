import { faultOf } from '../../demo/notes/faults.js';

const KEEPALIVE_MS = 15_000;

export async function notesServer({ sdk }: { sdk?: boolean }): Promise<void> {
  const fault = faultOf(process.env.MODE);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    console.error(`notes: the client has gone (${error.code}, broken pipe), exiting`);
    process.exit(0);
  });
  fault.log('starting notes server');
  if (fault.instead) return fault.instead();
  const serve = sdk
    ? (await import('../../demo/notes/serve-sdk.js')).serveWithSdk
    : (await import('../../demo/notes/serve.js')).serveNotes;
  await serve({
    keepaliveMs: Number(process.env.NOTES_KEEPALIVE_MS) || KEEPALIVE_MS,
    onToolCall: (tool) => fault.log(`${tool} called`),
  });
  console.error('notes: ready on stdio');
}

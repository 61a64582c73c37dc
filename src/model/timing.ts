// Every wait in the product, in milliseconds, by what it is for.

/** How long silence or half a line must last before it means something. */
export const PATIENCE = {
  /** A client that hangs up sooner than this after a request was not waiting for its reply. */
  hangUp: 400,
  /** While a client is still waiting, a request is overdue after this. Tools may take far longer. */
  request: 5000,
  call: 60_000,
  /** A newline that is this late is not coming. */
  newline: 1000,
  /** --tell-client cannot take an answer back, so it waits longer. */
  newlineBeforeTelling: 2000,
  /** A broken line may only quote a message that is about to come, all the more if it starts like a log line. */
  quote: 100,
  labelledQuote: 1000,
  /**
   * A dying server's stdout ends just before its exit. If no exit follows this soon, the closed stdout is the fault.
   */
  loneEof: 100,
  exitAfterEof: 1000,
  /** A pattern in a server's schema that takes this long to match is passed over. */
  pattern: 200,
  /** The lines of one paste come closer together than this. */
  paste: 50,
} as const;

/** When two things count as having happened together. */
export const TOGETHER = {
  /** Stdout and stderr are separate pipes, so their order is only known to about this. */
  streams: 50,
  /** A hook's clock and ours agree to about this. */
  clocks: 2,
  /** A reply this soon after stdin closed was flushed by the exit. */
  flushAndExit: 300,
  /** A failure this soon after a client's signal is its effect. Servers that catch SIGHUP reload, and do not linger. */
  signalAndExit: 5000,
  hangUpSignalAndExit: 500,
  /** A failed run this close before a healthy one is likely why the user is asking. */
  runs: 24 * 3_600_000,
} as const;

/** The proxy's pace. */
export const PROXY = {
  /** If the server has said nothing by now, the analysis loads while it starts. */
  loadAnalysis: 200,
  /** Analysing in batches keeps the work out of the way of each round trip. */
  batch: 20,
  /** A pause this long in the middle of a line is worth a look. */
  idleLine: 50,
  /** Findings that come together are noticed together. */
  notice: 50,
  /** How often an open request's wait is looked at. */
  tick: 1000,
  /** After an idle server dies, a request that is on its way still gets the reason. */
  lingerForRequest: 2000,
  /** Once the client has left, a launcher's child gets this long to send more. */
  lingerForChild: 2000,
  /** After a signal the client is leaving, and may never read what is left. */
  lastBytes: 300,
  /** A reader of stderr that takes nothing for this long is not reading. */
  stderrStall: 1000,
  stderrStallAtExit: 200,
  /** A sentinel that does not answer in this time has been stopped. On a busy machine, less would repeat a signal. */
  sentinel: 500,
  /** Under --record, a request that has waited this long gets the server asked for its stacks. */
  stacks: 5000,
} as const;

/** Ending a server. */
export const SHUTDOWN = {
  /** SDK clients wait this long after closing stdin, and again after SIGTERM. */
  grace: 2000,
  /** The Go SDK's wait, the longest of any client. A server that takes longer is not just slow. */
  longestGrace: 5000,
  /** A helper can hold the pipes open after the exit, so reading stops once they are quiet, or at the latest here. */
  quiet: 100,
  longestDrain: 1000,
} as const;

/** The pace of `check`. */
export const CHECK = {
  defaultTimeout: 30_000,
  /** For hosts that wait ten minutes, or for ever. */
  patientHostTimeout: 60_000,
  /** Claude Code's wait for server/discover, the shortest of the probing clients. */
  probe: 3000,
  /** Output that follows the opening or a call this closely belongs to the conversation, not to the shutdown. */
  settle: 100,
  /** A further start gets several times what a good one took, within these bounds. */
  shortestTrial: 2000,
  longestTrial: 5000,
  /** A hosted server may have to wake first. */
  remoteTrial: 10_000,
  /** For a stack dump, or a runtime's version, to arrive. */
  dump: 1000,
  helper: 10_000,
  /** For an answer from a server that is up and idle. */
  shortWait: 300,
  /** --exercise makes no further call after this. */
  exerciseBudget: 120_000,
  /** A save is often several writes, and --watch waits for the last. */
  save: 150,
  /** Progress restarts a call's timer, up to this many timeouts in all. */
  extensions: 10,
} as const;

/** The pace of `replay`. */
export const REPLAY = {
  /** Only ends a run that hangs. */
  patient: 60_000,
  /** The client's clock where a timeout is expected. It starts once the server is ready. */
  onceReady: 2500,
  onceReadyIfBusy: 15_000,
  /** After a failed handshake the SDK takes up to 4 s to end the proxy. */
  log: 6000,
} as const;

/** The polling intervals for things that raise no event. */
export const POLL = { process: 20, screen: 100, file: 200, ports: 250, progress: 1000, plainProgress: 10_000 } as const;

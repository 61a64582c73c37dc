import { type Child, type Launch, type SpawnFailure, startChild } from '../platform/child.js';
import { platform } from '../platform/index.js';
import { makePipes, statDescriptor } from '../platform/pipes.js';
import { Sentinel } from './sentinel.js';

/** Starts a server as the host started us: in its folder and process group, and on the same kind of descriptor. */
export async function startHosted(launch: Launch): Promise<Child | SpawnFailure> {
  const pipes = await makePipes([0, 1, 2].map((descriptor) => !statDescriptor(descriptor).isSocket()));
  const child = await startChild(launch, { pipes });
  if ('errno' in child || !platform.isPosix) return child;
  const sentinel = new Sentinel(child.pid);
  void child.exited.then(() => sentinel.dismiss());
  const kill = async (signal: NodeJS.Signals): Promise<void> => {
    if (!(await sentinel.hasReachedServer(signal))) child.kill(signal);
  };
  return { ...child, kill };
}

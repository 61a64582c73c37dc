import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

const userCache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
export const CACHE = resolve(process.env.MCP_DOCTOR_BENCH_CACHE || join(userCache, 'mcp-doctor-accuracy'));

export const digest = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex');

/** Computes a value once for each key, and keeps it between runs. */
export async function remembered(key, compute) {
  const file = join(CACHE, 'truth', `${digest(key).slice(0, 32)}.json`);
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
  const value = await compute();
  mkdirSync(dirname(file), { recursive: true });
  // The rename keeps an interrupted run from leaving half a file.
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(value));
  renameSync(`${file}.${process.pid}`, file);
  return value;
}

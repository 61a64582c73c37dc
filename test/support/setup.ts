import { afterAll, vi } from 'vitest';
import { cleanUps } from './clean-ups.js';

afterAll(() => void vi.unstubAllEnvs());
afterAll(() =>
  Promise.all(
    cleanUps
      .splice(0)
      .reverse()
      .map((step) => step()),
  ),
);

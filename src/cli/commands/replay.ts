import pLimit from 'p-limit';
import { play } from '../../demo/replay/play.js';
import { findPython } from '../../demo/replay/python.js';
import { renderReplay, renderReplayJson, renderScenarioList } from '../../demo/replay/results.js';
import { loadScenarios } from '../../demo/replay/scenarios.js';
import { currentView, startProgress } from '../../platform/terminal.js';
import { toJson } from '../../render/json.js';

export interface ReplayOptions {
  list?: boolean;
  python?: string;
  repair?: boolean;
  format: 'text' | 'json';
}

const AT_A_TIME = 4;

export async function replay(names: string[], options: ReplayOptions): Promise<number> {
  const scenarios = loadScenarios(names);
  const isJson = options.format === 'json';
  if (options.list) {
    process.stdout.write(
      isJson ? toJson({ schemaVersion: 1, scenarios }) : renderScenarioList(scenarios, currentView()),
    );
    return 0;
  }
  const needsPython = options.python !== undefined || scenarios.some(({ server }) => server === 'hello');
  const python = needsPython ? findPython(options.python) : undefined;
  const progress = startProgress();
  const limit = pLimit(AT_A_TIME);
  let done = 0;
  const playing = scenarios.map((scenario) =>
    limit(async () => {
      progress.show(`${done}/${scenarios.length} done · running ${scenario.name}`);
      const played = await play(scenario, python, options.repair ?? false);
      progress.show(`${++done}/${scenarios.length} done`);
      return played;
    }),
  );
  const played = await Promise.all(playing).finally(progress.stop);
  process.stdout.write(isJson ? renderReplayJson(played, python) : renderReplay(played, python, currentView()));
  return played.every(({ asExpected }) => asExpected) ? 0 : 1;
}

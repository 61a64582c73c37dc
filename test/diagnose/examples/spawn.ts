import { join } from 'node:path';
import { spawnErrorEvent } from '../../../src/record/files/start-event.js';
import { pipeline } from '../../support/pipeline.js';
import { scratch } from '../../support/run.js';

// The system gives one errno for many faults, and only the disk tells them apart.
const folder = scratch({
  'plain.txt': 'no execute bit',
  'lf.sh': '#!/bin/sh\n',
  'crlf.sh': '#!/bin/sh\r\n',
  'moved.py': '#!/gone/bin/python\n',
});

function refused([program, errno = 'ENOENT', cwd = '.']) {
  const launch = { command: [program], cwd: join(folder, cwd), env: { PATH: folder } };
  // The reports are kept as a snapshot, so they cannot hold the scratch folder's name.
  const inShop = (value) => JSON.parse(JSON.stringify(value).replaceAll(folder, '/shop'));
  return pipeline(inShop(launch))
    .event(inShop(spawnErrorEvent(launch, errno, (text) => text)))
    .event({ type: 'end' });
}

export default {
  'command-not-found': [refused, ['shop-server'], ['./shop-server']],
  'program-missing': [refused, ['./shop-server'], ['./moved.py']],
  'command-has-arguments': [refused, ['lf.sh --stdio'], ['lf.sh--stdio']],
  'not-executable': [refused, ['./plain.txt', 'EACCES'], ['./plain.txt', 'EMFILE']],
  'bad-shebang': [refused, ['./moved.py'], ['./crlf.sh']],
  'crlf-shebang': [refused, ['./crlf.sh'], ['./lf.sh']],
  'missing-cwd': [refused, ['shop-server', 'ENOENT', 'gone'], ['shop-server']],
  'spawn-error': [refused, ['./plain.txt', 'EMFILE'], ['./plain.txt', 'EACCES']],
};
